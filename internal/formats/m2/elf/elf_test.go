package elf

import (
	"bytes"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/codec/lzss"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

// lis r3,0; addi r3,r3,0; bl 0; b 0
var text = testkit.Bytes(0x3C600000, 0x38630000, 0x48000001, 0x48000000)

const textSection, dataSection = 4, 5

var relocations = testkit.Bytes(2, dataSection<<8|0xA6, 0x8000, 6, dataSection<<8|0xA4, 0x8000, 8, 309<<8|0xCA, 0, 12, 1<<24|3<<8|0xCA, 0)

func build(compressed bool, textSize int, relocations []byte) []byte {
	note := func(kind int, body []byte) []byte { return testkit.Bytes(4, len(body), kind, "SKH\x00", body) }
	header := make([]byte, 128)
	copy(header[64:], "tiny")
	names := "\x00.hdr3do\x00.imp3do\x00.exp3do\x00.text\x00.data\x00.rela.text\x00.rela.data\x00.shstrtab\x00"
	var body, table, segment []byte
	const start = 52 + 32
	for i, s := range []struct {
		name              string
		kind, flags, info int
		data              []byte
	}{
		{"", 0, 0, 0, nil},
		{".hdr3do", 7, 0, 0, note(0x3D0, header)},
		{".imp3do", 7, 0, 0, note(0x69, testkit.Bytes(2, 0, 1, 0, 7, 900, 0, "kernel\x00game\x00"))},
		{".exp3do", 7, 0, 0, note(0x65, testkit.Bytes(901, 2, 0xFF000000, textSection<<24|8))},
		{".text", 1, 6, 0, text},
		{".data", 1, 3, 0, testkit.Bytes(0)},
		{".rela.text", 4, 0, textSection, relocations},
		{".rela.data", 4, 0, dataSection, testkit.Bytes(0, textSection<<8|0xBA, 8)},
		{".shstrtab", 3, 0, 0, []byte(names)},
	} {
		if compressed && (s.kind == 1 || s.kind == 4) {
			s.data, s.flags = lzss.Encode(lzss.M2, s.data), s.flags|compressedFlag
		}
		if i == textSection {
			segment = testkit.Bytes(1, start+len(body), 0, 0, len(s.data), textSize, 5, 4)
		}
		nameAt := strings.Index(names, "\x00"+s.name) + 1
		table = testkit.Bytes(table, nameAt, s.kind, s.flags, 0, start+len(body), len(s.data), 0, s.info, 4, 0)
		body = append(body, s.data...)
	}
	const machineM2 = 17
	return testkit.Bytes(magic, "\x01", make([]byte, 9), uint16(1), uint16(machineM2), 125, 4, 52, start+len(body), 0,
		uint16(52), uint16(32), uint16(1), uint16(40), uint16(9), uint16(8), segment, body, table)
}

func TestPlainAndCompressedGiveTheSame(t *testing.T) {
	for _, compressed := range []bool{false, true} {
		src := testkit.Source("tiny", build(compressed, len(text), relocations))
		if Format.Probe(src).Score != format.Certain {
			t.Error("it is not recognised")
		}
		want := testkit.Row{Values: map[string]any{"compressed": compressed, "name": "tiny",
			"entry": 4, "imports": []string{"kernel", "game"}, "exports": 2, "relocations": 5}}
		want.Compare(t, testkit.Must(Format.Describe(src)), "compressed", "name", "entry", "imports", "exports", "relocations")
		var got bytes.Buffer
		if member := testkit.Must(Format.Members(src))[3]; member.CopyTo(&got) != nil || !bytes.Equal(got.Bytes(), text) {
			t.Errorf("%v holds %x", member.Path, &got)
		}

		p, named := testkit.Must(Format.Program(src)), map[string]int{}
		for _, s := range p.Symbols {
			named[s.Name] = int(s.Address)
		}
		// The data is at 100100, and the low half of 108100 counts as negative.
		linked := testkit.Bytes(0x3C600011, 0x38638100, 0x48000001|(named["printf"]-0x100008), 0x48000000|(named["game#3"]-0x10000C))
		if !bytes.Equal(p.Sections[0].Data, linked) || p.Word(0x100100) != 0x100008 ||
			p.Entry != 0x100004 || named["export#1"] != 0x100008 {
			t.Errorf("it is linked as %x, with the names %x", p.Sections[0].Data, named)
		}
	}
}

func TestBadFiles(t *testing.T) {
	for _, c := range []struct {
		data []byte
		kind error
		says string
	}{
		{build(true, 400, relocations), fault.ErrDamaged, "not its stated 400"},
		{build(false, 16, testkit.Bytes(16, textSection<<8|0xBA, 0)), fault.ErrDamaged, "outside its section"},
		{build(false, 16, testkit.Bytes(0, 7<<24|0xCA, 0)), fault.ErrDamaged, "names no section, import or symbol"},
		{build(false, 16, testkit.Bytes(0, textSection<<8|0xB0, 0)), fault.ErrUnsupported, "type 0xb0"},
		{build(false, 16, relocations)[:300], fault.ErrDamaged, "sections"},
	} {
		_, err := Format.Program(testkit.Source("x", c.data))
		testkit.WantError(t, err, c.kind, c.says)
	}
}

func FuzzELF(f *testing.F) {
	testkit.Fuzz(f, Format, build(false, 16, relocations), build(true, 16, relocations))
}
