package whole_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func TestAnEditThreeContainersDeepChangesNothingElse(t *testing.T) {
	bundle := packed(t, "rsrc", "1.CEL", celOf(dot(255)), "2.CEL", celOf(dot(0)))
	archive := packed(t, "ta-hpi", "before.txt", []byte("before"), "art/bundle", bundle, "zafter.txt", []byte("after"))
	d := newDesk(t, "game.iso", editable, "game.iso", packed(t, "opera", "Data/mod.hpi", archive, "last.cel", celOf(dot(0))))
	const asset = "Data/mod.hpi/art/bundle/1.CEL"
	d.save("work/"+asset+".png", checks())
	written := testkit.Must(d.rebuild("new.iso", trowel.WriteOptions{}))
	if len(written.Changes) != 4 || written.Changes[3].Format != "opera" {
		t.Errorf("the changes are %+v", written.Changes)
	}
	d.shows("new.iso/"+asset, checks())
	leaves := func(disc string) map[string]string {
		dir := t.TempDir()
		extract(t, d.at(disc), dir, trowel.ExtractOptions{Recursive: true})
		all := snapshot(dir)
		delete(all, asset)
		delete(all, "Disc label")
		return all
	}
	if want := leaves("game.iso"); len(want) != 4 || !maps.Equal(leaves("new.iso"), want) {
		t.Errorf("the other %d files differ", len(want))
	}
}

func TestOutputsThatWereOnlySavedAgainAreNoEdits(t *testing.T) {
	d := newDesk(t, "demo.iso", editable, "demo.iso", demo())
	before := snapshot(d.at("work"))
	for name := range before {
		name = "work/" + name
		switch data := d.read(name); filepath.Ext(name) {
		case ".png":
			d.save(name, d.picture(name))
		case ".bos", ".txt", ".json":
			testkit.Write(t, d.dir, name, append([]byte("\uFEFF"), bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))...))
		case ".wav": // as 24 bits, and without its loops
			testkit.Write(t, d.dir, name, testkit.Run(t, "ffmpeg", "-nostdin", "-i", d.at(name), "-c:a", "pcm_s24le", "-f", "wav", "-"))
		}
	}
	for name, sum := range snapshot(d.at("work")) {
		if before[name] == sum {
			t.Errorf("the test leaves %s as it is", name)
		}
	}
	written := testkit.Must(d.rebuild("new.iso", trowel.WriteOptions{}))
	if !bytes.Equal(d.read("new.iso"), demo()) || len(written.Changes) != 1 ||
		len(written.Warnings) != 1 || !strings.Contains(written.Warnings[0], "nothing in") {
		t.Errorf("the disc differs, or the report is %+v", written)
	}
}

func TestAnEditToASharedOutputGoesToEveryCopy(t *testing.T) {
	bundle := packed(t, "rsrc", "1.CEL", celOf(dot(255)))
	options := trowel.ConvertOptions{Editable: true, BatchOptions: trowel.BatchOptions{Dedupe: true, ByType: true}}
	d := newDesk(t, "game", options, "game/a.cel", celOf(dot(255)), "game/b", bundle, "game/c", bundle, "game/d.cel", celOf(dot(0)))
	d.save("work/images/a.cel.png", checks())
	testkit.Must(d.rebuild("new", trowel.WriteOptions{}))
	for _, name := range []string{"a.cel", "b/1.CEL", "c/1.CEL"} {
		d.shows("new/"+name, checks())
	}
	d.shows("new/d.cel", dot(0))
}

func TestZipsComeOutUnzipped(t *testing.T) {
	disc, sheet := smallDisc(t), []byte("FILE \"disc.iso\" BINARY\nTRACK 01 MODE1/2048\nINDEX 01 00:00:00\n")
	d := newDesk(t, "game.zip", editable, "game.zip", zipOf("cd/disc.cue", sheet, "cd/disc.iso", disc, "notes.txt", []byte("notes")))
	d.save("work/cd/disc.cue/a.cel.png", checks())
	for out, want := range map[string]string{"folder": "folder/cd/disc.cue", "one.cue": "one.cue", "two.iso": "two.iso"} {
		testkit.Must(d.rebuild(out, trowel.WriteOptions{}))
		d.shows(want+"/a.cel", checks())
	}
	got := snapshot(d.at("folder"))
	if len(got) != 3 || got["notes.txt"] != testkit.Sum([]byte("notes")) || got["cd/disc.cue"] != testkit.Sum(sheet) {
		t.Errorf("the folder holds %v", got)
	}
	d.refuses("new.zip", trowel.WriteOptions{}, "unzipped")

	testkit.Run(t, "7z", "a", d.at("game.7z"), testkit.Write(t, d.dir, "disc.iso", disc))
	d = newDesk(t, "game.7z", editable, "game.7z", d.read("game.7z"))
	d.save("work/disc.iso/a.cel.png", checks())
	testkit.Must(d.rebuild("new.iso", trowel.WriteOptions{}))
	d.shows("new.iso/a.cel", checks())
}

