package whole_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
	"golang.org/x/image/bmp"
	xdraw "golang.org/x/image/draw"
)

func TestAWorkFolderOfAnEarlierReleaseRebuilds(t *testing.T) {
	// Each zip holds a disc of our sample's files, a work folder with edits, and the disc that its release rebuilt.
	releases := testkit.Must(filepath.Glob("testdata/released/*.zip"))
	if len(releases) == 0 {
		t.Fatal("there is no folder to try")
	}
	for _, release := range releases {
		d := desk{t, t.TempDir(), "game.iso"}
		stored := testkit.Must(zip.OpenReader(release))
		defer stored.Close()
		testkit.Must(0, os.CopyFS(d.dir, stored))
		testkit.Must(d.rebuild("now.iso", trowel.WriteOptions{}))
		converted := func(disc string) map[string]string {
			out := t.TempDir()
			convert(t, d.at(disc), out, editable)
			files := snapshot(out)
			delete(files, "manifest.json")
			return files
		}
		now := converted("now.iso")
		if !maps.Equal(now, converted("patched.iso")) || maps.Equal(now, converted("game.iso")) {
			t.Errorf("%s gives another disc than its release did", release)
		}
	}
}

func TestAnotherSourceNeverReplacesTheFirstOnesOutputs(t *testing.T) {
	for _, second := range []string{"b.iso", "other/a.iso"} {
		d := newDesk(t, "a.iso", editable, "a.iso", smallDisc(t), second, packed(t, "opera", "a.cel", celOf(checks())))
		report, err := trowel.Convert(t.Context(), []*trowel.Node{open(t, d.at(second))}, d.at("work"), editable)
		if err == nil && !slices.ContainsFunc(report.Assets, func(a trowel.Asset) bool { return a.Err != nil }) {
			t.Errorf("%s was converted without an error", second)
		}
		d.shows("work/a.cel.png", dot(255))
		d.save("work/b.cel.png", checks())
		testkit.Must(d.rebuild("new.iso", trowel.WriteOptions{}))
		d.shows("new.iso/b.cel", checks())
	}
}

func TestASecondRunAtOnceIsRefused(t *testing.T) {
	d := newDesk(t, "a.iso", editable, "a.iso", smallDisc(t))
	source := []*trowel.Node{open(t, d.at("a.iso"))}
	var second error
	options := trowel.ConvertOptions{BatchOptions: trowel.BatchOptions{Each: func(trowel.Asset) {
		_, second = trowel.Convert(t.Context(), source, d.at("work"), editable)
	}}}
	testkit.Must(trowel.Convert(t.Context(), source, d.at("work"), options))
	if second == nil || !strings.Contains(second.Error(), "another run") {
		t.Errorf("the second run gave %v", second)
	}
}

func TestConvertingAgainKeepsAnEditFitToRebuild(t *testing.T) {
	for target, edited := range map[string]string{"png": "work/coin.anim/0015.png", "sheet": "work/coin.anim.sheet.png"} {
		options := trowel.ConvertOptions{To: []string{target}}
		d := newDesk(t, "game", options, "game/coin.anim", sampleFile(t, "Art/coin.anim"))
		img := d.picture(edited)
		img.SetNRGBA(30, 30, color.NRGBA{})
		d.save(edited, img)
		testkit.Must(d.rebuild("before", trowel.WriteOptions{}))
		convert(t, d.at("game"), d.at("work"), options)
		testkit.Must(d.rebuild("after", trowel.WriteOptions{}))
		if after := d.raw("after/coin.anim"); after != d.raw("before/coin.anim") || after == d.raw("game/coin.anim") {
			t.Errorf("the edit of %s was lost", edited)
		}
	}
}

func TestAnEditIsFoundUnderAnotherEndingCaseOrUnicodeForm(t *testing.T) {
	const composed, decomposed = "caf\u00e9", "cafe\u0301"
	var bitmap bytes.Buffer
	bmp.Encode(&bitmap, checks())
	names := []string{composed + "/a.cel.bmp", composed + "/a.cel.png.bmp", composed + "/A.CEL.BMP", decomposed + "/a.cel.png"}
	for _, name := range names {
		d := newDesk(t, "game", editable, "game/"+composed+"/a.cel", celOf(dot(0)))
		testkit.Must(0, os.RemoveAll(d.at("work/"+composed)))
		d.write("work/"+name, bitmap.String())
		testkit.Must(d.rebuild("new", trowel.WriteOptions{}))
		d.shows("new/"+composed+"/a.cel", checks())
	}
}

