package verify_test

import (
	"archive/zip"
	"bytes"
	"crypto/md5"
	"crypto/sha1"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/internal/testkit/signer"
)

func game() files {
	return files{"A": bytes.Repeat([]byte("first file"), 4000), "LaunchMe": bytes.Repeat([]byte("program!"), 20000)}
}

func TestEachFaultOfADiscIsFoundInItsFile(t *testing.T) {
	signed := files(signer.SystemFiles()).with("LaunchMe", game()["LaunchMe"]).disc()
	signer.Sign(signed, true)
	plain := game().disc()
	sectors := raw(plain)
	at := bytes.Index(sectors, []byte("program!")) - 16
	inner := files{"text": []byte("packed words")}.zip(zip.Store)
	for name, c := range map[string]struct {
		image []byte
		want  []string
	}{
		"plain":     {plain, nil},
		"signed":    {signed, nil},
		"raw":       {raw(signed), nil},
		"digest":    {flipped(signed, "program!", 80000), []string{"boot LaunchMe: blocks"}},
		"signature": {flipped(signed, "ososos", 0), []string{"boot System/Kernel/os_code: the signature of the operating system"}},
		"checksum":  {flipped(sectors, "program!", 5), []string{"sectors LaunchMe: the checksum fails in sector"}},
		"parity":    {flipped(sectors, "program!", 2300), []string{"sectors LaunchMe: the parity is wrong"}},
		"repeat":    {slices.Concat(sectors[:at+cdsector.RawSize], sectors[at:]), []string{"sectors LaunchMe: the address jumps"}},
		"cut":       {plain[:len(plain)-50*2048], []string{"length : the image is cut short", "members LaunchMe: damaged"}},
		"remainder": {append(slices.Clone(sectors), 1, 2, 3), []string{"ends 3 bytes into a sector"}},
		"inner zip": {files{"in/a.zip": flipped(inner, "packed", 0)}.disc(), []string{"members in/a.zip/text: damaged"}},
	} {
		t.Run(name, func(t *testing.T) {
			verdict := map[bool]string{true: "good", false: "wrong"}[c.want == nil]
			got := verify(t, files{"game.iso": c.image}.open(t, "game.iso"), nil)[0]
			if name == "signature" { // whose piece may have a digest too
				ofDigests := func(f trowel.Finding) bool { return strings.Contains(f.Text, "disc's digests") }
				got.Findings = slices.DeleteFunc(got.Findings, ofDigests)
			}
			wantFindings(t, got, verdict, c.want...)
		})
	}
}

func TestSpareCopiesAreCompared(t *testing.T) {
	disc := testkit.CorpusFile(t, "discs/avatars.iso")
	root := files{"a.iso": disc}.open(t, "a.iso")
	wantFindings(t, verify(t, root, nil)[0], "good")
	for _, child := range testkit.Must(root.Children()) {
		if child.IsFolder() { // its record stands in every copy of the root
			spoilt := slices.Clone(disc)
			spoilt[bytes.LastIndex(disc, []byte(child.Name()+"\x00\x00"))] ^= 1
			wantFindings(t, verify(t, files{"a.iso": spoilt}.open(t, "a.iso"), nil)[0], "wrong", "the copies of the root directory")
			return
		}
	}
	t.Fatal("the disc has no folder")
}

func TestTheHashesOfACHDAreChecked(t *testing.T) {
	chd := testkit.CorpusFile(t, "discs/mixed.chd")
	check := func(data []byte) trowel.Verification { return verify(t, files{"a.chd": data}.open(t, "a.chd"), nil)[0] }
	wantFindings(t, check(chd), "good")
	wantFindings(t, check(flipped(chd, "MComprHD", 64)), "wrong", "the SHA-1 of the CHD's data")
	wantFindings(t, check(flipped(chd, "POSTGAP:0", 8)), "wrong", "list of tracks does not match")
	if v := check(flipped(chd, "MComprHD", len(chd)/2)); v.Verdict != "wrong" || !has(v, "wrong", "cannot be read") {
		t.Errorf("a damaged hunk gives %+v", v)
	}
}

func TestAFolderGivesAReportForEachDiscAndArchive(t *testing.T) {
	sheet := []byte("FILE \"g.bin\" BINARY\n TRACK 01 MODE1/2352\n  INDEX 01 00:00:00\n")
	sectors := raw(game().disc())
	folder := files{
		"a/g.cue": sheet, "a/g.bin": sectors, "a/notes.txt": []byte("notes"),
		"bad.zip": files{"g.cue": sheet, "g.bin": flipped(sectors, "program!", 0)}.zip(zip.Deflate),
		"cut.chd": {}, "lone.cue": sheet, "noise.iso": bytes.Repeat([]byte{1, 2, 3}, 5000),
	}
	verified := testkit.Must(trowel.Verify(t.Context(), folder.open(t, "."), trowel.VerifyOptions{}))
	got := []string{fmt.Sprint(verified.PassedOver)}
	for _, v := range verified.Verifications {
		got = append(got, v.Path+" "+v.Verdict)
	}
	testkit.WantEqual(t, "the reports", got,
		"1", "a/g.cue good", "bad.zip good", "bad.zip/g.cue wrong", "cut.chd wrong", "lone.cue wrong", "noise.iso unchecked")
}

