package aif

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/codec/aifpack"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

// tablesFor returns the tables that pack some data best.
func tablesFor(data []byte) (tables aifpack.Tables) {
	var counts [256][256]int
	var last byte
	for _, b := range data {
		counts[last][b]++
		last = b
	}
	for i := range tables {
		followers := &counts[i%256]
		for b, count := range followers {
			if count > followers[tables[i]] {
				tables[i] = byte(b)
			}
		}
		followers[tables[i]] = 0
	}
	return tables
}

// packedProgram has some code, and an unpacker that is only its first words.
func packedProgram(code []byte) []byte {
	stream, lead := aifpack.Encode(code, tablesFor(code))
	stream = append(stream, make([]byte, -len(stream)&3)...)
	at, size := headersSize+len(stream), headersSize+len(code)
	head := testkit.Bytes(0xEB000000|(at-8)/4, noOperation, noOperation, 0xEB00003B, 0xEF000011, size)
	unpacker := testkit.Bytes(unpackerJump, 1, at, size, lead, make([]byte, unpackerSize-20))
	return slices.Concat(head, make([]byte, headersSize-len(head)), stream, unpacker)
}

func TestACompressedProgramIsPackedAgain(t *testing.T) {
	code, dense := bytes.Repeat([]byte("abcdefgh"), 1000), make([]byte, 4000)
	rand.NewChaCha8([32]byte{}).Read(dense)
	for name, c := range map[string]struct {
		old, now []byte
		grows    bool
	}{
		"more to pack":         {code, slices.Concat(code[:4000], dense), true},
		"less to pack":         {slices.Concat(code[:4000], dense), code, false},
		"the dense part moves": {slices.Concat(dense, code[:4000]), slices.Concat(code[:4200], dense[:3800]), false},
	} {
		old := packedProgram(c.old)
		got := testkit.Must(testkit.Rebuild(Format, testkit.Source("a", old), map[int][]byte{0: c.now})).Data
		f := testkit.Must(read(testkit.Source("a", got)))
		if !bytes.Equal(f.code(), c.now) || len(got) > len(old) != c.grows || len(got) < len(old) {
			t.Errorf("%s: the code differs, or %d bytes became %d", name, len(old), len(got))
		}
		lead := int(binary.BigEndian.Uint32(got[f.unpacker+leadAt:]))
		if !bytes.Equal(unpackInPlace(got[headersSize:f.unpacker], lead), c.now) {
			t.Errorf("%s: with a lead of %d, the output overtakes the stream", name, lead)
		}
	}
	_, err := testkit.Rebuild(Format, testkit.Source("a", packedProgram(code)), map[int][]byte{0: dense})
	testkit.WantError(t, err, fault.ErrDoesNotFit, "code must keep its 8000 bytes")
}

// unpackInPlace does as the console's code does, in one piece of memory.
func unpackInPlace(stream []byte, lead int) []byte {
	size, tables := 4*int(binary.BigEndian.Uint32(stream)), aifpack.TablesOf(stream)
	memory := slices.Concat(make([]byte, lead), stream, make([]byte, 2*size))
	at := lead + 4 + len(tables)/8 + len(tables) - bytes.Count(tables[:], []byte{0})
	var word [4]byte
	for out := 0; out < size; out += 4 {
		codes := memory[at]
		at++
		for i := range word {
			if code := int(codes >> (2 * i) & 3); code > 0 {
				word[i] = tables[(code-1)<<8|int(word[(i+3)%4])]
			} else {
				word[i] = memory[at]
				at++
			}
		}
		copy(memory[out:], word[:])
	}
	return memory[:size]
}