func TestAStrayFileIsAnErrorAndClutterIsNot(t *testing.T) {
	d := newDesk(t, "game.iso", editable, "game.iso", smallDisc(t))
	clutter := []string{"a.cel.png.bak", "a.cel.png~", "a.cel.xcf", ".git/x.png", "._a.cel.png", "Thumbs.db", "notes.txt", "TODO.md"}
	for _, name := range clutter {
		d.write("work/"+name, "anything at all")
	}
	testkit.Must(d.rebuild("same.iso", trowel.WriteOptions{}))
	var causes []string
	for i := range 30 {
		d.save(fmt.Sprintf("work/a.cel copy %d.png", i), checks())
		causes = append(causes, fmt.Sprintf(`--exclude "a.cel copy %d.png"`, i))
	}
	written, _ := d.rebuild("new.iso", trowel.WriteOptions{})
	for _, cause := range causes {
		if !slices.ContainsFunc(written.Changes, func(c trowel.Change) bool { return strings.Contains(c.Err.Error(), cause) }) {
			t.Errorf("no refusal says %s", cause)
		}
	}
	withoutCopies := trowel.FolderOptions{Exclude: []string{"* copy *"}}
	testkit.Must(trowel.EditsIn(t.Context(), open(t, d.at("game.iso")), open(t, d.at("work")), withoutCopies))
}

func TestAnAnimationLosesFramesOnlyWhenAsked(t *testing.T) {
	coin := sampleFile(t, "Art/coin.anim")
	d := newDesk(t, "game", trowel.ConvertOptions{}, "game/coin.anim", coin)
	d.save("work/coin.anim.apng", d.picture("game/coin.anim")) // as an editor that knows only PNG saves it
	d.refuses("new", trowel.WriteOptions{}, "coin.anim", "frames=drop")
	d.rebuildWith("frames", "drop", "new")
	d.wantFrames("new/coin.anim", 1)

	d = newDesk(t, "game", editable, "game/coin.anim", coin)
	testkit.Must(0, os.Remove(d.at("work/coin.anim/0003.png")))
	d.refuses("new", trowel.WriteOptions{}, "frame 3", "frames=drop", "frames=keep")
	d.rebuildWith("frames", "drop", "fewer")
	d.wantFrames("fewer/coin.anim", 15)
	d.rebuildWith("frames", "keep", "all")
	d.wantFrames("all/coin.anim", 16)
}

func TestASheetMustFitItsIndex(t *testing.T) {
	d := newDesk(t, "game", trowel.ConvertOptions{To: []string{"sheet"}}, "game/coin.anim", sampleFile(t, "Art/coin.anim"))
	index := d.raw("work/coin.anim.sheet.json")
	d.write("work/coin.anim.sheet.json", strings.Replace(index, `"milliseconds"`, `"millisecond"`, 1))
	d.refuses("new", trowel.WriteOptions{}, `"millisecond"`)
	d.write("work/coin.anim.sheet.json", index)

	sheet := d.picture("work/coin.anim.sheet.png")
	doubled := image.NewNRGBA(image.Rectangle{Max: sheet.Rect.Max.Mul(2)})
	xdraw.NearestNeighbor.Scale(doubled, doubled.Rect, sheet, sheet.Rect, xdraw.Src, nil)
	d.save("work/coin.anim.sheet.png", doubled)
	d.refuses("new", trowel.WriteOptions{}, "its old size")
}

func TestAGammaThatIsNotThatOfSRGBIsRefused(t *testing.T) {
	d := newDesk(t, "game", editable, "game/a.cel", celOf(dot(0)))
	saveWithGamma := func(gamma int) {
		d.save("work/a.cel.png", checks())
		const afterHeader = 33
		file, chunk := d.raw("work/a.cel.png"), testkit.Bytes("gAMA", gamma)
		d.write("work/a.cel.png", file[:afterHeader]+string(testkit.Bytes(4, chunk, int(crc32.ChecksumIEEE(chunk))))+file[afterHeader:])
	}
	saveWithGamma(45455)
	testkit.Must(d.rebuild("usual", trowel.WriteOptions{}))
	saveWithGamma(100000)
	d.refuses("new", trowel.WriteOptions{}, "a.cel.png", "gamma", "profile=ignore")
	d.rebuildWith("profile", "ignore", "new")
	d.shows("new/a.cel", checks())
}

func TestALinkedFolderIsLeftOutOnlyWhenAsked(t *testing.T) {
	d := newDesk(t, "game", editable, "game/a.cel", celOf(dot(0)), "music/song", []byte("a song"))
	testkit.Must(0, os.Symlink("../music", d.at("game/music")))
	d.refuses("new", trowel.WriteOptions{}, "music", "links=skip")
	_, err := pack(t, d.at("game"), "opera", d.at("new.iso"))
	if err == nil || !strings.Contains(err.Error(), "links=skip") {
		t.Errorf("pack gave %v", err)
	}
	d.rebuildWith("links", "skip", "new")
	d.shows("new/a.cel", dot(0))
}

