//go:build linux && !race

package main

import (
	"archive/zip"
	"bytes"
	"compress/flate"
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

func TestLimitsHoldInLittleMemoryAndTime(t *testing.T) {
	pcx := slices.Concat([]byte{10, 5, 1, 8}, little([]uint16{0, 0, 15999, 15999}), make([]byte, 53), []byte{1}, little(uint16(16000)), make([]byte, 900))
	hpiCycle := slices.Concat([]byte("HAPI"), little([]uint32{0x10000, 39, 0, 20, 1, 28, 37, 20}), []byte("\x01a\x00"))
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
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const capped = `ulimit -d 262144 -t 5 && exec trowel "$@"` // KB of memory, and seconds of CPU
			said, err := exec.Command("bash", "-c", capped, "-", "convert", testkit.Write(t, t.TempDir(), name, c.file),
				"--format", c.format, "-o", t.TempDir()).CombinedOutput()
			if fmt.Sprint(err) != "exit status 1" || !bytes.Contains(said, []byte("error: "+name)) || !bytes.Contains(said, []byte(c.says)) {
				t.Errorf("%v: %.600s", err, said)
			}
		})
	}
}
