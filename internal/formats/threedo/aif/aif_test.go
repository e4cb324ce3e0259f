package aif

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/analysis/program"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

func call(from, to int) int { return 0xEB000000 | (to-from-8)/4 }

// code keeps the kernel's base, and has a named function and a stub for one of the kernel's vectors.
var code = testkit.Bytes(0xE59F2018, 0xE5827000, 0xEF000011, "go\x00\x00", 0xFF000004, 0xE1A0F00E,
	0xE1A00000, 0xE1A00000, 0x130, 0xE51F300C, 0xE5933000, 0xE513F030)

func image() []byte {
	header := make([]byte, 0x100)
	calls := testkit.Bytes(noOperation, call(4, 0x138), noOperation, call(12, 0x100), 0xEF000011)
	copy(header, testkit.Bytes(calls, 0x130, 4, 0, 16, 0, 0, hasBinaryHeader, 32))
	copy(header[0x80+40:], testkit.Bytes(4096))
	copy(header[0x80+64:], "tiny")
	return testkit.Bytes(header, code, "DATA", "junk", make([]byte, relocatorSize), 0x120, 0x7000, -1)
}

// packed uses empty tables, which predict zeros.
func packed() []byte {
	plain := image()
	data := testkit.Bytes(plain[:0x100], (len(plain)-0x100)/4, bytes.Repeat([]byte{0xFF}, 96))
	for word := range slices.Chunk(plain[0x100:], 4) {
		codes := len(data)
		data = append(data, 0)
		for i, b := range word {
			if b == 0 {
				data[codes] |= 1 << (2 * i)
			} else {
				data = append(data, b)
			}
		}
	}
	data = append(data, make([]byte, -len(data)&3)...)
	binary.BigEndian.PutUint32(data, uint32(call(0, len(data))))
	return testkit.Bytes(data, 0xEA000003, 1, len(data), len(plain), make([]byte, unpackerSize-16))
}

func TestPlainAndPackedGiveTheSame(t *testing.T) {
	for compressed, data := range map[bool][]byte{false: image(), true: packed()} {
		src := testkit.Source("tiny", data)
		if Format.Probe(src).Score != format.Certain {
			t.Error("it is not recognised")
		}
		want := testkit.Row{Values: map[string]any{"compressed": compressed, "name": "tiny",
			"stack": 4096, "entry": 256, "relocations": 2, "function_names": 1, "bss_size": 16}}
		want.Compare(t, testkit.Must(Format.Describe(src)),
			"compressed", "name", "stack", "entry", "relocations", "function_names", "bss_size")
		members := testkit.Must(Format.Members(src))
		for i, content := range [][]byte{code, []byte("DATA"), image()}[:map[bool]int{false: 2, true: 3}[compressed]] {
			var got bytes.Buffer
			members[i].CopyTo(&got)
			if !bytes.Equal(got.Bytes(), content) {
				t.Errorf("%v holds %x", members[i].Path, &got)
			}
		}
		p, names := testkit.Must(Format.Program(src)), map[uint32]string{}
		for _, s := range p.Symbols {
			names[s.Address] = s.Name
		}
		if names[0x114] != "go" || names[0x130] != "KernelBase" || names[0x124] != "LookupItem" {
			t.Errorf("the names are %v", names)
		}
		if len(p.Relocations) != 1 || p.Relocations[0x120] != (program.Relocation{Target: 0x130, Part: program.Whole}) {
			t.Errorf("the relocations are %v", p.Relocations)
		}
	}
}

func TestBadFiles(t *testing.T) {
	strange := packed()
	strange[len(strange)-unpackerSize+7] = 2
	_, err := Format.Program(testkit.Source("x", strange))
	testkit.WantError(t, err, fault.ErrUnsupported, "unknown packer")

	p, err := Format.Program(testkit.Source("x", image()[:0x110]))
	testkit.WantError(t, err, fault.ErrDamaged, "code")
	if p == nil || p.Sections[0].Size != 0x10 {
		t.Errorf("of a file that is cut short there is %+v", p)
	}

	huge := packed()
	huge[len(huge)-unpackerSize+12] = 0x7F
	_, err = Format.Members(testkit.Source("x", huge))
	testkit.WantError(t, err, fault.ErrLimit, "unpacked image")
}

func TestAProgramWithoutCodeStillLoads(t *testing.T) {
	file := testkit.Bytes(noOperation, noOperation, noOperation, call(12, 0x100), 0xEF000011, 0x100, 4, make([]byte, 0x100-28), "DATA")
	if p, err := Format.Program(testkit.Source("x", file)); p == nil || len(p.Sections) != 1 || err != nil {
		t.Errorf("it gives %+v and %v", p, err)
	}
}

func TestPointersAreOffsetsWhateverTheBase(t *testing.T) {
	const baseAt, pointerAt = 0x28, 0x120
	for _, base := range []uint32{0x80, 0x8000} {
		file := image()
		binary.BigEndian.PutUint32(file[baseAt:], base)
		binary.BigEndian.PutUint32(file[pointerAt:], base+0x130)
		src := testkit.Source("x", file)
		p := testkit.Must(Format.Program(src))
		if target, word := p.Relocations[pointerAt].Target, p.Word(pointerAt); target != 0x130 || word != 0x130 {
			t.Errorf("linked for %#x, the pointer leads to %#x and holds %#x", base, target, word)
		}
		var stored bytes.Buffer
		testkit.Must(Format.Members(src))[0].CopyTo(&stored)
		if binary.BigEndian.Uint32(stored.Bytes()[pointerAt-headersSize:]) != base+0x130 {
			t.Error("the member is relocated too")
		}
	}
}

func FuzzAIF(f *testing.F) { testkit.Fuzz(f, Format, image(), packed()) }