func TestASCIIGainsOtherCharactersOnlyInANamedSet(t *testing.T) {
	d := newDesk(t, "game", editable, "game/brief.txt", []byte("Mission complete.\n"))
	d.write("work/brief.txt", "Mission réussie.\n")
	d.refuses("new", trowel.WriteOptions{}, "brief.txt", "charset")
	d.rebuildWith("charset", "windows-1252", "new")
	if got := d.raw("new/brief.txt"); got != "Mission r\xE9ussie.\n" {
		t.Errorf("the text is %q", got)
	}
}

func TestBytesOfAnotherFormatGoInOnlyAsRaw(t *testing.T) {
	odd := testkit.Bytes("qoif", 1, 1, "\x03\x00")
	d := newDesk(t, "game.iso", editable, "game.iso", smallDisc(t), "other.cel", celOf(checks()), "odd", odd)
	replace := func(with string, raw bool) error {
		options := trowel.ReplaceOptions{Raw: raw, WriteOptions: trowel.WriteOptions{Force: true}}
		_, err := trowel.Replace(t.Context(), open(t, d.at("game.iso/a.cel")), open(t, d.at(with)), d.at("new.iso"), options)
		return err
	}
	testkit.WantError(t, replace("odd", false), trowel.ErrUnsupported, "--raw")
	for with, raw := range map[string]bool{"other.cel": false, "odd": true} {
		if err := replace(with, raw); err != nil || string(d.read("new.iso/a.cel")) != d.raw(with) {
			t.Errorf("%s did not go in as it is: %v", with, err)
		}
	}
}

func TestExtractThenPackGivesADiscItsOwnNames(t *testing.T) {
	d := desk{t, t.TempDir(), "game.iso"}
	d.write("game.iso", string(packed(t, "opera", "what?", []byte("1"), "con", []byte("2"), "a:b/100%", []byte("3"))))
	extract(t, d.at("game.iso"), d.at("dir"), trowel.ExtractOptions{})
	testkit.Must(pack(t, d.at("dir"), "opera", d.at("new.iso")))
	wrong := plainOf(t, open(t, d.at("game.iso"))).differences(plainOf(t, open(t, d.at("new.iso"))))
	if wrong != nil || d.raw("dir/what%3F") != "1" {
		t.Errorf("the discs differ in %q", wrong)
	}
}

func TestSubcodeIsDroppedOnlyWhenAsked(t *testing.T) {
	d := desk{t, t.TempDir(), "game.chd"}
	d.write("in.iso", string(smallDisc(t)))
	testkit.Must(pack(t, d.at("in.iso"), "cue", d.at("raw.cue")))
	var frames []byte
	for sector := range slices.Chunk([]byte(d.raw("raw.bin")), 2352) {
		frames = slices.Concat(frames, sector, bytes.Repeat([]byte{1}, 96))
	}
	d.write("game.bin", string(frames))
	count := len(frames) / 2448
	d.write("game.toc", fmt.Sprintf("CD_ROM\n\nTRACK MODE1_RAW RW_RAW\nDATAFILE \"game.bin\" 00:%02d:%02d\n", count/75, count%75))
	testkit.Run(t, "chdman", "createcd", "-i", d.at("game.toc"), "-o", d.at("game.chd"), "-c", "none")
	convert(t, d.at("game.chd"), d.at("work"), editable)
	d.refuses("new.cue", trowel.WriteOptions{}, "subcode=drop")
	d.rebuildWith("subcode", "drop", "new.cue")
	d.shows("new.cue/a.cel", dot(255))
}

func TestOneUnwritableSubfolderCostsOnlyItself(t *testing.T) {
	d := desk{t, t.TempDir(), "game"}
	d.write("game/a/1.cel", string(celOf(dot(0))))
	d.write("game/b/2.cel", string(celOf(dot(255))))
	d.write("work/a", "a file in the folder's way")
	report := convert(t, d.at("game"), d.at("work"), editable)
	failed := slices.DeleteFunc(report.Assets, func(a trowel.Asset) bool { return a.Err == nil })
	if len(failed) != 1 || failed[0].Path != "game/a/1.cel" {
		t.Errorf("these failed: %+v", failed)
	}
	d.shows("work/b/2.cel.png", dot(255))
}

