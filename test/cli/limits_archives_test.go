//go:build linux && !race

package cli_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// zipOf gives every name the same packed data, and states its size as told.
func zipOf(data []byte, stated uint64, names ...string) []byte {
	return rawZip(zip.Deflate, deflated(data), stated, names...)
}

func rawZip(method uint16, packed []byte, stated uint64, names ...string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for _, name := range names {
		header := &zip.FileHeader{Name: name, Method: method, CompressedSize64: uint64(len(packed)), UncompressedSize64: stated}
		testkit.Must(w.CreateRaw(header)).Write(packed)
	}
	w.Close()
	return file.Bytes()
}

// soundZip holds the same data under each name.
func soundZip(data []byte, names ...string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for _, name := range names {
		testkit.Must(w.Create(name)).Write(data)
	}
	w.Close()
	return file.Bytes()
}

func nestedZips(depth int) []byte {
	file := []byte("the bottom\n")
	for range depth {
		file = soundZip(file, "0.zip")
	}
	return file
}

// longPaths is an archive of many empty files, which takes a long name in a zip.
func longPaths() []byte {
	return soundZip(zipOf(nil, 0, slices.Repeat([]string{"b"}, 10000)...), strings.Repeat("a", 60000)+".zip")
}

// overlappingMembers is a Dr. Riptide archive whose members are all the same megabytes.
func overlappingMembers() []byte {
	const count, size = 60000, 2 << 20
	table := byNumber(count, func(n int) []byte { return testkit.Little(size, 0, 2+25*count, fmt.Sprintf("%08d.TXT\x00", n)) })
	return testkit.Little(uint16(count), table, make([]byte, size))
}

// deepHPI has 60 folders of one long name, above many files.
func deepHPI() []byte {
	const depth, files, name, first = 60, 50000, 20, 20 + 500
	file := testkit.Little("HAPI", 0x10000, 1<<20, 0, first, strings.Repeat("a", 499), byte(0))
	for range depth {
		at := len(file)
		file = testkit.Little(file, 1, at+8, name, at+17, byte(1))
	}
	return testkit.Little(file, files, len(file)+8, bytes.Repeat(testkit.Little(name, 0, byte(0)), files))
}

func manyBlocks() []byte {
	const count, number = 70000, "\xC1\x70\x11"
	blocks := testkit.Bytes("\x07\x0B", number, "\x00", strings.Repeat("\x01\x01\x00", count), "\x0C", make([]byte, count+2))
	return testkit.SevenZip(nil, testkit.Bytes("\x01\x04", blocks, "\x05", number, make([]byte, count)))
}

// gzipBomb is one small stream over and over, which comes to a little over 1 GiB.
func gzipBomb() []byte {
	var stream bytes.Buffer
	w := gzip.NewWriter(&stream)
	w.Write(make([]byte, 16<<20))
	w.Close()
	return bytes.Repeat(stream.Bytes(), 66)
}

func TestLimitsOfArchives(t *testing.T) {
	const implode, lzma = 6, 14
	hugeDictionary := testkit.Little("\x09\x04\x05\x00\x5D", 0x7F000000, make([]byte, 2<<20))
	hpiCycle := testkit.Little("HAPI", 0x10000, 39, 0, 20, 1, 28, 37, 20, "\x01a\x00")
	asZip := convertAs("zip")
	wantRefusedInLittle(t,
		try("deep.zip", nestedZips(40), asZip, "nested more than 16 deep"),
		try("folders.zip", zipOf(nil, 0, strings.Repeat("a/", 20000)+"b"), asZip, "nested more than 64 deep"),
		try("bomb.zip", zipOf(make([]byte, 1<<20), 1<<40, "a"), asZip, "add up to more than"),
		try("lying.zip", zipOf(make([]byte, 300<<20), 100, "a"), asZip, "damaged"),
		try("paths.zip", longPaths(), asZip, "paths add up to more than"),
		try("layers.zip", soundZip(zipOf(nil, 1<<30, "a"), "1", "2", "3", "4", "5"), "ls -r FILE", "the containers inside one file"),
		try("imploded.zip", rawZip(implode, make([]byte, 2<<20), 3<<29, "a"), asZip, "an imploded member takes"),
		try("dictionary.zip", rawZip(lzma, hugeDictionary, 3<<29, "a"), asZip, "an LZMA dictionary takes"),
		try("bomb.gz", gzipBomb(), convertAs("gzip"), "it unpacks to more than"),
		try("cycle.hpi", hpiCycle, convertAs("ta-hpi"), "damaged"),
		try("paths.hpi", deepHPI(), convertAs("ta-hpi"), "paths add up to more than"),
		try("overlap.dat", overlappingMembers(), convertAs("riptide-dat"), "add up to more than"),
	)
}

func TestLimitsOf7z(t *testing.T) {
	const (
		lzma  = "\x23\x03\x01\x01\x05\x5D\x00\x00\x00\x7F"
		lzma2 = "\x21\x21\x01\x28"
		ppmd  = "\x23\x03\x04\x01\x05\x06\x00\x00\x00\x7F"
		zstd  = "\x04\x04\xF7\x11\x01"

		hugeWindow   = "\x28\xB5\x2F\xFD\x00\x98\x22\x00\x00a"
		packedHeader = "\x17\x06\x00\x01\x09\x01\x00\x07\x0B\x01\x00\x01\x01\x00\x0C\xF0\x00\x00\x00\x30\x00\x00"
	)
	damaged := func(coder string, size uint64) []byte {
		return testkit.SevenZip([]byte("\x00damaged"), testkit.SevenZipHeader("a", coder, 8, size))
	}
	headerPlace := testkit.Little(0, 0, 3<<29, 0, 0) // its offset, size and CRC
	longHeader := testkit.Little("7z\xBC\xAF\x27\x1C\x00\x04", int(crc32.ChecksumIEEE(headerPlace)), headerPlace)
	as7z := convertAs("7z")
	wantRefusedInLittle(t,
		try("countless.7z", testkit.SevenZip(nil, []byte("\x01\x05\xF0\xFF\xFF\xFF\x7F\x00\x00")), as7z, "do not fit in the header"),
		try("header.7z", testkit.SevenZip([]byte{0}, []byte(packedHeader)), as7z, "its header unpacks to"),
		try("long.7z", longHeader, as7z, "the header takes").ofSize(2<<30),
		try("lzma.7z", damaged(lzma, 100), as7z, "damaged"),
		try("lzma2.7z", damaged(lzma2, 100), as7z, "damaged"),
		try("ppmd.7z", damaged(ppmd, 100), as7z, "damaged"),
		try("model.7z", damaged(ppmd, 100000), as7z, "damaged"),
		try("window.7z", damaged(zstd, 1<<29), as7z, "8 bytes of zstd cannot hold"),
		try("dictionary.7z", damaged(lzma2, 1<<32), as7z, "a dictionary takes"),
		try("zstd.7z", testkit.SevenZip([]byte(hugeWindow), testkit.SevenZipHeader("a", zstd, 10, 100)), as7z, "window size exceeded"),
		try("blocks.7z", manyBlocks(), as7z, "70000 files in 70000 blocks"),
	)
}
