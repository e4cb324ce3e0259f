//go:build linux && !race

package cli_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/testkit"
)

// zipOf gives every name the same packed data, and states its size as told.
func zipOf(data []byte, stated uint64, names ...string) []byte {
	var packed, file bytes.Buffer
	packer := testkit.Must(flate.NewWriter(&packed, flate.BestSpeed))
	packer.Write(data)
	packer.Close()
	w := zip.NewWriter(&file)
	for _, name := range names {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, CompressedSize64: uint64(packed.Len()), UncompressedSize64: stated}
		testkit.Must(w.CreateRaw(header)).Write(packed.Bytes())
	}
	w.Close()
	return file.Bytes()
}

func nestedZips(depth, width int) []byte {
	file := []byte("the bottom\n")
	for range depth {
		var outer bytes.Buffer
		w := zip.NewWriter(&outer)
		for n := range width {
			testkit.Must(w.Create(fmt.Sprint(n, ".zip"))).Write(file)
		}
		w.Close()
		file = outer.Bytes()
	}
	return file
}

// operaCycle has a directory whose address is that of the root.
func operaCycle() []byte {
	var disc bytes.Buffer
	opera.Write(&disc, []format.Member{format.MemberOf("loop/file", []byte("text"))})
	file := disc.Bytes()
	copy(file[bytes.Index(file, []byte("loop\x00"))+36:], file[100:104])
	return file
}

func little(values ...any) (data []byte) {
	for _, value := range values {
		data = testkit.Must(binary.Append(data, binary.LittleEndian, value))
	}
	return data
}

// overlappingMembers is a Dr. Riptide archive whose members are all the same megabytes.
func overlappingMembers() []byte {
	const count, size = 60000, 2 << 20
	file := little(uint16(count))
	for n := range count {
		file = append(append(file, little(uint32(size), uint32(0), uint32(2+25*count))...), fmt.Sprintf("%08d.TXT\x00", n)...)
	}
	return append(file, make([]byte, size)...)
}

func hugeCel(side int) []byte {
	return testkit.Bytes("CCB ", 80, 0, 0x47E64620, make([]byte, 44), 0x1F001F00, 0xFFD6, 0, side, side, "PDAT", 24, make([]byte, 16))
}

// longPaths is an archive of many empty files, which takes a long name in a zip.
func longPaths() []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	testkit.Must(w.Create(strings.Repeat("a", 60000) + ".zip")).Write(zipOf(nil, 0, slices.Repeat([]string{"b"}, 10000)...))
	w.Close()
	return file.Bytes()
}

// deepHPI has 60 folders of one long name, above many files.
func deepHPI() []byte {
	const depth, files, name, first = 60, 50000, 20, 20 + 500
	file := slices.Concat([]byte("HAPI"), little([]uint32{0x10000, 1 << 20, 0, first}), bytes.Repeat([]byte("a"), 499), []byte{0})
	for range depth {
		at := uint32(len(file))
		file = append(file, little([]uint32{1, at + 8, name, at + 17}, uint8(1))...)
	}
	return slices.Concat(file, little([]uint32{files, uint32(len(file) + 8)}), bytes.Repeat(little([]uint32{name, 0}, uint8(0)), files))
}

// sharedRecord is a volume whose directories all lead to one record with a megabyte of addresses.
func sharedRecord() []byte {
	const folders, root, addresses = 2000, 132, 1 << 18
	const blocks, record = root + 20 + 72*folders, root + 20 + 92*folders
	file := testkit.Bytes("\x01ZZZZZ\x01", make([]byte, 65), 1, 1, 1, 2, 1, 1<<24, 0, root, make([]byte, 28), -1, -1, 0, blocks-root, 20)
	for n := range folders {
		file = append(file, testkit.Bytes(7, n, "*dir", 1<<24, 0, 1, 0, 0, fmt.Sprintf("%032d", n), 0, blocks+20*n)...)
	}
	for n := range folders {
		file = append(file, testkit.Bytes(-1, -1, 0, 1<<24, record-blocks-20*n)...)
	}
	return testkit.Bytes(file, 0xC0000000, make([]byte, 60), addresses-1, make([]byte, 4*addresses))
}

// endlessGlyphs is a font whose glyphs share a megabyte of packets that draw nothing.
func endlessGlyphs() []byte {
	const glyphs, size = 1 << 16, 1 << 20
	return testkit.Bytes("FONT", 0, 0, 0, 1, 1, 5, 0, glyphs-1, 0, 0, 0, 0, 68, 4*glyphs, 68+4*glyphs, size,
		bytes.Repeat(testkit.Bytes(1), glyphs), strings.Repeat("\x40\x00", size/2))
}

