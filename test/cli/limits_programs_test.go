//go:build linux && !race

package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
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

func TestLimitsOnProgramsAndStringsHoldInLittleMemoryAndTime(t *testing.T) {
	lines := func(count int) []byte { return bytes.Repeat([]byte("the end\x00"), count) }
	const opening = "Here the text of the game begins\x00"
	for name, c := range map[string]struct {
		command, says string
		content       []byte
		size          int64 // if more than the content, which a hole then follows
		copies        int
	}{
		"strings in a file": {command: "strings IN", says: "more than 250000 strings", content: append([]byte(opening), lines(2_000_000)...)},
		"strings in all": {command: "strings IN -j 1", says: "more than 500000 strings in all",
			content: append([]byte(opening), lines(60_000)...), copies: 40},
		"unpacked image": {command: "disasm FILE", says: "the unpacked image takes", content: packedAIF(0x7FFFFFFF)},
		"sections":       {command: "disasm FILE", says: "at most 255", content: elfOf(60_000, 100)},
		"overlap":        {command: "disasm FILE", says: "its sections overlap", content: elfOf(255, 1<<20), size: 1 << 20},
		"large sections": {command: "disasm FILE", says: "unpacking its sections takes", content: elfOf(1, 1<<29), size: 1 << 29},
		"patch":          {command: "replace FILE SMALL --raw -o PATCH", says: "a patch applies to a file of at most", size: 1 << 32},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			file := testkit.Write(t, dir, "in/file", c.content)
			testkit.Must(0, os.Truncate(file, max(c.size, int64(len(c.content)))))
			for n := range c.copies {
				testkit.Must(0, os.Link(file, fmt.Sprint(file, n)))
			}
			paths := strings.NewReplacer("IN", filepath.Dir(file), "FILE", file,
				"SMALL", testkit.Write(t, dir, "small", []byte("text")), "PATCH", filepath.Join(dir, "out.xdelta"))
			args := strings.Fields(c.command)
			for i, word := range args {
				args[i] = paths.Replace(word)
			}
			wantRefusedInLittle(t, args, c.says)
		})
	}
}
