package whole_test

import (
	"bytes"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/standard/pcx"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// modDesks give the sample's mod, with more files, as a folder and as an archive.
func modDesks(t *testing.T, options trowel.ConvertOptions, more map[string]string) []desk {
	d := diggerDesk(t)
	testkit.Must(0, os.CopyFS(d.at("mod"), open(t, d.at("dig.ufo")).FS()))
	for name, content := range more {
		d.write("mod/"+name, content)
	}
	testkit.Must(pack(t, d.at("mod"), "ta-hpi", d.at("mod.ufo")))
	loose := desk{t, t.TempDir(), "mod"}
	testkit.Must(0, os.CopyFS(loose.at("mod"), os.DirFS(d.at("mod"))))
	convert(t, loose.at("mod"), loose.at("work"), options)
	return []desk{loose, newDesk(t, "mod.ufo", options, "mod.ufo", readFile(d.at("mod.ufo")))}
}

func (d desk) change(name, old, now string) {
	d.Helper()
	if !strings.Contains(d.raw(name), old) {
		d.Fatalf("%s has no %q", name, old)
	}
	d.write(name, strings.ReplaceAll(d.raw(name), old, now))
}

func (d desk) newName() string { return "new" + filepath.Ext(d.source) }

func wantModWarnings(t *testing.T, written *trowel.Written, endings ...string) {
	t.Helper()
	same := len(written.Warnings) == len(endings)
	for i := 0; same && i < len(endings); i++ {
		same = strings.Contains(written.Warnings[i], endings[i])
	}
	if !same {
		t.Errorf("the warnings are %q, want %q", written.Warnings, endings)
	}
}

func TestOnlyWhatAnEditNewlyBreaksInAModIsWarnedOf(t *testing.T) {
	const json, script = "work/" + digger + ".json", "work/scripts/digger.cob.bos"
	more := map[string]string{
		"units/broken.fbi":   "[UNITINFO]{UnitName=broken; Objectname=digger; Weapon1=none;}",
		"scripts/digger.bos": "// old source",
		"scripts/common.h":   "// old header",
	}
	for _, c := range []struct {
		file, old, now string
		want           []string
	}{
		{json, `"hat"`, `"cap"`, nil},
		{json, `"larm"`, `"limb"`, []string{".3do lacks: larm"}},
		{script, "larm", "limb", []string{".3do lacks: limb"}},
		{json, `"texture": "`, `"texture": "x`, []string{"digger.3do: no GAF in textures/", "--with"}},
		{"work/units/broken.fbi.txt", "Weapon1=none;", "Weapon1=none; Weapon2=nil;", []string{"its Weapon2, nil", "--with"}},
		{"work/scripts/digger.bos.txt", "old", "new", []string{"digger.bos: the game runs digger.cob and not this source"}},
		{"work/scripts/common.h.txt", "old", "new", []string{"common.h: the game runs only the COB files"}},
	} {
		for _, d := range modDesks(t, editable, more) {
			d.change(c.file, c.old, c.now)
			wantModWarnings(t, testkit.Must(d.rebuild(d.newName(), trowel.WriteOptions{})), c.want...)
		}
	}
}

func TestRemovingAModsTexturesIsWarnedOf(t *testing.T) {
	for _, d := range modDesks(t, editable, nil) {
		source := open(t, d.at(d.source))
		removal := trowel.Edit{Action: trowel.ActionRemove, Path: "textures/dig.gaf"}
		edits := testkit.Must(trowel.NewEdits(source).Apply(t.Context(), removal))
		written := testkit.Must(edits.Save(t.Context(), d.at(d.newName()), trowel.WriteOptions{}))
		if all := strings.Join(written.Warnings, "\n"); !strings.Contains(all, digger+": no GAF in textures/") {
			t.Errorf("the warnings are %q", all)
		}
	}
}

func TestALooseFileIsCheckedInItsMod(t *testing.T) {
	d := modDesks(t, editable, nil)[0]
	const unit = "mod/units/digger.fbi"
	for key, want := range map[string][]string{"Side=ARM;": nil, "Weapon3=nil;": {"units/digger.fbi: its Weapon3, nil", "--with"}} {
		with := nodeOf(t, []byte(strings.Replace(d.raw(unit), "}", key+"}", 1)))
		written := testkit.Must(trowel.Replace(t.Context(), open(t, d.at(unit)), with, d.at(key), trowel.ReplaceOptions{}))
		wantModWarnings(t, written, want...)
	}
}

func TestTheAttributesOfMacOSAreNoUnit(t *testing.T) {
	d := modDesks(t, editable, map[string]string{"units/._digger.fbi": "\x00\x05\x16\x07"})[0]
	for _, warning := range testkit.Must(pack(t, d.at("mod"), "ta-hpi", d.at("new.ufo"))).Changes[0].Warnings {
		if strings.Contains(warning, "._") {
			t.Error(warning)
		}
	}
}

func TestAUnitsPictureInAnotherPaletteIsEncoded(t *testing.T) {
	const picture, paletteSize = "mod.ufo/unitpics/digger.pcx", 768
	d := modDesks(t, editable, nil)[1]
	then, foreign := d.read(picture), encoded(pcx.Format, &media.Picture{Frames: []media.Frame{{Image: dot(0x13)}}})
	replace := func(with []byte, set map[string]string) ([]byte, error) {
		asset := openUnder(t, trowel.Options{Set: set}, d.at(picture))
		options := trowel.ReplaceOptions{WriteOptions: trowel.WriteOptions{Force: true}}
		if _, err := trowel.Replace(t.Context(), asset, nodeOf(t, with), d.at("new.ufo"), options); err != nil {
			return nil, err
		}
		return d.read("new.ufo/unitpics/digger.pcx"), nil
	}
	_, err := replace(foreign, nil)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "reduce=nearest")
	if now := testkit.Must(replace(foreign, map[string]string{"reduce": "nearest"})); !bytes.HasSuffix(now, then[len(then)-paletteSize:]) {
		t.Error("the palette has changed")
	}
	alike := slices.Concat(then[:len(then)-1], []byte{0x42})
	if !bytes.Equal(testkit.Must(replace(alike, nil)), alike) {
		t.Error("a picture in the game's palette did not go in as it is")
	}
}