func TestRiptideKeepsTheMenusColoursAndRefusesASpriteThatAbortsTheGame(t *testing.T) {
	options := editable
	options.Include = []string{"COIN.L", "P_TITLE.PCX"}
	d := newDesk(t, "RIPTIDE.DAT", options, "RIPTIDE.DAT", testkit.CorpusFile(t, "riptide/RIPTIDE.DAT"))
	title := image.NewNRGBA(image.Rect(0, 0, 320, 200))
	for i := range 320 * 200 {
		title.SetNRGBA(i%320, i/320, color.NRGBA{R: byte(i / 320 / 8 * 8), G: 4, B: 200, A: 255})
	}
	d.save("work/P_TITLE.PCX.png", title)
	testkit.Must(d.rebuild("new.dat", trowel.WriteOptions{}))
	menu := func(pcx []byte) []byte { return pcx[len(pcx)-768:][:300] }
	if !bytes.Equal(menu(d.read("new.dat/P_TITLE.PCX")), menu(d.read("RIPTIDE.DAT/P_TITLE.PCX"))) {
		t.Error("the menu's colours have changed")
	}

	for _, frame := range testkit.Must(filepath.Glob(d.at("work/COIN.L/*.png"))) {
		d.save("work/COIN.L/"+filepath.Base(frame), image.NewNRGBA(image.Rect(0, 0, 100, 100)))
	}
	d.refuses("large.dat", trowel.WriteOptions{}, "COIN.L", "spare-memory")
}

func TestAMislaidTextIsNoNote(t *testing.T) {
	for _, name := range []string{"brief.txt", "texts/brief_fr.txt", "texts_fr/brief.txt", "texts/new.fbi.txt"} {
		d := newDesk(t, "game", editable, "game/texts/brief.txt", []byte("Mission complete.\n"))
		d.write("work/"+name, "Mission accomplie.\n")
		d.refuses("new", trowel.WriteOptions{}, name, "belongs to no asset")
	}
}

func TestAnOutputIsWhatItsNameSaysAndReplacesNoWork(t *testing.T) {
	d := newDesk(t, "game.zip", editable, "game.zip", zipOf("game.iso", smallDisc(t), "a.cel", celOf(dot(0))))
	d.save("work/a.cel.png", checks())
	d.refuses("new.iso", trowel.WriteOptions{}, "named like a disc")

	d = newDesk(t, "game.iso", editable, "game.iso", smallDisc(t))
	d.refuses("work/b.cel.png", trowel.WriteOptions{Force: true}, "is an input")
}

func TestConvertingAgainKeepsADeletionAndFollowsARenamedSource(t *testing.T) {
	disc := packed(t, "opera", "coin.anim", sampleFile(t, "Art/coin.anim"), "a.cel", celOf(dot(0)))
	d := newDesk(t, "game.iso", editable, "game.iso", disc, "renamed.iso", disc)
	testkit.Must(0, os.Remove(d.at("work/coin.anim/0015.png")))
	convert(t, d.at("game.iso"), d.at("work"), editable)
	d.rebuildWith("frames", "drop", "fewer.iso")
	d.wantFrames("fewer.iso/coin.anim", 15)

	d.save("work/a.cel.png", checks())
	d.source = "renamed.iso"
	convert(t, d.at(d.source), d.at("work"), editable)
	d.rebuildWith("frames", "drop", "new.iso")
	d.shows("new.iso/a.cel", checks())
}

func TestAnEditReachesTheSameFilesAfterConvertingAgain(t *testing.T) {
	for _, shared := range []bool{false, true} {
		options := trowel.ConvertOptions{Editable: true, BatchOptions: trowel.BatchOptions{Dedupe: shared}}
		d := newDesk(t, "game", options, "game/a.cel", celOf(dot(0)), "game/b.cel", celOf(dot(0)))
		d.save("work/a.cel.png", checks())
		options.Dedupe = !shared
		convert(t, d.at("game"), d.at("work"), options)
		testkit.Must(d.rebuild("new", trowel.WriteOptions{}))
		d.shows("new/a.cel", checks())
		if changed := d.raw("new/b.cel") != d.raw("game/b.cel"); changed != shared {
			t.Errorf("the edit was shared: %v, and reached the copy: %v", shared, changed)
		}
	}
}

func TestAWAVTakesASoundOfAnotherFormat(t *testing.T) {
	tone := testkit.Tone(500, 2, 440.0/44100)
	sounds := testkit.SavedSounds(t, 44100, 2, tone, "tone.flac")
	d := newDesk(t, "game", editable, "game/a.wav", testkit.SavedSounds(t, 44100, 2, tone[:100], "tone.wav")["tone.wav"])
	d.write("work/a.flac", string(sounds["tone.flac"]))
	testkit.Must(d.rebuild("new", trowel.WriteOptions{}))
	samples := testkit.Must(binary.Append(nil, binary.LittleEndian, tone))
	if got := d.read("new/a.wav"); !bytes.HasPrefix(got, []byte("RIFF")) || !bytes.HasSuffix(got, samples) {
		t.Errorf("the file has %d bytes, and is no WAV of the tone", len(got))
	}
}
