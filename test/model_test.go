package whole_test

import (
	"bytes"
	"image/gif"
	"image/png"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func TestOtherProgramsReadEveryModel(t *testing.T) {
	t.Parallel()
	disc := testkit.Write(t, t.TempDir(), "demo.iso", demo())
	inputs := []string{testkit.Corpus(t, "total-annihilation"), testkit.Corpus(t, "aitd"), disc + "/Mods"}
	hasFaces := regexp.MustCompile(`\nFaces: +[1-9]`)
	var glbs []string
	for _, input := range inputs {
		out, before := t.TempDir(), len(glbs)
		for _, name := range outputs(convert(t, input, out, trowel.ConvertOptions{To: []string{"glb", "obj"}})) {
			file, ending := filepath.Join(out, name), filepath.Ext(name)
			if ending == ".glb" {
				glbs = append(glbs, file)
			}
			if (ending == ".glb" || ending == ".obj") && !hasFaces.Match(testkit.Run(t, "assimp", "info", file, "--raw")) {
				t.Errorf("assimp finds no face in %s", name)
			}
		}
		if len(glbs) == before {
			t.Errorf("%s has no models", input)
		}
	}
	testkit.ValidateGLB(t, glbs...)
}

func sampleModel(t *testing.T, path string, settings map[string]string) *trowel.Node {
	return openUnder(t, trowel.Options{Set: settings}, testkit.Write(t, t.TempDir(), "demo.iso", demo())+"/Mods/dig.ufo"+path)
}

func TestPicturesOfAModel(t *testing.T) {
	picture := func(target, clip, time string) []byte {
		return export(t, sampleModel(t, "/objects3d/digger.3do", map[string]string{"size": "48", "clip": clip, "time": time}), target)[0]
	}
	rest, stride := picture("png", "", "0"), picture("png", "WALK", "200")
	nextStride, unknown := picture("png", "walk", "1200"), picture("png", "fly", "200")
	if bytes.Equal(rest, stride) || !bytes.Equal(stride, nextStride) || !bytes.Equal(rest, unknown) {
		t.Error("a walk should differ from rest and repeat each second, and an unknown clip should rest")
	}
	turntable := testkit.Must(gif.DecodeAll(bytes.NewReader(picture("gif", "", "0"))))
	if len(turntable.Image) != 48 || turntable.Config.Width != 48 {
		t.Errorf("the turntable has %d frames, %d wide", len(turntable.Image), turntable.Config.Width)
	}
}

func TestContactSheetOfAnArchiveInsideADisc(t *testing.T) {
	out := t.TempDir()
	options := trowel.ConvertOptions{To: []string{"contact"}}
	report := testkit.Must(trowel.Convert(t.Context(), []*trowel.Node{sampleModel(t, "", nil)}, out, options))
	if got := outputs(report); !slices.Equal(got, []string{"dig.ufo.contact.png"}) {
		t.Fatalf("the outputs are %v", got)
	}
	sheet := testkit.Must(png.DecodeConfig(bytes.NewReader(readFile(filepath.Join(out, "dig.ufo.contact.png")))))
	if sheet.Width/160 != 2 || sheet.Height/160 != 1 {
		t.Errorf("a sheet of two models is %d x %d", sheet.Width, sheet.Height)
	}
}

func TestAContactSheetReportsItsModelsAsAGLBDoes(t *testing.T) {
	dir := t.TempDir()
	model := sampleModel(t, "/objects3d/digger.3do", nil)
	testkit.Write(t, dir, "digger.3do", testkit.Must(io.ReadAll(model.Reader()))) // without its textures
	record := func(targets ...string) trowel.Asset {
		assets := convert(t, dir, t.TempDir(), trowel.ConvertOptions{To: targets}).Assets
		return assets[len(assets)-1]
	}
	want := record("glb").Warnings
	for _, got := range []trowel.Asset{record("contact"), record("contact", "glb")} {
		if got.Status != trowel.StatusConverted || len(want) == 0 || !slices.Equal(got.Warnings, want) {
			t.Errorf("%s is %s with the warnings %q, want %q", got.Path, got.Status, got.Warnings, want)
		}
	}
}

// scribble paints a texel of one of the textures that came with an OBJ.
func (d desk) scribble(name string, x int) {
	img := d.picture(name)
	img.SetNRGBA(x, 0, testkit.RGB(0xFF00FF))
	d.save(name, img)
}

func TestBakedPicturesJoinThoseOfAnEarlierEdit(t *testing.T) {
	mod, entries := diggerDesk(t).read("dig.ufo"), 0
	for round, texture := range []string{"face", "badge"} {
		d := newDesk(t, "dig.ufo", trowel.ConvertOptions{To: []string{"obj"}}, "dig.ufo", mod)
		d.scribble("work/"+digger+"/"+texture+".png", round)
		testkit.Must(d.rebuild("new.ufo", trowel.WriteOptions{}))
		mod, entries = d.read("new.ufo"), len(export(t, open(t, d.at("new.ufo/textures/digger.gaf")), "png"))
		if entries != round+1 {
			t.Errorf("after %d edits the GAF has %d entries", round+1, entries)
		}
	}
}

func TestALoneModelGetsItsBakedPicturesBesideIt(t *testing.T) {
	d := diggerDesk(t)
	testkit.Write(t, d.dir, "lone/a.3do", d.read("dig.ufo/"+digger))
	testkit.Write(t, d.dir, "tank.glb", testkit.CorpusFile(t, "../cases/new-unit/tank.glb"))
	asset := openUnder(t, trowel.Options{Set: map[string]string{"reduce": "nearest"}}, d.at("lone/a.3do"))
	written := testkit.Must(trowel.Replace(t.Context(), asset, open(t, d.at("tank.glb")), d.at("out/b.3do"), trowel.ReplaceOptions{}))
	testkit.WantEqual(t, "the outputs", written.Outputs, d.at("out/b.3do"), d.at("out/a.gaf"))
	d.looksLike("out/b.3do", "tank.glb")
}
