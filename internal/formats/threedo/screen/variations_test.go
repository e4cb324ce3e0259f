package screen

import (
	"bytes"
	"image"
	"image/color"
	"testing"

	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func slope(width, height int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		rgb555.Put(img.Pix[4*i:], uint16(i%width*32/width<<10|i/width*32/height))
	}
	return img
}

func TestAHeaderThatSaysLinearIsTested(t *testing.T) {
	img := slope(32, 16)
	for _, layout := range []string{"linear", "lrform"} {
		file := testkit.Must(testkit.Encode(IMAG, nil, media.Still(img), "layout="+layout)).Data
		file[8+orderAt] = 0
		src := testkit.Source("a", file)
		got := testkit.Must(decodeIMAG(src)).Frames[0].Image
		if !fit.Same(fit.Pixels(got), img) || len(src.Warnings()) > 0 != (layout == "lrform") {
			t.Errorf("%s is misread, or has the warnings %q", layout, src.Warnings())
		}
		if fit.Same(read(t, IMAG, file, "order=linear"), img) != (layout == "linear") {
			t.Errorf("%s: the option does not force the order", layout)
		}
		released := testkit.Must(decodeIMAG(format.FromBytes("a", file, format.Env{Settings: format.Settings{}.ForFirstRelease()})))
		if !fit.Same(fit.Pixels(released.Frames[0].Image), read(t, IMAG, file, "order=linear")) {
			t.Errorf("%s: the first release followed the header", layout)
		}
		for _, edit := range []*image.NRGBA{slope(32, 16), fit.Pixels(image.NewGray(img.Rect))} {
			edit.SetNRGBA(3, 3, color.NRGBA{G: 0xFF, A: 0xFF})
			if !fit.Same(read(t, IMAG, testkit.Must(replace(IMAG, file, edit)).Data), edit) {
				t.Errorf("%s: an edit comes back different", layout)
			}
		}
	}
}

func TestABannerMayStopInItsLastPairOfRows(t *testing.T) {
	signature := bytes.Repeat([]byte("s"), signatureSize)
	oneRow := func(pixels string) []byte {
		return testkit.Bytes(bannerMagic, len(pixels), uint16(1), uint16(2), "\x10\x00\x00\x00\x00\x00\x00\x00", pixels, signature)
	}
	img := read(t, Banner, oneRow(red+green))
	if string(img.Pix) != "\xFF\x00\x00\xFF\x00\x00\x00\xFF" {
		t.Errorf("the pixels are %x", img.Pix)
	}
	for x, want := range []string{blue + green, blue + green + blue + "\x00\x00"} {
		img.SetNRGBA(x, 0, color.NRGBA{B: 0xFF, A: 0xFF})
		if got := testkit.Must(replace(Banner, oneRow(red+green), img)).Data; !bytes.Equal(got, oneRow(want)) {
			t.Errorf("with pixel %d edited, it is %x", x, got)
		}
	}
}

func TestABareScreenOf250RowsIsKnown(t *testing.T) {
	file := testkit.Must(testkit.Encode(VRAM, nil, media.Still(slope(320, 250)))).Data
	if probeVRAM(testkit.Source("a.cel", file)).Score == 0 || !fit.Same(read(t, VRAM, file), slope(320, 250)) {
		t.Error("it is not read")
	}
}

func TestABareScreenRefusesAPixelThatItDoesNotStore(t *testing.T) {
	settings := []string{"width=2", "layout=lrform"}
	file := []byte(red + green) // the left halves of two rows
	img := read(t, VRAM, file, settings...)
	img.SetNRGBA(1, 0, color.NRGBA{B: 0xFF, A: 0xFF})
	_, err := testkit.Encode(VRAM, testkit.Source("a", file, settings...), media.Still(img))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "(1, 0)")
}