func TestTracksFollowADataTrackThatGrows(t *testing.T) {
	dir := t.TempDir()
	testkit.Must(pack(t, testkit.Write(t, dir, "in.iso", smallDisc(t)), "cue", filepath.Join(dir, "data.cue")))
	data := readFile(filepath.Join(dir, "data.bin"))
	audio := func(fill string, sectors int) string { return strings.Repeat(fill, sectors*588) }
	const sheet = "REM kept\nFILE \"all.bin\" BINARY\nTRACK 01 MODE1/2352\nINDEX 01 00:00:00\n" +
		"TRACK 02 AUDIO\nINDEX 00 00:00:16\nINDEX 01 00:00:18\n" +
		"TRACK 03 AUDIO\nPREGAP 00:02:00\nINDEX 01 00:00:22\n"
	image := testkit.Bytes(data, audio("gap.", 2), audio("two.", 4), audio("3rd.", 3))
	testkit.Write(t, dir, "all.bin", image)
	cue := testkit.Write(t, dir, "game.cue", []byte(sheet))
	testkit.Run(t, "chdman", "createcd", "-c", "none", "-i", cue, "-o", filepath.Join(dir, "game.chd"))
	for _, source := range []string{"game.cue", "game.chd"} {
		d := newDesk(t, source, editable, source, readFile(filepath.Join(dir, source)), "all.bin", image)
		d.save("work/a.cel.png", checks())
		testkit.Write(t, d.dir, "work/Track 02.wav", testkit.Bytes(d.read("work/Track 02.wav")[:44], audio("new.", 1), "half"))
		testkit.Must(d.rebuild("new.cue", trowel.WriteOptions{}))
		testkit.Run(t, "chdman", "createcd", "-c", "none", "-i", d.at("new.cue"), "-o", d.at("new.chd"))
		for _, disc := range []string{"new.cue", "new.chd"} {
			d.shows(disc+"/a.cel", checks())
			two, three := d.read(disc + "/Track 02.wav")[44:], d.read(disc + "/Track 03.wav")[44:]
			if string(two) != audio("new.", 1)+"half"+strings.Repeat("\x00", 2348) || string(three) != audio("3rd.", 3) {
				t.Errorf("from %s, the audio of %s differs:\n%s", source, disc, d.read("new.cue"))
			}
		}
		if got := d.read("new.bin"); len(got) != (32+2+2+3)*2352 || !bytes.Contains(d.read("new.cue"), []byte("PREGAP 00:02:00")) {
			t.Errorf("from %s came %d bytes, and\n%s", source, len(got), d.read("new.cue"))
		}
	}
}

// discWithATrack opens a sheet of two files, and returns its folder too.
func discWithATrack(t *testing.T) (*trowel.Node, string) {
	dir, _ := rawDisc(t, "a.cel", celOf(dot(0)))
	testkit.Write(t, dir, "two.bin", make([]byte, 2352))
	sheet := string(readFile(dir+"/d.cue")) + "FILE two.bin BINARY\nTRACK 02 AUDIO\nINDEX 01 00:00:00\n"
	return open(t, testkit.Write(t, dir, "d.cue", []byte(sheet))), dir
}

func TestAnEditedTrackShowsAsTheDiscWillHaveIt(t *testing.T) {
	disc, _ := discWithATrack(t)
	for _, name := range []string{"a.wav", "a.flac"} {
		with := nodeOf(t, savedByFFmpeg(t, name, "-v error -f lavfi -i sine=r=48000:d=1"))
		replacement := trowel.Edit{Action: trowel.ActionReplace, Path: "Track 02.wav", With: with}
		edits := testkit.Must(trowel.NewEdits(disc).Apply(t.Context(), replacement))
		change := edits.Changes()[0]
		if change.Size != 44+4*44100 || !slices.Contains(change.Losses, "resampled from 48000 to 44100 Hz") {
			t.Errorf("%s gives %+v", name, change)
		}
	}
}

func TestASheetOfSeveralFilesSaysThatItGivesNoImage(t *testing.T) {
	disc, dir := discWithATrack(t)
	written := testkit.Must(trowel.NewEdits(disc).Save(t.Context(), dir+"/new.iso", trowel.WriteOptions{}))
	if said := fmt.Sprint(written.Warnings, written.Changes); !strings.Contains(said, "no new.iso is written") {
		t.Errorf("saving says %s", said)
	}
}

