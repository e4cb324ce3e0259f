package fit

import (
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func run[T any](do func(*format.Writing) (T, error), settings ...string) (result T, losses []string, err error) {
	written, err := testkit.Writing(&format.Format{}, nil, func(w *format.Writing) (err error) {
		result, err = do(w)
		return err
	}, settings...)
	return result, written.Losses, err
}

func TestToPaletteKeepsWhichOfTwoEqualColoursAPixelHad(t *testing.T) {
	original := image.NewPaletted(image.Rect(0, 0, 3, 1), color.Palette{color.Black, color.White, color.Black})
	original.Pix = []byte{2, 0, 1}
	img := Pixels(original)
	toPalette := func(w *format.Writing) (*image.Paletted, error) { return ToPalette(w, img, original.Palette, original) }
	img.SetNRGBA(1, 0, color.NRGBA{250, 240, 230, 0xFF})
	_, _, err := run(toPalette)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "#faf0e6", "(1, 0)", "reduce=nearest")
	if got, losses, _ := run(toPalette, "reduce=nearest"); !slices.Equal(got.Pix, []byte{2, 1, 1}) || len(losses) != 1 {
		t.Errorf("the indices are %v, and the losses %q", got.Pix, losses)
	}
}

func TestNewPaletteCountsTransparencyAsAColour(t *testing.T) {
	img, limit := testkit.Card(1), 9
	img.SetNRGBA(3, 3, color.NRGBA{R: 7}) // what lies under no opacity does not count
	img.SetNRGBA(4, 3, color.NRGBA{G: 7})
	newPalette := func(w *format.Writing) (*image.Paletted, error) { return NewPalette(w, img, limit, 5, true) }
	if got, losses, err := run(newPalette); err != nil || !Same(got, img) || len(losses) > 0 {
		t.Errorf("nine colours give %v, %q", err, losses)
	}
	limit = 8
	_, _, err := run(newPalette)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "9 colours", "limit is 8")
	if got, losses, _ := run(newPalette, "reduce=dither"); len(got.Palette) != 8 || Pixels(got).NRGBAAt(3, 3).A != 0 || len(losses) != 1 {
		t.Errorf("the palette is %v, and the losses %q", got.Palette, losses)
	}
}

func TestSoundMovesLoopsAndReportsOnlyRealLosses(t *testing.T) {
	sound := media.NewSound(11025, 2, slices.Repeat([]int16{5}, 200))
	sound.Loops, sound.Markers = []media.Loop{{Start: 10, End: 100}}, []media.Marker{{Position: 7}}
	got, losses, err := run(func(w *format.Writing) (*media.Sound, error) { return Sound(w, sound, 22050, 1) })
	if err != nil || got.Length != 200 || got.Loops[0] != (media.Loop{Start: 20, End: 200}) ||
		got.Markers[0].Position != 14 || len(losses) > 0 || sound.Loops[0].Start != 10 {
		t.Errorf("it gives %+v, %q, %v", got, losses, err)
	}
}
