//go:build linux && !race

package cli_test

import (
	"bytes"
	"fmt"
	"math"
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

func streamChunk(tag string, tick, channel int, subtype string, body ...any) []byte {
	data := testkit.Bytes(body...)
	return testkit.Bytes(tag, 20+len(data), tick, channel, subtype, data)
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

// sharedCels is a list of 600 large cels that have no pixels of their own.
func sharedCels() []byte {
	huge := testkit.Bytes(0x00400200, 32, 0, 0, 0, 0, 0xFFC3, 0, 2048, 1024)
	last := testkit.Bytes(0x40400200, 0, 20, 24, 0, 0, 3, 0, "\x00\xC1\x10\x00", 0, 1)
	body := testkit.Bytes(0, 0, "CLST", 30, 32, "CLST", bytes.Repeat(huge, 600), last)
	return testkit.Bytes("SCEL", 8+len(body), body)
}

// widthlessCels is a list of packed cels that state no width, so that each needs a search through the same 128 KB of rows.
func widthlessCels() []byte {
	const cels, ccbSize, rows, afterLink = 3000, 40, 128, 12
	const packedWithPreamble, fourBits = 0x00400200, 3
	list := byNumber(cels, func(n int) []byte {
		return testkit.Bytes(packedWithPreamble, ccbSize-8, (cels-n)*ccbSize-afterLink, 0, 0, 0, (rows-1)<<6|fourBits, 0, 0, 0)
	})
	longestRow := "\xFF" + strings.Repeat("\x80", 1027)
	return streamChunk("SCEL", 0, 0, "CLST", 30, 32, "CLST", list, strings.Repeat(longestRow, rows))
}

func hugeCel(side int) []byte {
	return testkit.Bytes("CCB ", 80, 0, 0x47E64620, make([]byte, 44), 0x1F001F00, 0xFFD6, 0, side, side, "PDAT", 24, make([]byte, 16))
}

// endlessGlyphs is a font whose glyphs share a megabyte of packets that draw nothing.
func endlessGlyphs() []byte {
	const glyphs, size = 1 << 16, 1 << 20
	return testkit.Bytes("FONT", 0, 0, 0, 1, 1, 5, 0, glyphs-1, 0, 0, 0, 0, 68, 4*glyphs, 68+4*glyphs, size,
		bytes.Repeat(testkit.Bytes(1), glyphs), strings.Repeat("\x40\x00", size/2))
}

// slowFilm has frames ten minutes apart.
func slowFilm() []byte {
	const frames = 100
	file := testkit.Bytes("FILM", 52+16*frames, 0, 0, "FDSC", 20, "cvid", 240, 320, "STAB", 16+16*frames, 1, frames)
	for n := range frames {
		file = append(file, testkit.Bytes(0, 16, 600*n, 1)...)
	}
	return append(file, make([]byte, 16)...)
}

const floatOne = 0x3F800000

// mercuryModel has so many nodes, which all show one strip of so many words. The motion is its ANIM and ANMA chunks, if any.
func mercuryModel(nodes, words int, motion, playing []byte) []byte {
	const one = floatOne
	pod := testkit.Chunk("PODG", 3, 2, 0, 0, 0, 0, uint16(1), uint16(5), words, words, words-3, make([]byte, 24+5*24),
		uint16(4), uint16(0), make([]byte, 10*words))
	model := testkit.Chunk("MODL", 5, 0, 1, one, 0, 0, 0, 0, one, 0, 0, 0, 0, one, 0, 0, 0, 0, one, 2, 1, 0)
	tree := testkit.Chunk("HIER", 1+nodes, 2, 1, uint16(0x8000), uint16(1), 0, 0, 0, 4, bytes.Repeat(testkit.Bytes(0, 0, 0, 0, 5), nodes))
	header, material := testkit.Chunk("MHDR", 0, 1, 6, 1, 1, 1), testkit.Chunk("MATA", 1, 2, make([]byte, 68))
	return testkit.Chunk("FORM", "SDFB", header, material, pod, testkit.Chunk("CHAR", 4, 0, 0), model, motion,
		testkit.Chunk("AMD{", tree, playing))
}

// endlessMotion is a Mercury model whose one node moves for a thousand million frames, at one a second.
func endlessMotion() []byte {
	const id, constantRotation = 6, 2
	frames := int(math.Float32bits(1e9))
	translation := testkit.Bytes(1, 0, frames, make([]byte, 48))
	motion := testkit.Chunk("ANIM", id, constantRotation, len(translation), 16, translation, 0, 0, 0, floatOne)
	return mercuryModel(1, 5, motion, testkit.Chunk("ANMA", 4, 0, frames, floatOne, 0, 0, 0, floatOne, 0, id))
}

// hugeTexture is the start of an M2 texture of 16,000 texels a side, which fill a file of this size.
func hugeTexture(size int) []byte {
	header := testkit.Chunk("M2TX", 0, 0, uint16(16000), uint16(16000), uint16(0x1408), byte(1), byte(0))
	return testkit.Bytes("FORM", size-8, "TXTR", header, "M2TD", size-20-len(header), uint16(1), uint16(0), 8)
}

func TestLimitsOfStreams(t *testing.T) {
	tracks := byNumber(65, func(n int) []byte { return streamChunk("MPAU", 0, n, "MHDR") })
	types := byNumber(65, func(n int) []byte { return testkit.Bytes(fmt.Sprintf("T%03d", n), 8) })
	asStream := convertAs("datastream")
	wantRefusedInLittle(t,
		try("films.stream", manyFilms(), asStream, "film number 10001"),
		try("tracks.stream", tracks, asStream, "track number 65"),
		try("types.stream", testkit.Bytes(types, streamChunk("MPAU", 0, 0, "MHDR")), asStream, "unknown type number 65"),
		try("overlap.stream", overlappingChanges(), asStream, "no list of cels"),
		try("cels.stream", sharedCels(), asStream, "pixels in all"),
		try("widthless.stream", widthlessCels(), asStream+" --to png", "more than 64 cels of no stated width share their pixels"),
		try("hours.film", slowFilm(), convertAs("film"), "a movie of 16h40m0s is more than"),
	)
}

func TestLimitsOfThe3DOAndTheM2(t *testing.T) {
	const large = 17 << 20
	sounds := bytes.Repeat(testkit.Chunk("FORM", "AIFF"), 1_000_001)
	blocks := bytes.Repeat(testkit.Bytes(32, 0, "BNDY", make([]byte, 20)), 1_000_001)
	kanji := testkit.Bytes("JFNT", make([]byte, 24), 16, 16, 4, make([]byte, 24), 0, 1<<30)
	wantRefusedInLittle(t,
		try("large.lzss", endlessLZSS(), convertAs("lzss"), "the content takes"),
		try("countless.aiff", sounds, convertAs("aiff"), "more than 1000000 members"),
		try("countless.data", blocks, convertAs("bndy"), "more than 250000 blocks"),
		try("wide.cel", hugeCel(1<<20), convertAs("cel"), "16384"),
		try("large.cel", hugeCel(16000), convertAs("cel"), tooManyPixels),
		try("endless.font", endlessGlyphs(), convertAs("font"), "does not end"),
		try("countless.kanji", kanji, convertAs("jfnt"), "full-width glyphs"),
		try("large.utf", hugeTexture(3<<29), encodeTo("cel"), "a level takes").ofSize(3<<29),
		try("shared.bsf", mercuryModel(5000, 20001, nil, nil), convertAs("m2-model"), "bytes of triangles and keys"),
		try("endless.bsf", endlessMotion(), convertAs("m2-model"), "the frames 0 to 1e+09 at 1 a second, and is left out"),
		try("large.bsf", testkit.Bytes("FORM", large-8, "SDFB"), convert, "the model takes").ofSize(large),
	)
}
