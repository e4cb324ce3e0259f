package fit

import (
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

var (
	noInk = color.NRGBA{}
	ink   = color.NRGBA{0xFF, 0xFF, 0xFF, 0xFF}
)

// Ink returns the sheet of a font of one bit a pixel, with index 1 for ink and 0 for none.
// Ink is white. The background is transparent, or whatever colour an editor has flattened the sheet on.
func Ink(w *format.Writing, img image.Image, regions []media.Region) (*image.Paletted, error) {
	pixels := Pixels(img)
	background := backgroundOf(pixels, regions)
	if background == ink {
		return nil, fault.DoesNotFit("its background is white, and so is the ink; " +
			"keep the glyphs white, on a transparent or black background")
	}
	sheet := image.NewPaletted(pixels.Rect, color.Palette{noInk, ink})
	unclear, first := 0, image.Point{}
	for i := range sheet.Pix {
		at := image.Pt(i%sheet.Stride, i/sheet.Stride)
		c := pixels.NRGBAAt(at.X, at.Y)
		if isInk(c, background) {
			sheet.Pix[i] = 1
		}
		if c != ink && c != noInk && c != background {
			if unclear == 0 {
				first = at
			}
			unclear++
		}
	}
	if unclear == 0 {
		return sheet, nil
	}
	rule := "nearer to white than to the background"
	if background == noInk {
		rule = "at least half opaque"
	}
	if !Allowed(w) {
		return nil, fault.DoesNotFit("%d pixels are neither white nor the background, the first at (%d, %d); "+
			"draw in white without smoothing, or --set reduce=nearest takes those that are %s for ink", unclear, first.X, first.Y, rule)
	}
	w.Lose("%d pixels were neither white nor the background, and those that are %s became ink", unclear, rule)
	return sheet, nil
}

// backgroundOf returns the commonest colour between the glyphs.
func backgroundOf(pixels *image.NRGBA, regions []media.Region) (background color.NRGBA) {
	everywhere := image.NewPaletted(pixels.Rect, nil)
	everywhere.Pix = slices.Repeat([]uint8{1}, len(everywhere.Pix))
	counts := map[color.NRGBA]int{}
	for i, between := range Stray(everywhere, regions).Pix {
		if between == 0 {
			continue
		}
		c := pixels.NRGBAAt(i%everywhere.Stride, i/everywhere.Stride)
		counts[c]++
		if counts[c] > counts[background] {
			background = c
		}
	}
	return background
}

func isInk(c, background color.NRGBA) bool {
	distance := func(to color.NRGBA) int {
		r, g, b := int(c.R)-int(to.R), int(c.G)-int(to.G), int(c.B)-int(to.B)
		return r*r + g*g + b*b
	}
	return c.A >= 0x80 && (background == noInk || distance(ink) < distance(background))
}

// Stray returns a copy of a font's sheet with only the ink that lies in no region.
func Stray(sheet *image.Paletted, regions []media.Region) *image.Paletted {
	const most = 256 // as Glyphs refuses any more
	stray := *sheet
	stray.Pix = slices.Clone(sheet.Pix)
	cleared := 0
	for _, region := range regions {
		area := region.Bounds.Intersect(sheet.Rect)
		if area.Empty() || cleared == most {
			continue
		}
		cleared++
		for y := area.Min.Y; y < area.Max.Y; y++ {
			clear(stray.Pix[stray.PixOffset(area.Min.X, y):][:area.Dx()])
		}
	}
	return &stray
}
