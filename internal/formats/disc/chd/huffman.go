package chd

import (
	"errors"
	"slices"

	"github.com/trowel/trowel/internal/binio"
)

// A code maps the next bits to a symbol and its length.
type code struct {
	longest int
	entries []codeEntry
}

type codeEntry struct{ symbol, length uint8 }

// newCode gives out codes from the longest down, the reverse of Deflate.
func newCode(lengths []uint32, limit uint32) (c code, ok bool) {
	longest := max(slices.Max(lengths), 1)
	if longest > limit {
		return c, false
	}
	c = code{int(longest), make([]codeEntry, 1<<longest)}
	next := 0
	for length := longest; length > 0; length, next = length-1, next/2 {
		for symbol, own := range lengths {
			if own != length {
				continue
			}
			if next >= 1<<length {
				return c, false
			}
			spare := longest - length
			for i := range 1 << spare {
				c.entries[next<<spare+i] = codeEntry{uint8(symbol), uint8(length)}
			}
			next++
		}
	}
	return c, true
}

func (c code) read(bits *binio.Bits) int {
	entry := c.entries[bits.Peek(c.longest)]
	bits.Read(int(entry.length))
	return int(entry.symbol)
}

// unHuffman reads a code for bytes, and then the bytes.
func unHuffman(dst, packed []byte) error {
	bits := binio.NewBits(packed)
	table, ok := readByteCode(&bits)
	if !ok {
		return errors.New("its Huffman code makes no sense")
	}
	for i := range dst {
		dst[i] = byte(table.read(&bits))
	}
	if bits.Overrun() {
		return errCut
	}
	return nil
}

// readByteCode reads 256 lengths, each as a symbol that is one more. Symbol 0 repeats the last length.
func readByteCode(bits *binio.Bits) (c code, ok bool) {
	const symbols, longRun = 256, 9
	ofLengths, ok := readLengthCode(bits)
	if !ok {
		return c, false
	}
	var lengths []uint32
	for last := uint32(0); len(lengths) < symbols; {
		times := uint32(1)
		if symbol := ofLengths.read(bits); symbol > 0 {
			last = uint32(symbol - 1)
		} else if times = bits.Read(3) + 2; times == longRun {
			times += bits.Read(8)
		}
		for range times {
			lengths = append(lengths, last)
		}
	}
	return newCode(lengths[:symbols], 16)
}

// readLengthCode reads the length of symbol 0, the number of the next symbol that has one, and lengths up to an end mark.
func readLengthCode(bits *binio.Bits) (c code, ok bool) {
	const symbols, end = 24, 7
	lengths := make([]uint32, symbols)
	lengths[0] = bits.Read(3)
	for symbol := bits.Read(3) + 1; symbol < symbols; symbol++ {
		length := bits.Read(3)
		if length == end {
			break
		}
		lengths[symbol] = length
	}
	return newCode(lengths, 6)
}