const sheetOfAnISO = "FILE data.iso BINARY\nTRACK 1 MODE1/2048\n"

func TestTheSourceIsNeverTouched(t *testing.T) {
	force := trowel.WriteOptions{Force: true}
	d := newDesk(t, "game.cue", editable, "game.cue", []byte(sheetOfAnISO), "data.iso", smallDisc(t))
	d.save("work/a.cel.png", checks())
	testkit.Must(0, os.Link(d.at("data.iso"), d.at("link.iso")))
	for _, out := range []string{"game.cue", "data.cue", "data.iso", "link.iso", "work/../game.cue"} {
		d.refuses(out, force, "is an input")
	}
	d = newDesk(t, "game", editable, "game/a.cel", celOf(dot(255)), "game/game/a.cel", celOf(dot(0)))
	for _, out := range []string{"game", "game/new", "."} {
		d.refuses(out, force, "is an input")
	}
	if _, err := trowel.Pack(t.Context(), open(t, d.at("game")), "opera", d.at("game/a.cel"), force); err == nil ||
		!strings.Contains(err.Error(), "is an input") {
		t.Errorf("packing over a member gave %v", err)
	}
}

func TestTheOutputAppearsWholeOrNotAtAll(t *testing.T) {
	d := newDesk(t, "game.cue", editable, "game.cue", []byte(sheetOfAnISO), "data.iso", smallDisc(t), "new.iso", []byte("mine"))
	d.save("work/a.cel.png", checks())
	d.refuses("new.cue", trowel.WriteOptions{}, "new.iso", "--force")

	before := snapshot(d.dir)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	_, err := trowel.Rebuild(stopped, open(t, d.at("game.cue")), d.at("work"), d.at("other.cue"), trowel.WriteOptions{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("a stopped job gave %v", err)
	}
	planned := testkit.Must(d.rebuild("new.cue", trowel.WriteOptions{DryRun: true}))
	if !maps.Equal(snapshot(d.dir), before) {
		t.Error("a stopped job or a dry run changed files")
	}
	written := testkit.Must(d.rebuild("new.cue", trowel.WriteOptions{Force: true}))
	if d.shows("new.cue/a.cel", checks()); len(written.Changes) != 2 || !reflect.DeepEqual(planned, written) {
		t.Errorf("the dry run told %+v, and the real one %+v", planned, written)
	}
}

func TestEveryEditThatCannotBeWrittenIsAnError(t *testing.T) {
	options := trowel.ConvertOptions{To: []string{"png", "glb", "txt"}}
	options.Exclude = []string{"Movies"}
	d := newDesk(t, "demo.iso", options, "demo.iso", demo())
	const model, script = "work/Mods/dig.ufo/objects3d/digger.3do.glb", "work/Mods/dig.ufo/scripts/digger.cob.txt"
	d.save("work/Art/amber.cel.png", checks()) // this one is fine
	d.save("work/Screens/dawn.imag.png", d.picture("work/Art/ruby.cel.png"))
	testkit.Write(t, d.dir, "work/Art/ruby.cel.png", d.read("work/Art/ruby.cel.png")[:100])
	testkit.Write(t, d.dir, model, append(d.read(model), "edit"...))
	testkit.Write(t, d.dir, script, []byte("edit"))
	for _, dry := range []bool{false, true} {
		d.refuses("new.iso", trowel.WriteOptions{DryRun: dry}, "dawn.imag: does not fit",
			"--set reduce=", "ruby.cel.png", "digger.3do.glb", "digger.cob.txt is a listing")
	}
}

func TestAManifestFromAnotherSourceIsAnError(t *testing.T) {
	d := newDesk(t, "game.iso", editable, "game.iso", smallDisc(t), "renamed.iso", smallDisc(t), "larger.iso", demo(),
		"similar.iso", packed(t, "opera", "a.cel", celOf(dot(255)), "b.cel", celOf(dot(128))))
	d.save("work/a.cel.png", checks())
	for _, d.source = range []string{"larger.iso", "similar.iso"} {
		d.refuses("new.iso", trowel.WriteOptions{}, "from another source", "it is from game.iso")
	}
	d.source = "renamed.iso"
	testkit.Must(d.rebuild("new.iso", trowel.WriteOptions{}))
	d.shows("new.iso/a.cel", checks())
	testkit.Must(0, os.Remove(d.at("work/manifest.json")))
	d.refuses("other.iso", trowel.WriteOptions{}, "has no manifest.json")
}
