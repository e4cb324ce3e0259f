package disc_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
	"github.com/trowel/trowel/internal/formats/disc/chd"
	"github.com/trowel/trowel/internal/formats/disc/cue"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/testkit"
)

func volume() []byte {
	members := []format.Member{{Path: []string{"a"}, Folder: true}, format.MemberOf("a/b", []byte("text"))}
	return testkit.Must(testkit.Pack(opera.Format, members)).Data
}

// smallVolume has blocks of 4 bytes, as a ROM has, so that few of the fuzzer's changes fall on padding.
func smallVolume(structure byte) []byte {
	label := testkit.Bytes("\x01ZZZZZ", structure, make([]byte, 65), 1, 4, 100, 2, 1, 164, 0, 33, make([]byte, 28))
	file := testkit.Bytes(0, 3, "*txt", 4, 4, 1, 0, 0, "file", make([]byte, 28), 0, 74)
	folder := testkit.Bytes(0xC0000007, 4, "*dir", 4, 0, 0, 0, 0, "folder", make([]byte, 26), 0, 75)
	return testkit.Bytes(label, -1, -1, 0, 164, 20, file, folder, "text")
}

func FuzzOpera(f *testing.F) { testkit.Fuzz(f, opera.Format, smallVolume(1), smallVolume(2), volume()) }
func FuzzLabel(f *testing.F) { testkit.Fuzz(f, opera.Label, smallVolume(1)[:132]) }
func FuzzOther(f *testing.F) {
	testkit.Fuzz(f, cd.Other, testkit.Bytes("SEGADISCSYSTEM", make([]byte, 2034)))
}

// anyName is a folder in which every name is that of one file.
type anyName struct {
	format.Place
	data []byte
}

func (p anyName) Name() string              { return "image" }
func (p anyName) IsFolder() bool            { return false }
func (p anyName) Entry(string) format.Place { return p }
func (p anyName) Source() *format.Source    { return testkit.Source("image", p.data) }

func FuzzCue(f *testing.F) {
	image := anyName{data: slices.Concat(smallVolume(1), make([]byte, 8*cdsector.RawSize))}
	testkit.FuzzBeside(f, cue.Format, image, []byte(`FILE "a.bin" BINARY
TRACK 01 MODE1/2048
INDEX 01 00:00:00
TRACK 02 AUDIO
INDEX 00 00:00:02
INDEX 01 00:00:03
FILE b.bin MOTOROLA
TRACK 03 MODE2/2352
INDEX 01 00:00:01
`))
}

// plainCHD is not compressed, and has one track of two sectors.
func plainCHD() []byte {
	const hunk, track = cdsector.FrameSize, "TRACK:1 TYPE:MODE1 FRAMES:2 PREGAP:0 PGTYPE:MODE1\x00"
	header := testkit.Bytes("MComprHD", 124, 5, make([]byte, 16), 0, 2*hunk, 0, 124, 0, 132, hunk, hunk, make([]byte, 60))
	head := testkit.Bytes(header, 1, 0, "CHT2", len(track), 0, 0, track)
	return slices.Concat(head, make([]byte, hunk-len(head)), smallVolume(1), make([]byte, hunk))
}

func FuzzCHD(f *testing.F) {
	testkit.Fuzz(f, chd.Format, plainCHD(), bytes.Replace(plainCHD(), []byte("MODE1"), []byte("AUDIO"), 1))
}

func FuzzSystemFiles(f *testing.F) {
	date := testkit.Bytes("\x0F\x0C", make([]byte, 6), 0xAA000000, make([]byte, 20))
	testkit.FuzzEach(f, opera.SystemFiles, testkit.Bytes("\x0F\x02", make([]byte, 6), 10, 2, make([]byte, 16), date))
}

// FuzzVerify reaches the checks of sectors, copies and hashes, which listing a disc does not.
func FuzzVerify(f *testing.F) {
	f.Add(volume()[:4*cdsector.DataSize])
	f.Add(testkit.Must(testkit.Pack(opera.Format, nil, "sector-size=2352")).Data[:3*cdsector.RawSize])
	f.Add(plainCHD())
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, of := range []*format.Format{opera.Format, chd.Format, cd.Other} {
			v, src := &format.Verifying{Context: t.Context()}, testkit.Source("fuzz", data)
			of.Verify.Whole(v, src)
			of.Verify.Dumps(src)
			for _, finding := range v.Findings {
				if finding.Text == "" || strings.Contains(finding.Text, fault.ErrInternal.Error()) {
					t.Errorf("%s finds %q", of.ID, finding.Text)
				}
			}
		}
	})
}