func TestATrackIsReportedUnderItsSheetsPathAsGiven(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, dir, "discs/g.cue", []byte("FILE \"g.bin\" BINARY\n TRACK 01 MODE1/2048\n  INDEX 01 00:00:00\n"))
	testkit.Write(t, dir, "discs/g.bin", game().disc())
	t.Chdir(dir)
	tree := testkit.Must(trowel.NewTree(trowel.Options{}))
	defer tree.Close()
	if v := verify(t, testkit.Must(tree.Open("discs/g.bin")), nil)[0]; v.Path != "discs/g.cue" || v.Verdict != "good" {
		t.Errorf("%s is %s", v.Path, v.Verdict)
	}
}

func listOf(t *testing.T, roms ...string) *trowel.DiscList {
	text := "<?xml version=\"1.0\"?>\n<!DOCTYPE datafile>\n<datafile><game name=\"Mixed &amp; More\">" +
		`<rom name="x.cue" size="9" crc="00000001"/>` + strings.Join(roms, "") + "</game></datafile>"
	return testkit.Must(trowel.ReadDiscList(files{"lists.zip": files{"a.dat": []byte(text)}.zip(zip.Deflate)}.open(t, "lists.zip")))
}

func rom(data []byte) string {
	return fmt.Sprintf(`<rom name="t.bin" size="%d" sha1="%X"/>`, len(data), sha1.Sum(data))
}

func TestTracksInTheWrongOrderAreNoKnownDump(t *testing.T) {
	tracks := [][]byte{raw(game().disc()), bytes.Repeat([]byte("one"), 784*300), bytes.Repeat([]byte("two"), 784*300)}
	var roms []string
	for i, track := range slices.Backward(tracks) {
		roms = append(roms, strings.Replace(rom(track), "t.bin", fmt.Sprintf("Game (Track %02d).bin", i+1), 1))
	}
	sheet := func(second, third string) []byte {
		return fmt.Appendf(nil, "FILE 1.bin BINARY\nTRACK 01 MODE1/2352\nINDEX 01 00:00:00\n"+
			"FILE %s BINARY\nTRACK 02 AUDIO\nINDEX 01 00:00:00\nFILE %s BINARY\nTRACK 03 AUDIO\nINDEX 01 00:00:00\n", second, third)
	}
	forms := files{"1.bin": tracks[0], "2.bin": tracks[1], "3.bin": tracks[2],
		"right.cue": sheet("2.bin", "3.bin"), "swapped.cue": sheet("3.bin", "2.bin")}
	wantFindings(t, verify(t, forms.open(t, "right.cue"), listOf(t, roms...))[0], "good")
	wantFindings(t, verify(t, forms.open(t, "swapped.cue"), listOf(t, roms...))[0], "wrong", "other hashes for track 2, track 3")
}

// TestAListNamesADiscInEveryForm has chdman pack the tracks, whose hashes as files are the list's.
func TestAListNamesADiscInEveryForm(t *testing.T) {
	dir, image := t.TempDir(), game().disc()
	data, music := raw(image), append(make([]byte, 150*cdsector.RawSize), bytes.Repeat([]byte("mus"), 784*301)...)
	blocks := len(data) / cdsector.RawSize
	stamp := func(n int) string { return fmt.Sprintf("%02d:%02d:%02d", n/4500, n/75%60, n%75) }
	const first = " BINARY\nTRACK 01 MODE1/2352\nINDEX 01 00:00:00\n"
	forms := files{
		"1.bin": data, "2.bin": music, "all.bin": slices.Concat(data, music),
		"split.cue": []byte("FILE \"1.bin\"" + first + "FILE \"2.bin\" BINARY\nTRACK 02 AUDIO\nINDEX 00 00:00:00\nINDEX 01 00:02:00\n"),
		"merged.cue": []byte("FILE \"all.bin\"" + first +
			"TRACK 02 AUDIO\nINDEX 00 " + stamp(blocks) + "\nINDEX 01 " + stamp(blocks+150) + "\n"),
	}
	for name, content := range forms {
		testkit.Write(t, dir, name, content)
	}
	testkit.Run(t, "chdman", "createcd", "-c", "cdzl", "-i", dir+"/split.cue", "-o", dir+"/a.chd")
	forms["a.chd"] = testkit.Must(os.ReadFile(dir + "/a.chd"))
	for _, name := range []string{"split.cue", "merged.cue", "a.chd"} {
		under := func(roms ...string) trowel.Verification { return verify(t, forms.open(t, name), listOf(t, roms...))[0] }
		if v := under(rom(data), rom(music)); v.Name != "Mixed & More" || v.Verdict != "good" {
			t.Errorf("%s: %+v", name, v)
		}
		wantFindings(t, under(rom(data), rom(flipped(music, "mus", 0))), "wrong", "other hashes for track 2")
		wantFindings(t, under(rom(data), rom(music), rom(image)), "wrong", "has 3 tracks and not 2")
		wantFindings(t, under(rom([]byte("another"))), "unchecked")
	}
	for _, entry := range []string{
		fmt.Sprintf(`<rom size="%d" md5="%x"/>`, len(image), md5.Sum(image)),
		fmt.Sprintf(`<rom size="%d" crc="%x"/>`, len(data), crc32.ChecksumIEEE(data)),
	} {
		if v := verify(t, files{"g.bin": data}.open(t, "g.bin"), listOf(t, entry))[0]; v.Name == "" {
			t.Errorf("%s does not name the image: %+v", entry, v)
		}
	}
}