func TestAUnitsPictureKeepsItsPalette(t *testing.T) {
	const picture, paletteSize = "unitpics/digger.pcx", 768
	for _, d := range modDesks(t, editable, nil) {
		img := d.picture("work/" + picture + ".png")
		img.SetNRGBA(5, 5, color.NRGBA{0x12, 0xFE, 0x34, 0xFF})
		d.save("work/"+picture+".png", img)
		d.refuses(d.newName(), trowel.WriteOptions{}, "#12fe34", "reduce=nearest")
		d.rebuildWith("reduce", "nearest", d.newName())
		then, now := d.read(d.source+"/"+picture), d.read(d.newName()+"/"+picture)
		if bytes.Equal(then, now) || !bytes.HasSuffix(now, then[len(then)-paletteSize:]) {
			t.Error("the pixel is not in, or the palette has changed")
		}
	}
}

func TestAnEditedGAFKeepsWhatFollowsItsFrames(t *testing.T) {
	const leftover = "what an earlier version had here"
	gaf := append(diggerDesk(t).read("dig.ufo/textures/logos.gaf"), leftover...)
	d := newDesk(t, "a.gaf", editable, "a.gaf", gaf)
	frame := testkit.Must(filepath.Rel(d.dir, testkit.Must(filepath.Glob(d.at("work/a.gaf/*/0000.png")))[0]))
	img := d.picture(frame)
	img.SetNRGBA(0, 0, color.NRGBA{0xFF, 0, 0xFF, 0xFF})
	d.save(frame, img)
	testkit.Must(d.rebuild("new.gaf", trowel.WriteOptions{}))
	if now := d.read("new.gaf"); bytes.Equal(now, gaf) || bytes.Count(now, []byte(leftover)) != 1 {
		t.Error("the edit or the leftover is lost")
	}
}

func TestTwoEditsOfOneModelAreBothNamed(t *testing.T) {
	d := modDesks(t, trowel.ConvertOptions{To: []string{"glb", "json"}}, nil)[1]
	d.change("work/"+digger+".json", `"hat"`, `"cap"`)
	d.change(diggerGLB, `"hat"`, `"top"`)
	d.refuses("new.ufo", trowel.WriteOptions{}, "digger.3do.json", "digger.3do.glb")
}

type countedFile struct {
	*bytes.Reader
	read atomic.Int64
}

func (f *countedFile) ReadAt(p []byte, at int64) (int, error) {
	f.read.Add(int64(len(p)))
	return f.Reader.ReadAt(p, at)
}

func TestCheckingAModDoesNotWriteItsDiscAgain(t *testing.T) {
	const unit = "[UNITINFO]{UnitName=a; Objectname=a;}"
	image := packed(t, "opera", "units/a.fbi", []byte(unit), "large", make([]byte, 16<<20))
	disc := &countedFile{Reader: bytes.NewReader(image)}
	edits := trowel.NewEdits(newTree(t, trowel.Options{}).OpenReader("game.iso", disc, disc.Size()))
	broken := nodeOf(t, []byte(strings.Replace(unit, "}", "Weapon1=none;}", 1)))
	edits = testkit.Must(edits.Apply(t.Context(), trowel.Edit{Action: trowel.ActionReplace, Path: "units/a.fbi", With: broken}))
	written := testkit.Must(edits.Save(t.Context(), filepath.Join(t.TempDir(), "new.iso"), trowel.WriteOptions{}))
	wantModWarnings(t, written, "its Weapon1, none", "--with")
	if read := disc.read.Load(); read > disc.Size()*3/2 {
		t.Errorf("saving read %d bytes of a disc of %d", read, disc.Size())
	}
}
