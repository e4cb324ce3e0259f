package whole_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func TestABadSectorFailsItsFileWhichIsStillWritten(t *testing.T) {
	big, text := testkit.Noise(0, 20000), []byte("a line of text\n")
	dir, image := rawDisc(t, "big", big, "good.cel", celOf(dot(1)), "a.txt", text)
	image[bytes.Index(image, big[15000:15020])] ^= 1
	image[bytes.Index(image, text)] ^= 1
	big[15000] ^= 1
	testkit.Write(t, dir, "d.bin", image)
	testkit.Run(t, "chdman", "createcd", "-c", "cdzl", "-i", filepath.Join(dir, "d.cue"), "-o", filepath.Join(dir, "d.chd"))
	for _, name := range []string{"d.bin", "d.cue", "d.chd"} {
		disc, out := filepath.Join(dir, name), t.TempDir()
		converted := convert(t, disc, t.TempDir(), trowel.ConvertOptions{})
		extracted := extract(t, disc, out, trowel.ExtractOptions{})
		for _, report := range []*trowel.Report{converted, extracted} {
			testkit.WantEqual(t, name, slices.Sorted(slices.Values(failedPaths(report))), "a.txt", "big")
			testkit.WantError(t, report.Failed()[0].Err, trowel.ErrDamaged, "fails its checksum")
		}
		if len(outputs(converted)) != 2 || !bytes.Equal(readFile(filepath.Join(out, "big")), big) {
			t.Errorf("%s: a damaged file is not written", name)
		}
		file := open(t, disc+"/big")
		testkit.Must(io.ReadAll(file.Reader()))
		testkit.WantError(t, file.Err(), trowel.ErrDamaged, "big")
	}
}

func TestNoEditGivesABadSectorAGoodChecksum(t *testing.T) {
	text := []byte("a line of text\n")
	for _, spoilt := range [][]byte{text, []byte("a.txt\x00")} {
		_, image := rawDisc(t, "a.txt", text)
		image[bytes.Index(image, spoilt)+len(spoilt)+1] ^= 1
		d := newDesk(t, "d.bin", trowel.ConvertOptions{}, "d.bin", image)
		d.write("work/a.txt.txt", "another line\n")
		_, err := d.rebuild("p.bin", trowel.WriteOptions{})
		testkit.WantError(t, err, trowel.ErrDamaged, "fails its checksum")
	}
}

