package whole_test

import (
	"bytes"
	"image"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/pcx"
	"github.com/trowel/trowel/internal/formats/standard/voc"
	"github.com/trowel/trowel/internal/formats/threedo/aiff"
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

func TestASoundOfTheOriginalsFormatIsEncodedOnlyIfTheGameMayNotPlayIt(t *testing.T) {
	tone := media.NewSound(8000, 1, testkit.Tone(400, 1, 0.1))
	for _, c := range []struct {
		format          *format.Format
		original, given string
		asItIs          bool
	}{
		{voc.Format, "blocks=old", "blocks=old rate=12500", true},
		{voc.Format, "blocks=old", "blocks=old channels=2", false},
		{voc.Format, "blocks=old", "blocks=old codec=adpcm4", false},
		{voc.Format, "blocks=old", "blocks=new codec=u8", false},
		{voc.Format, "blocks=new codec=u8", "blocks=old", true},
		{aiff.Format, "codec=sdx2", "codec=sdx2 beam=1", true},
		{aiff.Format, "codec=s16", "codec=sdx2", false},
		{aiff.Format, "codec=s16", "rate=22050", false},
	} {
		given := encoded(c.format, tone, strings.Fields(c.given)...)
		got, change, err := replaced(t, encoded(c.format, tone, strings.Fields(c.original)...), given, nil)
		saysWhy := strings.Contains(strings.Join(change.Notes, " "), "--raw")
		if err != nil || bytes.Equal(got, given) != c.asItIs || saysWhy == c.asItIs {
			t.Errorf("%s: %s over %s gives %v, and the notes %q", c.format.ID, c.given, c.original, err, change.Notes)
		}
	}
}

func TestAnOptionOfStoringAppliesToAFileOfTheOriginalsFormat(t *testing.T) {
	original, deep := encoded(pcx.Format, media.Still(checks())), encoded(pcx.Format, media.Still(checks()), "depth=24")
	for key, want := range map[string][]byte{"depth=8": original, "pcx.depth=8": original, "reduce=nearest": deep, "depth=auto": deep} {
		key, value, _ := strings.Cut(key, "=")
		if got, _, err := replaced(t, original, deep, map[string]string{key: value}); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s=%s gives %v, and %d bytes in place of %d", key, value, err, len(got), len(want))
		}
	}
}

func TestAFileThatCannotBeImportedIsToldTheOneKindThatFits(t *testing.T) {
	sound := encoded(aiff.Format, media.NewSound(8000, 1, testkit.Tone(400, 1, 0.1)))
	for _, c := range []struct {
		original    []byte
		given, want string
	}{
		{sound, "OggS\x00", "ogg cannot be imported; this takes a sound, so save it as WAV"},
		{sound, "\x00\x00\x00\x1CftypM4A ", "mp4 cannot be imported; this takes a sound, so save it as WAV"},
		{celOf(checks()), "II*\x00", "tiff cannot be imported; this takes a picture, so save it as PNG"},
	} {
		if _, _, err := replaced(t, c.original, []byte(c.given), nil); err == nil || !strings.HasSuffix(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
