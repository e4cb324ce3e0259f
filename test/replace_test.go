package whole_test

import (
	"image"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/pcx"
	"github.com/trowel/trowel/internal/formats/threedo/cel"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func encoded(f *format.Format, m media.Media, settings ...string) []byte {
	return testkit.Must(testkit.Encode(f, nil, m, settings...)).Data
}

// replaced returns what comes of one file in the place of another.
func replaced(t *testing.T, original, with []byte, set map[string]string) ([]byte, trowel.Change, error) {
	dir := t.TempDir()
	asset := openUnder(t, trowel.Options{Set: set}, testkit.Write(t, dir, "old", original))
	out := filepath.Join(dir, "out")
	written, err := trowel.Replace(t.Context(), asset, open(t, testkit.Write(t, dir, "new", with)), out, trowel.ReplaceOptions{})
	if err != nil {
		return nil, trowel.Change{}, err
	}
	return readFile(out), written.Changes[0], nil
}

func TestAPictureOfAnotherSizeGetsAWarning(t *testing.T) {
	for _, f := range []*format.Format{cel.Format, pcx.Format} {
		for width, want := range map[int]bool{64: false, 32: true} {
			edit := pngOf(checks().SubImage(image.Rect(0, 0, width, 48)))
			_, change, err := replaced(t, encoded(f, media.Still(checks())), edit, nil)
			if err != nil || slices.Contains(change.Warnings, "it was 64 x 48 pixels, and the game may expect that") != want {
				t.Errorf("%s at a width of %d gives %v, and the warnings %q", f.ID, width, err, change.Warnings)
			}
		}
	}
}