func TestAFilteredRunWarnsOfACutDisc(t *testing.T) {
	disc := packed(t, "opera", "a.txt", []byte("text\n"), "big", testkit.Noise(0, 200000))
	cut := testkit.Write(t, t.TempDir(), "cut.iso", disc[:100*2048])
	report := convert(t, cut, t.TempDir(), trowel.ConvertOptions{BatchOptions: trowel.BatchOptions{Include: []string{"*.cel"}}})
	if warnings := report.Assets[0].Warnings; len(warnings) != 1 || !strings.HasSuffix(warnings[0], "blocks") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestIdentifySaysThatADiscIsCutShort(t *testing.T) {
	dir, image := rawDisc(t, "big", testkit.Noise(0, 200000))
	if info, err := open(t, filepath.Join(dir, "d.cue")).Identify(); err != nil || len(info.Warnings) > 0 {
		t.Fatalf("a whole disc gives %v and %q", err, info.Warnings)
	}
	testkit.Write(t, dir, "d.bin", image[:len(image)/2])
	for _, name := range []string{"d.bin", "d.cue"} {
		_, err := open(t, filepath.Join(dir, name)).Identify()
		testkit.WantError(t, err, trowel.ErrDamaged, "cut short")
	}
}

func TestCHDsOfTheGeneralCodecs(t *testing.T) {
	var sound []byte // which each codec can shrink
	for i := range 120000 {
		sound = append(sound, testkit.Little(uint16(int16(900*math.Sin(float64(i)/30))))...)
	}
	both := slices.Concat(sound, make([]byte, 4096-len(sound)%4096+1), sound)
	dir, _ := rawDisc(t, "a", both)
	iso, sheet := testkit.Write(t, dir, "d.iso", packed(t, "opera", "a", both)), filepath.Join(dir, "d.cue")
	for _, codec := range []string{"zlib", "lzma", "huff", "flac"} {
		for _, how := range [][]string{{"createcd", "-i", sheet}, {"createraw", "-i", iso, "-us", "2048", "-hs", "4096"}} {
			path := filepath.Join(t.TempDir(), "d.chd")
			testkit.Run(t, "chdman", append(how, "-np", "1", "-c", codec, "-o", path)...)
			if got, err := io.ReadAll(open(t, path+"/a").Reader()); !bytes.Equal(got, both) {
				t.Errorf("%s with %s gives other bytes: %v", how[0], codec, err)
			}
		}
	}
}

func TestTheAdviceForAChildCHDWorks(t *testing.T) {
	dir, _ := rawDisc(t, "a", testkit.Noise(0, 200000))
	t.Chdir(dir)
	testkit.Run(t, "chdman", "createcd", "-c", "cdzl", "-i", "d.cue", "-o", "PARENT.chd")
	testkit.Run(t, "chdman", "createcd", "-c", "cdzl", "-i", "d.cue", "-op", "PARENT.chd", "-o", "CHILD.chd")
	_, err := open(t, "CHILD.chd").Children()
	testkit.WantError(t, err, trowel.ErrUnsupported, "`chdman ")
	testkit.Run(t, "chdman", strings.Fields(strings.Split(err.Error(), "`")[1])[1:]...)
	if !bytes.Equal(testkit.Must(io.ReadAll(open(t, "WHOLE.chd/a").Reader())), testkit.Noise(0, 200000)) {
		t.Error("the whole disc has other bytes")
	}
}

const (
	sectorSize  = 2352
	wavHeader   = 44
	oneDataFile = "FILE d.bin BINARY\nTRACK 01 MODE1/2352\nINDEX 01 00:00:00\n"
)

func TestSoundInAPregapComesOut(t *testing.T) {
	dir, _ := rawDisc(t, "a.cel", celOf(dot(1)))
	sound := testkit.Noise(0, 80*sectorSize)
	first, second := sound[:30*sectorSize], sound[30*sectorSize:]
	testkit.Write(t, dir, "all", sound)
	testkit.Write(t, dir, "first", first)
	testkit.Write(t, dir, "second", second)
	testkit.Write(t, dir, "quiet", slices.Concat(make([]byte, len(first)), second))
	const gap, start = "INDEX 00 00:00:00\n", "INDEX 01 00:00:30\n"
	sheet := func(name, lines string) string { return testkit.Write(t, dir, name+".cue", []byte(oneDataFile+lines)) }
	inOne := sheet("one", "FILE all BINARY\nTRACK 02 AUDIO\n"+gap+start)
	testkit.Run(t, "chdman", "createcd", "-c", "cdzl", "-i", inOne, "-o", inOne+".chd")
	for path, want := range map[string][]byte{
		inOne + "/Track 02":     first,
		inOne + ".chd/Track 02": first,
		sheet("own", "FILE first BINARY\nTRACK 02 AUDIO\n"+gap+"FILE second BINARY\nINDEX 01 00:00:00\n") + "/Track 02": first,
		sheet("tail", "FILE all BINARY\nTRACK 02 AUDIO\nINDEX 01 00:00:00\nTRACK 03 AUDIO\nINDEX 00 00:00:30\n"+
			"FILE first BINARY\nINDEX 01 00:00:00\n") + "/Track 03": second,
	} {
		if got := testkit.Must(io.ReadAll(open(t, path+" pregap.wav").Reader())); !bytes.Equal(got[wavHeader:], want) {
			t.Errorf("%s has another pregap, of %d bytes", path, len(got))
		}
	}
	if _, err := open(t, sheet("quiet", "FILE quiet BINARY\nTRACK 02 AUDIO\n"+gap+start)).Open("Track 02 pregap.wav"); err == nil {
		t.Error("a silent pregap is listed")
	}
	d := desk{t, dir, "one.cue"}
	convert(t, inOne, d.at("work"), trowel.ConvertOptions{})
	d.save("work/a.cel.png", dot(255))
	testkit.Must(d.rebuild("p.cue", trowel.WriteOptions{}))
	if d.shows("p.cue/a.cel", dot(255)); !bytes.Equal(d.read("p.cue/Track 02 pregap.wav")[wavHeader:], first) {
		t.Error("a rebuild changes the pregap")
	}
}

func TestASheetFindsItsTracksInAnyFormOfTheirNames(t *testing.T) {
	const soft = "\x83\x5C\x83\x74\x83\x67" // in Shift-JIS, with a backslash
	_, image := rawDisc(t, "a", []byte("a"))
	for _, c := range []struct{ inSheet, inZip, charset string }{
		{"\x83\x51", "\x83\x51", ""}, {`C:\CD\` + soft, soft, "shift-jis"},
		{soft, "ソフト", "shift-jis"}, {"Caf\u00E9", "Cafe\u0301", ""},
	} {
		sheet := fmt.Sprintf("%sFILE \"%s\" BINARY\nTRACK 02 AUDIO\nINDEX 01 00:00:00\n", oneDataFile, c.inSheet)
		zipped := zipOf("g.cue", []byte(sheet), "d.bin", image, c.inZip, make([]byte, sectorSize))
		archive := open(t, testkit.Write(t, t.TempDir(), "a.zip", zipped))
		if c.charset != "" {
			archive = testkit.Must(archive.As("", map[string]string{"charset": c.charset}))
		}
		if track := testkit.Must(archive.Open("g.cue/Track 02.wav")); track.Size() != wavHeader+sectorSize {
			t.Errorf("%q is not found as %q: %v", c.inSheet, c.inZip, track.Err())
		}
	}
}

func TestTextInAnUnknownCharacterSetIsCopiedAndGoesBackInIt(t *testing.T) {
	const hello, yes = "\x82\xB1\x82\xF1 START\r\n", "\x82\xCD\x82\xA2 START\r\n"
	d := newDesk(t, "d.iso", trowel.ConvertOptions{}, "d.iso", packed(t, "opera", "msg", []byte(hello)))
	if d.raw("work/msg.txt") != hello || !strings.Contains(d.raw("work/manifest.json"), "--set charset") {
		t.Fatalf("the copy is %q", d.raw("work/msg.txt"))
	}
	d.write("work/msg.txt", yes)
	testkit.Must(d.rebuild("same.iso", trowel.WriteOptions{}))
	d.write("work/msg.txt", "はい START\n")
	d.refuses("refused.iso", trowel.WriteOptions{}, "--set charset")
	d.rebuildWith("charset", "shift-jis", "named.iso")
	testkit.WantEqual(t, "the texts", []string{string(d.read("same.iso/msg")), string(d.read("named.iso/msg"))}, yes, yes)
}

func TestABriefingIsWindows1252(t *testing.T) {
	mod := packed(t, "ta-hpi", "CAMPS/Briefs-German/a.txt", []byte("Zerst\xF6ren Sie\r\n"))
	d := newDesk(t, "m.ufo", trowel.ConvertOptions{}, "m.ufo", mod)
	const output = "work/CAMPS/Briefs-German/a.txt.txt"
	testkit.WantEqual(t, "the text", []string{d.raw(output)}, "Zerstören Sie\n")
	d.write(output, "Schützen Sie\n")
	testkit.Must(d.rebuild("p.ufo", trowel.WriteOptions{}))
	testkit.WantEqual(t, "the edit", []string{string(d.read("p.ufo/CAMPS/Briefs-German/a.txt"))}, "Sch\xFCtzen Sie\r\n")
}

func TestOnlyFilesThatNobodyKnowsAreUnknown(t *testing.T) {
	noise := testkit.Noise(0, 99)
	body := testkit.Bytes("ILBM", "BODY", 8, "\x01\x00\x01\x00\x81\x00\x81\x00")
	in := testkit.Write(t, t.TempDir(), "a.zip", zipOf("a.lbm", testkit.Bytes("FORM", len(body), body), "none", []byte{},
		"tune", testkit.Bytes("MThd", 6, 0, uint16(96)), "B.MID", testkit.Bytes("MThd", 6, 0, uint16(96)),
		"boot_code", noise, "os_code", noise, "misc_code", noise, "signatures", noise))
	report := convert(t, in, t.TempDir(), trowel.ConvertOptions{})
	var formats []string
	for _, asset := range report.Assets {
		formats = append(formats, asset.Format)
	}
	testkit.WantEqual(t, "the formats", formats, "zip", "iff", "empty", "midi", "midi", "boot-code", "os-code", "misc-code", "unknown")
	testkit.WantEqual(t, "the outputs", outputs(report), "tune.mid", "B.MID")
	testkit.WantEqual(t, "the chunk", []string{open(t, in+"/a.lbm/000.BODY").Format()}, "section")
}

func TestROMTagsAreATableThatGoesOnPastItsFile(t *testing.T) {
	disc := packed(t, "opera", "LaunchMe", testkit.Noise(0, 77), "signatures", testkit.Noise(0, 64))
	const sizeBeforeName = 16
	copy(disc[bytes.Index(disc, []byte("rom_tags"))-sizeBeforeName:], testkit.Bytes(32))
	path := testkit.Write(t, t.TempDir(), "d.iso", disc)
	var tags []struct{ Meaning string }
	if err := json.Unmarshal(export(t, open(t, path+"/rom_tags"), "json")[0], &tags); err != nil {
		t.Fatal(err)
	}
	got := []string{fmt.Sprint(tags), open(t, path+"/signatures").Format()}
	testkit.WantEqual(t, "the tags", got, "[{mastering date} {LaunchMe} {signatures}]", "opera-signatures")
}

func TestTheFilesOfAnM2DiscAreNotPackedAsA3DOVolume(t *testing.T) {
	_, err := pack(t, testkit.Corpus(t, "discs/m2-label.iso"), "opera", filepath.Join(t.TempDir(), "a.iso"))
	testkit.WantError(t, err, trowel.ErrDoesNotFit, "M2")
}

func TestIdentifySaysThatAZipIsCutShort(t *testing.T) {
	whole := zipOf("a", testkit.Noise(0, 5000))
	_, err := open(t, testkit.Write(t, t.TempDir(), "a.zip", whole[:3000])).Identify()
	testkit.WantError(t, err, trowel.ErrDamaged, "cut short")
}

func TestARepeatedSectorFailsItsFile(t *testing.T) {
	data := testkit.Noise(0, 200000)
	dir, image := rawDisc(t, "big", data)
	at := bytes.Index(image, data[10*2048:][:64]) - 16
	copy(image[at:], image[at-2352:at])
	testkit.Write(t, dir, "d.bin", image)
	report := extract(t, filepath.Join(dir, "d.cue"), t.TempDir(), trowel.ExtractOptions{})
	testkit.WantEqual(t, "the failed files", failedPaths(report), "big")
}

func TestAnAudioTrackThatIsCutFailsAndIsStillWritten(t *testing.T) {
	dir, _ := rawDisc(t, "file", testkit.Noise(0, 100))
	sheet := "FILE d.bin BINARY\n TRACK 01 MODE1/2352\n INDEX 01 00:00:00\nFILE a.bin BINARY\n TRACK 02 AUDIO\n INDEX 01 00:00:00\n"
	testkit.Write(t, dir, "a.bin", testkit.Noise(0, 3*2352+1000))
	report := convert(t, testkit.Write(t, dir, "d.cue", []byte(sheet)), filepath.Join(dir, "out"), trowel.ConvertOptions{})
	testkit.WantEqual(t, "the failed files", failedPaths(report), "Track 02.wav")
	if !slices.Contains(outputs(report), "Track 02.wav") {
		t.Errorf("the outputs are %q", outputs(report))
	}
}

func TestPackRefusesAFileFromABadSector(t *testing.T) {
	text := []byte("a line of text\n")
	dir, image := rawDisc(t, "a.txt", text)
	image[bytes.Index(image, text)] ^= 1
	disc := testkit.Write(t, dir, "d.bin", image)
	for _, to := range []string{"opera", "ta-hpi"} {
		_, err := pack(t, disc, to, filepath.Join(t.TempDir(), "new"))
		testkit.WantError(t, err, trowel.ErrDamaged, "a.txt", "fails its checksum")
	}
}

func TestNothingIsMadeOfAFileWithABadSector(t *testing.T) {
	text := []byte("a line of text\n")
	dir, image := rawDisc(t, "a.txt", text)
	image[bytes.Index(image, text)] ^= 1
	testkit.Write(t, dir, "d.bin", image)
	disc, dry := filepath.Join(dir, "d.cue"), trowel.WriteOptions{DryRun: true}

	for _, id := range []string{"ta-hpi", "opera"} {
		_, err := trowel.Pack(t.Context(), open(t, disc), id, "", dry)
		testkit.WantError(t, err, trowel.ErrDamaged, "a.txt")
	}
	_, err := trowel.Encode(t.Context(), []*trowel.Node{open(t, disc+"/a.txt")}, "text", "", dry)
	testkit.WantError(t, err, trowel.ErrDamaged, "fails its checksum")
}

func TestASheetWithTheWrongModeIsReadAndMended(t *testing.T) {
	for _, mode := range []string{"MODE1/2048", "MODE2/2352", "AUDIO"} {
		dir, _ := rawDisc(t, "a.cel", celOf(dot(0)))
		sheet := strings.Replace(string(readFile(filepath.Join(dir, "d.cue"))), "MODE1/2352", mode, 1)
		disc := open(t, testkit.Write(t, dir, "d.cue", []byte(sheet)))
		if warnings := disc.ListingWarnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "the mode "+mode) {
			t.Errorf("%s gives the warnings %q", mode, warnings)
		}
		out := filepath.Join(dir, "new.cue")
		testkit.Must(trowel.Replace(t.Context(), testkit.Must(disc.Open("a.cel")), nodeOf(t, celOf(dot(255))), out, trowel.ReplaceOptions{}))
		if mended := string(readFile(out)); !strings.Contains(mended, "TRACK 01 MODE1/2352") {
			t.Errorf("%s gives the new sheet %q", mode, mended)
		}
	}
}
