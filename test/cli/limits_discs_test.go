//go:build linux && !race

package cli_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/testkit"
)

// operaCycle has a directory whose address is that of the root.
func operaCycle() []byte {
	var disc bytes.Buffer
	opera.Write(&disc, []format.Member{format.MemberOf("loop/file", []byte("text"))})
	file := disc.Bytes()
	copy(file[bytes.Index(file, []byte("loop\x00"))+36:], file[100:104])
	return file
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

// countlessCopies is a volume with one file of 8 MB, whose many spare copies are all the same blocks.
func countlessCopies() []byte {
	const block, directory, size, copies = 2048, 1 << 20, 8 << 20, 100_000
	const first, blocks = 1 + directory/block, 2 + (directory+size)/block
	label := testkit.Bytes("\x01ZZZZZ\x01", make([]byte, 65), 1, block, blocks, 2, 1, directory, 0, 1)
	record := testkit.Bytes(0xC0000002, 3, "    ", block, size, size/block, 0, 0, "a", make([]byte, 31),
		copies, first, bytes.Repeat(testkit.Bytes(first+1), copies))
	volume := make([]byte, blocks*block)
	copy(volume, label)
	copy(volume[block:], testkit.Bytes(-1, -1, 0, 20+len(record), 20, record))
	return volume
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

func TestLimitsOfDiscs(t *testing.T) {
	const frame = 2448
	asOpera, asCue, asCHD := convertAs("opera"), convertAs("cue"), convertAs("chd")
	wantRefusedInLittle(t,
		try("cycle.iso", operaCycle(), asOpera, "cycle"),
		try("shared.iso", sharedRecord(), asOpera, "the directories overlap"),
		try("copies.iso", countlessCopies(), "verify FILE", "its copies of files overlap"),
		try("tracks.cue", strings.Repeat("FILE a\nTRACK 01 AUDIO\nINDEX 01 00:00:00\n", 100), asCue, "at most 99 tracks"),
		try("files.cue", strings.Repeat("FILE a\n", 20_000)+"TRACK 01 AUDIO\n", asCue, "1 track in 20000 files"),
		try("cd.chd", chdOf(1, frame, frame), asCHD, "more than any CD holds"),
		try("dvd.chd", chdOf(3, 4096, 2048), asCHD, "more than any DVD"),
		try("hunks.chd", chdOf(2, 1, 1), asCHD, "hunks are too many"),
		try("hunk.chd", chdOf(0, 1<<30, 2048), asCHD, "larger than the limit"),
		try("cycle.chd", chdOf(0, frame, frame, "NOTE", 0, 0, 128), asCHD, "the entries do not end"),
		try("huge.dat", "", "verify small --dat FILE", "the list takes").ofSize(2<<30).beside(files{"small": []byte("text")}),
	)
}