func manyBlocks() []byte {
	const count, number = 70000, "\xC1\x70\x11"
	return testkit.SevenZip(nil, testkit.Bytes("\x01\x04\x07\x0B", number, "\x00", strings.Repeat("\x01\x01\x00", count), "\x0C", make([]byte, count+2),
		"\x05", number, make([]byte, count)))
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

// gzipBomb is one small stream over and over, which comes to a little over 1 GiB.
func gzipBomb() []byte {
	var stream bytes.Buffer
	w := gzip.NewWriter(&stream)
	w.Write(make([]byte, 16<<20))
	w.Close()
	return bytes.Repeat(stream.Bytes(), 66)
}

func chunk(tag string, pieces ...any) []byte {
	body := testkit.Bytes(pieces...)
	return testkit.Bytes(tag, len(body), body)
}

func hugeILBM() []byte {
	header := chunk("BMHD", uint16(16000), uint16(16000), 0, "\x08\x00\x01\x00", 0x0101, 0)
	return chunk("FORM", "ILBM", header, chunk("BODY", 0))
}

// endlessScore has one voice, of nothing but the longest rests.
func endlessScore() []byte {
	const bank, bankSize = 62, 13
	return testkit.Little("ADLM", 0, bank+bankSize, make([]byte, 40), bank, 0, "\xC0\x01", make([]byte, bankSize),
		strings.Repeat("\x81\xFF\xFF", 3000), "\x80")
}

// sharedCels is a list of 600 large cels that have no pixels of their own.
func sharedCels() []byte {
	huge := testkit.Bytes(0x00400200, 32, 0, 0, 0, 0, 0xFFC3, 0, 2048, 1024)
	last := testkit.Bytes(0x40400200, 0, 20, 24, 0, 0, 3, 0, "\x00\xC1\x10\x00", 0, 1)
	body := testkit.Bytes(0, 0, "CLST", 30, 32, "CLST", bytes.Repeat(huge, 600), last)
	return testkit.Bytes("SCEL", 8+len(body), body)
}

// sharedMesh is a Mercury model whose many nodes all show one long strip.
func sharedMesh() []byte {
	const nodes, words, one = 5000, 20001, 0x3F800000
	pod := chunk("PODG", 3, 2, 0, 0, 0, 0, uint16(1), uint16(5), words, words, words-3, make([]byte, 24+5*24),
		uint16(4), uint16(0), make([]byte, 10*words))
	model := chunk("MODL", 5, 0, 1, one, 0, 0, 0, 0, one, 0, 0, 0, 0, one, 0, 0, 0, 0, one, 2, 1, 0)
	tree := chunk("HIER", 1+nodes, 2, 1, uint16(0x8000), uint16(1), 0, 0, 0, 4, bytes.Repeat(testkit.Bytes(0, 0, 0, 0, 5), nodes))
	return chunk("FORM", "SDFB", chunk("MHDR", 0, 1, 6, 1, 1, 1), chunk("MATA", 1, 2, make([]byte, 68)), pod,
		chunk("CHAR", 4, 0, 0), model, chunk("AMD{", tree))
}

// wantRefusedInLittle runs trowel in 256 MB of memory and 5 seconds of CPU. It must end with status 1, and say all the texts.
func wantRefusedInLittle(t *testing.T, args []string, texts ...string) {
	t.Helper()
	const capped = `ulimit -d 262144 -t 5 && exec trowel "$@"`
	said, err := exec.Command("bash", append([]string{"-c", capped, "-"}, args...)...).CombinedOutput()
	isMissing := func(text string) bool { return !bytes.Contains(said, []byte(text)) }
	if fmt.Sprint(err) != "exit status 1" || slices.ContainsFunc(texts, isMissing) {
		t.Errorf("%v, where %q was wanted: %.600s", err, texts, said)
	}
}

func TestLimitsHoldInLittleMemoryAndTime(t *testing.T) {
	pcx := slices.Concat([]byte{10, 5, 1, 8}, little([]uint16{0, 0, 15999, 15999}), make([]byte, 53), []byte{1}, little(uint16(16000)), make([]byte, 900))
	hpiCycle := slices.Concat([]byte("HAPI"), little([]uint32{0x10000, 39, 0, 20, 1, 28, 37, 20}), []byte("\x01a\x00"))
	silence := "Creative Voice File\x1A\x1A\x00\x0A\x01\x29\x11" + "\x06\x02\x00\x00\x00\x10" + "\x03\x03\x00\x00\xFF\xFF\x83" + "\x07\x00\x00\x00\x00"
	rest := slices.Concat([]byte("CTMF\x01\x01"), little([]uint16{40, 40, 1, 1}), make([]byte, 26), []byte("\xC0\x00\xFF\x2F\x00"))
	sevenZip := func(coder string, size uint64) []byte {
		return testkit.SevenZip([]byte("\x00damaged"), testkit.SevenZipHeader("a", coder, 8, size))
	}
	const lzma, lzma2, ppmd = "\x23\x03\x01\x01\x05\x5D\x00\x00\x00\x7F", "\x21\x21\x01\x28", "\x23\x03\x04\x01\x05\x06\x00\x00\x00\x7F"
	hugeHeader := "\x17\x06\x00\x01\x09\x01\x00\x07\x0B\x01\x00\x01\x01\x00\x0C\xF0\x00\x00\x00\x30\x00\x00"
	for name, c := range map[string]struct {
		file         []byte
		format, says string
	}{
		"deep.zip":      {nestedZips(40, 1), "zip", "nested more than 16 deep"},
		"folders.zip":   {zipOf(nil, 0, strings.Repeat("a/", 20000)+"b"), "zip", "nested more than 64 deep"},
		"bomb.zip":      {zipOf(make([]byte, 1<<20), 1<<40, "a"), "zip", "add up to more than"},
		"lying.zip":     {zipOf(make([]byte, 300<<20), 100, "a"), "zip", "damaged"},
		"cycle.iso":     {operaCycle(), "opera", "cycle"},
		"cycle.hpi":     {hpiCycle, "ta-hpi", "damaged"},
		"overlap.dat":   {overlappingMembers(), "riptide-dat", "add up to more than"},
		"wide.cel":      {hugeCel(1 << 20), "cel", "16384"},
		"large.cel":     {hugeCel(16000), "cel", "the most that its size allows"},
		"large.pcx":     {pcx, "pcx", "the most that its size allows"},
		"countless.gaf": {little([]uint32{0x10100, 1 << 30, 0, 16}), "ta-gaf", "damaged"},
		"shared.iso":    {sharedRecord(), "opera", "the directories overlap"},
		"endless.font":  {endlessGlyphs(), "font", "does not end"},
		"paths.zip":     {longPaths(), "zip", "paths add up to more than"},
		"paths.hpi":     {deepHPI(), "ta-hpi", "paths add up to more than"},
		"hours.voc":     {[]byte(silence), "voc", "the sound is longer than"},
		"hours.cmf":     {rest, "cmf", "the song lasts 8192 seconds"},
		"hours.film":    {slowFilm(), "film", "a movie of 16h40m0s is more than"},
		"countless.7z":  {testkit.SevenZip(nil, []byte("\x01\x05\xF0\xFF\xFF\xFF\x7F\x00\x00")), "7z", "do not fit in the header"},
		"header.7z":     {testkit.SevenZip([]byte{0}, []byte(hugeHeader)), "7z", "its header unpacks to"},
		"lzma.7z":       {sevenZip(lzma, 100), "7z", "damaged"},
		"lzma2.7z":      {sevenZip(lzma2, 100), "7z", "damaged"},
		"ppmd.7z":       {sevenZip(ppmd, 100), "7z", "damaged"},
		"model.7z":      {sevenZip(ppmd, 100000), "7z", "damaged"},
		"window.7z":     {sevenZip("\x04\x04\xF7\x11\x01", 1<<29), "7z", "8 bytes of zstd cannot hold"},
		"dictionary.7z": {sevenZip(lzma2, 1<<32), "7z", "a dictionary takes"},
		"zstd.7z": {testkit.SevenZip([]byte("\x28\xB5\x2F\xFD\x00\x98\x22\x00\x00a"), testkit.SevenZipHeader("a", "\x04\x04\xF7\x11\x01", 10, 100)),
			"7z", "window size exceeded"},
		"bomb.gz":     {gzipBomb(), "gzip", "it unpacks to more than"},
		"large.lbm":   {hugeILBM(), "ilbm", "the most that its size allows"},
		"hours.adl":   {endlessScore(), "aitd-music", "the song lasts"},
		"long.adl":    {append([]byte("ADLM"), make([]byte, 1<<20)...), "aitd-music", "a song of this size"},
		"long.track":  {make([]byte, 1<<20), "aitd-track", "a listing of this size"},
		"cels.stream": {sharedCels(), "datastream", "pixels in all"},
		"shared.bsf":  {sharedMesh(), "m2-model", "bytes of triangles and keys"},
		"blocks.7z":   {manyBlocks(), "7z", "70000 files in 70000 blocks"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := testkit.Write(t, t.TempDir(), name, c.file)
			wantRefusedInLittle(t, []string{"convert", file, "--format", c.format, "-o", t.TempDir()}, "error: "+name, c.says)
		})
	}
}
