package whole_test

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/testkit"
)

// spoiltArchive has 7z pack the files of a folder, and changes the byte of the archive where some noise lies as it was.
func spoiltArchive(t *testing.T, name, way, folder string, noise []byte) string {
	dir := t.TempDir()
	testkit.Run(t, "7z", slices.Concat([]string{"a"}, strings.Fields(way), []string{filepath.Join(dir, name), folder + "/*"})...)
	archive := readFile(filepath.Join(dir, name))
	archive[bytes.Index(archive, noise[:16])] ^= 1
	return testkit.Write(t, dir, name, archive)
}

func failuresOf(report *trowel.Report) (failures []string) {
	for _, asset := range report.Failed() {
		failures = append(failures, fmt.Sprintf("%s: %v", asset.Path, asset.Err))
	}
	return failures
}

func TestExtractWritesAMemberThatFailsItsCRC(t *testing.T) {
	const hit = 150_000
	noise, alone, withOther := testkit.Noise(0, 300_000), t.TempDir(), t.TempDir()
	testkit.Write(t, alone, "a.bin", noise)
	testkit.Write(t, withOther, "a.bin", noise)
	testkit.Write(t, withOther, "b.bin", []byte("sound"))
	want := slices.Clone(noise)
	want[hit] ^= 1
	for name, c := range map[string]struct{ way, folder string }{
		"stored.zip": {"-mx0", withOther},
		"a.bin.gz":   {"-mx1", alone},
		"alone.7z":   {"-mx0", alone},
		"solid.7z":   {"-mx1 -ms=on", withOther},
	} {
		archive, out := open(t, spoiltArchive(t, name, c.way, c.folder, noise[hit:])), t.TempDir()
		failures := failuresOf(testkit.Must(trowel.Extract(t.Context(), []*trowel.Node{archive}, out, trowel.ExtractOptions{})))
		if len(failures) != 1 || !strings.Contains(failures[0], "the 300000 bytes that came out are used, and any of them may be wrong") {
			t.Errorf("%s fails with %q", name, failures)
		}
		if got, err := os.ReadFile(filepath.Join(out, "a.bin")); !bytes.Equal(got, want) {
			t.Errorf("%s gives other bytes: %v", name, err)
		}
		member := testkit.Must(archive.Open("a.bin"))
		if _, err := io.ReadAll(member.Reader()); err == nil && member.Err() == nil {
			t.Errorf("%s: the member passes for sound afterwards", name)
		}
	}
}

func TestExtractWritesAMemberAsFarAsItUnpacks(t *testing.T) {
	text, out := bytes.Repeat([]byte("0123456789 "), 100), t.TempDir()
	archive := zipOf("a.txt", text)
	const sizeInDirectory = 24
	archive[bytes.Index(archive, []byte("PK\x01\x02"))+sizeInDirectory+1]++ // it now promises 256 bytes more
	in := open(t, testkit.Write(t, t.TempDir(), "a.zip", archive))
	failures := failuresOf(testkit.Must(trowel.Extract(t.Context(), []*trowel.Node{in}, out, trowel.ExtractOptions{})))
	if len(failures) != 1 || !strings.Contains(failures[0], "not its stated 1356; the 1100 bytes that came out") {
		t.Errorf("it fails with %q", failures)
	}
	if got, err := os.ReadFile(filepath.Join(out, "a.txt")); !bytes.Equal(got, text) {
		t.Errorf("it gives other bytes: %v", err)
	}
}

func TestConvertOpensAZippedDiscThatFailsItsCRC(t *testing.T) {
	noise := testkit.Noise(0, 2000)
	var image bytes.Buffer
	opera.Write(&image, []format.Member{format.MemberOf("a.cel", celOf(dot(8))), format.MemberOf("hit", noise)})
	var sectors []byte
	for data := range slices.Chunk(image.Bytes(), cdsector.DataSize) {
		sector := make([]byte, cdsector.RawSize)
		copy(sector[cdsector.Mode1.Offset:], data)
		cdsector.Mode1.Mend(sector, int64(len(sectors)/cdsector.RawSize))
		sectors = append(sectors, sector...)
	}
	plain, raw := t.TempDir(), t.TempDir()
	testkit.Write(t, plain, "game.iso", image.Bytes())
	testkit.Write(t, raw, "game.bin", sectors)
	testkit.Write(t, raw, "game.cue", []byte("FILE \"game.bin\" BINARY\nTRACK 01 MODE1/2352\nINDEX 01 00:00:00\n"))
	for folder, want := range map[string]struct {
		disc     string
		failures []string
	}{
		plain: {"game.iso", []string{"a.zip/game.iso: damaged: its CRC"}},
		raw:   {"game.bin", []string{"a.zip/game.bin/hit: damaged: sector", `"game.bin": damaged: its CRC`}},
	} {
		in, out := spoiltArchive(t, "a.zip", "-mx0", folder, noise), t.TempDir()
		failures := failuresOf(convert(t, in, out, trowel.ConvertOptions{}))
		for _, failure := range want.failures {
			if !strings.Contains(strings.Join(failures, "\n"), failure) {
				t.Errorf("%s fails with %q, and not with %q", want.disc, failures, failure)
			}
		}
		testkit.WantEqual(t, "the outputs", filesIn(out), want.disc+"/a.cel.png", "manifest.json")
	}
}

func TestRebuildNamesADamagedMemberAndNotTheManifest(t *testing.T) {
	noise := testkit.Noise(0, 2000)
	const crcInDirectory, sizeInDirectory = 16, 24
	for name, c := range map[string]struct {
		member []byte
		spoilt int
	}{
		"a picture's CRC":  {celOf(checks()), crcInDirectory},
		"a picture's size": {celOf(checks()), sizeInDirectory + 2},
		"a disc's CRC":     {packed(t, "opera", "a.cel", celOf(dot(8)), "noise", noise), crcInDirectory},
	} {
		t.Run(name, func(t *testing.T) {
			sound := zipOf("hit", c.member, "b.cel", celOf(dot(0)))
			damaged := bytes.Clone(sound)
			damaged[bytes.Index(damaged, []byte("PK\x01\x02"))+c.spoilt]++
			d := newDesk(t, "game.zip", editable, "game.zip", damaged, "renamed.zip", damaged)
			d.save("work/b.cel.png", checks())
			for _, d.source = range []string{"renamed.zip", "game.zip"} {
				_, err := d.rebuild("new", trowel.WriteOptions{})
				testkit.WantError(t, err, trowel.ErrDamaged, d.source+"/hit: damaged", "a sound copy")
				if said := fmt.Sprint(err); strings.Contains(said, "another source") || strings.Contains(said, "it is from") {
					t.Errorf("the manifest gets the blame: %v", err)
				}
			}

			d.write("game.zip", string(sound))
			convert(t, d.at("game.zip"), d.at("work"), editable)
			testkit.Must(d.rebuild("new", trowel.WriteOptions{}))
			d.shows("new/b.cel", checks())
		})
	}
}
