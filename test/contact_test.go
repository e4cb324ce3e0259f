package whole_test

import (
	"io"
	"slices"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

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