func TestADamagedMemberIsNamed(t *testing.T) {
	dir, content := t.TempDir(), files{"fine": []byte("fine"), "hit": bytes.Repeat([]byte("some words"), 100)}
	testkit.Must(trowel.Pack(t.Context(), content.open(t, "."), "ta-hpi", dir+"/a.hpi", trowel.WriteOptions{}))
	testkit.Run(t, "7z", "a", "-mx0", dir+"/a.7z", testkit.Write(t, dir, "hit", content["hit"]))
	hpi, sevenZip := testkit.Must(os.ReadFile(dir+"/a.hpi")), testkit.Must(os.ReadFile(dir+"/a.7z"))
	check := func(data []byte) trowel.Verification { return verify(t, files{"a": data}.open(t, "a"), nil)[0] }
	wantFindings(t, check(hpi), "good")
	wantFindings(t, check(flipped(hpi, "Copyright", -5)), "wrong", "members hit: damaged")
	wantFindings(t, check(sevenZip), "good")
	wantFindings(t, check(flipped(sevenZip, "some words", 500)), "wrong", "members hit: damaged: its CRC")
	if v := check(hpi[:len(hpi)-1]); !has(v, "warning", "copyright line") {
		t.Errorf("an archive without its trailer gives %+v", v)
	}
}

// FuzzVerify takes changes to a disc, as a whole disc is too large to fuzz and is mostly padding. A change is four bytes:
// a sector, an offset near its start, where labels, records and tags lie, and a value.
func FuzzVerify(f *testing.F) {
	small := files{"a/b": []byte("text"), "LaunchMe": []byte("program")}.disc()
	signed := files(signer.SystemFiles()).with("LaunchMe", []byte("program")).disc()
	signer.Sign(signed, true)
	discs := []struct {
		image      []byte
		sectorSize int
	}{{small, cdsector.DataSize}, {raw(small), cdsector.RawSize}, {signed, cdsector.DataSize}}
	for n := range discs {
		f.Add(uint8(n), uint16(0), []byte{})
		f.Add(uint8(n), uint16(3000), []byte{0, 0, 99, 1, 1, 0, 40, 2, 2, 0, 20, 3})
	}
	f.Fuzz(func(t *testing.T, n uint8, cut uint16, changes []byte) {
		disc := discs[int(n)%len(discs)]
		data := slices.Clone(disc.image)
		for change := range slices.Chunk(changes[:len(changes)&^3], 4) {
			at := int(change[0])*disc.sectorSize + int(binary.BigEndian.Uint16(change[1:]))%512
			data[at%len(data)] = change[3]
		}
		data = data[:len(data)-int(cut)%len(data)]
		for _, v := range verify(t, files{"a.iso": data}.open(t, "a.iso"), nil) {
			if has(v, "unchecked", "internal error") {
				t.Errorf("%+v", v)
			}
		}
	})
}

func TestCopiesThatAreCutOffAreNotSaidToDiffer(t *testing.T) {
	disc := testkit.CorpusFile(t, "discs/avatars.iso")
	for end := 4096; end < len(disc); end += len(disc)/40/2048*2048 + 2048 {
		if v := verify(t, files{"a.iso": disc[:end]}.open(t, "a.iso"), nil)[0]; has(v, "wrong", "differ") || !has(v, "wrong", "cut short") ||
			has(v, "warning", "cut short") {
			t.Fatalf("%d bytes give %+v", end, v)
		}
	}
}

func TestADumpThatCannotBeOpenedIsNotPassedOver(t *testing.T) {
	folder := files{
		"dead.bin": make([]byte, 300*2352), "level.bin": make([]byte, 4*2048), "game.rar": []byte("Rar!\x1A\x07\x00"),
		"game.zip": files{"game.nrg": make([]byte, 100)}.zip(zip.Store),
	}
	verified := testkit.Must(trowel.Verify(t.Context(), folder.open(t, "."), trowel.VerifyOptions{}))
	got := []string{fmt.Sprint(verified.PassedOver)}
	for _, v := range verified.Verifications {
		got = append(got, v.Path+" "+v.Verdict)
	}
	testkit.WantEqual(t, "the reports", got, "1", "dead.bin unchecked", "game.rar unchecked", "game.zip good", "game.zip/game.nrg unchecked")
}
