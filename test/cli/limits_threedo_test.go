//go:build linux && !race

package cli_test

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// endlessLZSS is the M2's dialect: eight literals, and then the longest matches until they make more than 1 GiB.
func endlessLZSS() []byte {
	const longest = 18
	matches := "\x00" + strings.Repeat("\x00\x1F", 8)
	return append([]byte("\xFFliterals"), bytes.Repeat([]byte(matches), 1<<30/(8*longest)+1)...)
}

// chdOf is a header, a map of one hole, and metadata. The size is in units of 4 GiB, or else that of one hunk.
func chdOf(large, hunk, unit int, metadata ...any) []byte {
	size := testkit.Bytes(large, 0)
	if large == 0 {
		size = testkit.Bytes(0, hunk)
	}
	header := testkit.Bytes("MComprHD", 124, 5, make([]byte, 16), size, 0, 124, 0, 128, hunk, unit, make([]byte, 60))
	return testkit.Bytes(header, 0, testkit.Bytes(metadata...))
}

func streamChunk(tag string, tick, channel int, subtype string, body ...any) []byte {
	data := testkit.Bytes(body...)
	return testkit.Bytes(tag, 20+len(data), tick, channel, subtype, data)
}

func piecesByNumber(count int, piece func(n int) []byte) (all []byte) {
	for n := range count {
		all = append(all, piece(n)...)
	}
	return all
}

// manyFilms goes back in time with each header.
func manyFilms() []byte {
	header := streamChunk("SNDS", 0, 0, "SHDR", make([]byte, 20), 8, 22050, 1, "NONE", 1, 0)
	return bytes.Repeat(append(header, streamChunk("SNDS", 1, 0, "SSMP", 0)...), 10_001)
}

// overlappingChanges is headers of SETS chunks, each of which claims the 12 MB that follow it.
func overlappingChanges() []byte {
	const size = 12 << 20
	return append(bytes.Repeat(testkit.Bytes("SCEL", size, 0, 0, "SETS"), 20_000), make([]byte, size)...)
}

func TestLimitsOfDiscsAndConsoleFormatsHoldInLittleMemoryAndTime(t *testing.T) {
	const frame = 2448
	fixed := func(pieces ...any) func() []byte { return func() []byte { return testkit.Bytes(pieces...) } }
	tracks := piecesByNumber(65, func(n int) []byte { return streamChunk("MPAU", 0, n, "MHDR") })
	types := piecesByNumber(65, func(n int) []byte { return testkit.Bytes(fmt.Sprintf("T%03d", n), 8) })
	sounds := func() []byte { return bytes.Repeat(testkit.Bytes("FORM", 4, "AIFF"), 1_000_001) }
	for name, c := range map[string]struct {
		file         func() []byte
		format, says string
	}{
		"large.lzss":      {endlessLZSS, "lzss", "the content takes"},
		"countless.aiff":  {sounds, "aiff", "more than 1000000 members"},
		"tracks.cue":      {fixed(strings.Repeat("FILE a\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n", 100)), "cue", "at most 99 tracks"},
		"files.cue":       {fixed(strings.Repeat("FILE a\n", 20_000), "TRACK 01 AUDIO\n"), "cue", "1 track in 20000 files"},
		"cd.chd":          {fixed(chdOf(1, frame, frame)), "chd", "more than any CD holds"},
		"dvd.chd":         {fixed(chdOf(3, 4096, 2048)), "chd", "more than any DVD"},
		"hunks.chd":       {fixed(chdOf(2, 1, 1)), "chd", "hunks are too many"},
		"hunk.chd":        {fixed(chdOf(0, 1<<30, 2048)), "chd", "larger than the limit"},
		"cycle.chd":       {fixed(chdOf(0, frame, frame, "NOTE", 0, 0, 128)), "chd", "the entries do not end"},
		"films.stream":    {manyFilms, "datastream", "film number 10001"},
		"tracks.stream":   {fixed(tracks), "datastream", "track number 65"},
		"types.stream":    {fixed(types, streamChunk("MPAU", 0, 0, "MHDR")), "datastream", "unknown type number 65"},
		"overlap.stream":  {overlappingChanges, "datastream", "no list of cels"},
		"countless.kanji": {fixed("JFNT", make([]byte, 24), 16, 16, 4, make([]byte, 24), 0, 1<<30), "jfnt", "full-width glyphs"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := testkit.Write(t, t.TempDir(), name, c.file())
			wantRefusedInLittle(t, []string{"convert", file, "--format", c.format, "-o", t.TempDir()}, "error: "+name, c.says)
		})
	}
}

func TestALargeMercuryModelIsRefusedUnread(t *testing.T) {
	const size = 17 << 20
	file := testkit.Write(t, t.TempDir(), "large.bsf", testkit.Bytes("FORM", size-8, "SDFB"))
	testkit.Must(0, os.Truncate(file, size))
	wantRefusedInLittle(t, []string{"convert", file, "-o", t.TempDir()}, "error: large.bsf", "the model takes")
}
