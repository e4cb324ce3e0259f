//go:build linux && !race

package cli_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// packedAIF is a compressed 3DO program that states the size of its image.
func packedAIF(size int) []byte {
	const noOperation, unpackerAt = 0xE1A00000, 0x104
	header := testkit.Bytes(0xEB000000|(unpackerAt-8)/4, noOperation, noOperation, 0xEB00003B, 0xEF000011, 0x100)
	return testkit.Bytes(header, make([]byte, unpackerAt-len(header)), 0xEA000003, 1, unpackerAt, size)
}

// elfOf is an M2 program whose sections are all the same compressed bytes, which start the file.
func elfOf(sections, size int) []byte {
	header := testkit.Bytes("\x7FELF\x01\x02", make([]byte, 10), uint16(1), uint16(17), 1, 0, 0, 52, 0,
		uint16(52), uint16(32), uint16(0), uint16(40), uint16(sections), uint16(sections))
	return testkit.Bytes(header, bytes.Repeat(testkit.Bytes(0, 1, 14, 0, 0, size, 0, 0, 4, 0), sections))
}

// manyStrings is a file of a first string that is long enough to be noticed, and so many short ones.
func manyStrings(count int) []byte {
	return []byte("Here the text of the game begins\x00" + strings.Repeat("the end\x00", count))
}

func TestLimitsOnProgramsAndStrings(t *testing.T) {
	const disasm = "disasm FILE"
	small, some, folder := files{"small": []byte("text")}, manyStrings(60_000), files{}
	for n := range 40 {
		folder[fmt.Sprint("game/copy", n)] = some
	}
	wantRefusedInLittle(t,
		try("game/texts", manyStrings(2_000_000), "strings game", "more than 250000 strings"),
		try("game/texts", some, "strings game -j 1", "more than 500000 strings in all").beside(folder).blaming("game"),
		try("huge.po", "", "rebuild small --strings FILE -o out", "over a limit").ofSize(2<<30).beside(small),
		try("packed.aif", packedAIF(0x7FFFFFFF), disasm, "the unpacked image takes"),
		try("sections.elf", elfOf(60_000, 100), disasm, "at most 255"),
		try("overlap.elf", elfOf(255, 1<<20), disasm, "its sections overlap").ofSize(1<<20),
		try("large.elf", elfOf(1, 1<<29), disasm, "unpacking its sections takes").ofSize(1<<29),
		try("huge", "", "replace FILE small --raw -o out.xdelta", "a patch applies to a file of at most").ofSize(1<<32).beside(small),
	)
}

func TestALongPatternIsAWrongCall(t *testing.T) {
	const says = "from 1 to 4096 bytes"
	wantEndInLittle(t, 2,
		try("text", "text", "grep "+strings.Repeat("a", 4097)+" FILE", says).blaming("the pattern"),
		try("bytes", "text", "grep --hex "+strings.Repeat("61", 4097)+" FILE", says).blaming("the pattern"),
	)
}
