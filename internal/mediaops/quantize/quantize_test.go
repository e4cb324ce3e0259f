package quantize

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func ramp() *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 256, 16))
	for i := range 256 * 16 {
		img.SetNRGBA(i%256, i/256, color.NRGBA{uint8(i), uint8(i), uint8(i), 0xFF})
	}
	return img
}

func TestFewColoursStayExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		limit, img := 2+random.IntN(255), image.NewNRGBA(image.Rect(0, 0, 30, 30))
		colours := make([]color.NRGBA, limit)
		for i := range colours[1:] { // close together, and one transparent
			colours[i] = color.NRGBA{uint8(random.IntN(7)), uint8(random.IntN(7)), uint8(random.IntN(7)), 0xFF}
		}
		for i := range 900 {
			img.SetNRGBA(i%30, i/30, colours[random.IntN(limit)])
		}
		if got := Reduce(img, limit); len(got.Palette) > limit || !bytes.Equal(testkit.Pixels(got), img.Pix) {
			t.Fatalf("%d colours became %d others", limit, len(got.Palette))
		}
	}
}

func TestARampIsCutEvenly(t *testing.T) {
	img := ramp()
	mapped := image.NewPaletted(img.Rect, Palette(img, 16, 8))
	Map(mapped, img, nil, false)
	for i, level := range testkit.Pixels(mapped) {
		if math.Abs(float64(level)-float64(img.Pix[i])) > 8 {
			t.Fatalf("%d became %d", img.Pix[i], level)
		}
	}
}

func TestDitheringKeepsTheMeanOfAnArea(t *testing.T) {
	img := ramp()
	mapped := image.NewPaletted(img.Rect, color.Palette{color.Black, color.White})
	Map(mapped, img, nil, true)
	for left := 16; left < 240; left += 16 {
		white := 0
		for i := range 256 {
			white += int(mapped.ColorIndexAt(left+i%16, i/16))
		}
		if math.Abs(float64(white-left-8)) > 12 {
			t.Errorf("%d of 256 pixels are white around the level %d", white, left+8)
		}
	}
}

func TestRoundingTakesTheNearestLevelAndThenStays(t *testing.T) {
	img := ramp()
	if moved := Round(img, 5, false); moved != (256-32)*16 {
		t.Errorf("%d pixels moved", moved)
	}
	for level := range 256 {
		if got := img.NRGBAAt(level, 0).R; math.Abs(float64(int(got)-level)) > 4 || got&7 != got>>5 {
			t.Errorf("%d became %d", level, got)
		}
	}
	if moved := Round(img, 5, true); moved > 0 {
		t.Errorf("dithering moved %d more", moved)
	}
}
