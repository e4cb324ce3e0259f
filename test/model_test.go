package whole_test

import (
	"bytes"
	"image/gif"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func TestOtherProgramsReadEveryModel(t *testing.T) {
	t.Parallel()
	inputs := []string{testkit.Corpus(t, "total-annihilation"), testkit.Corpus(t, "aitd"), testkit.Write(t, t.TempDir(), "demo.iso", demo()) + "/Mods"}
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
	if bytes.Equal(rest, stride) || !bytes.Equal(stride, picture("png", "walk", "1200")) || !bytes.Equal(rest, picture("png", "fly", "200")) {
		t.Error("a walk should differ from rest and repeat each second, and an unknown clip should rest")
	}
	if turntable := testkit.Must(gif.DecodeAll(bytes.NewReader(picture("gif", "", "0")))); len(turntable.Image) != 48 || turntable.Config.Width != 48 {
		t.Errorf("the turntable has %d frames, %d wide", len(turntable.Image), turntable.Config.Width)
	}
}

func TestContactSheetOfAnArchiveInsideADisc(t *testing.T) {
	out := t.TempDir()
	report := testkit.Must(trowel.Convert(t.Context(), []*trowel.Node{sampleModel(t, "", nil)}, out, trowel.ConvertOptions{To: []string{"contact"}}))
	if got := outputs(report); !slices.Equal(got, []string{"dig.ufo.contact.png"}) {
		t.Fatalf("the outputs are %v", got)
	}
	sheet := testkit.Must(png.DecodeConfig(bytes.NewReader(testkit.Must(os.ReadFile(filepath.Join(out, "dig.ufo.contact.png"))))))
	if sheet.Width/160 != 2 || sheet.Height/160 != 1 {
		t.Errorf("a sheet of two models is %d x %d", sheet.Width, sheet.Height)
	}
}
