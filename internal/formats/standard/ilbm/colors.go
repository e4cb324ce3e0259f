package ilbm

import (
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/format"
)

var black = color.NRGBA{A: 0xFF}

// indexed keeps the indices, unless a mask or HAM has a say in the colours.
func (b *rows) indexed(src *format.Source) image.Image {
	img := image.NewPaletted(image.Rect(0, 0, b.width, b.height), b.palette(src))
	for y := range b.height {
		b.gather(img.Pix[y*img.Stride:][:b.width], y, 0, b.planes)
	}
	if !b.hasMode && (b.isHAM() || b.isHalfBright()) {
		src.Warn("it states no screen mode, which is guessed from its 6 planes and %d colours", len(b.rgb)/3)
	}
	if !b.isHAM() && !b.hasMask() {
		return img
	}
	colors := slices.Repeat([]color.NRGBA{black}, 256)
	for i, c := range img.Palette {
		colors[i] = c.(color.NRGBA)
	}
	painted := image.NewNRGBA(img.Rect)
	for y := range b.height {
		c := colors[0]
		for x, value := range img.Pix[y*img.Stride:][:b.width] {
			if b.isHAM() {
				c = b.holdAndModify(c, value, colors)
			} else {
				c = colors[value]
			}
			painted.SetNRGBA(x, y, c)
		}
	}
	return b.applyMask(painted)
}

// holdAndModify gives a HAM pixel: a colour of the palette, or the pixel before it with one channel changed.
func (f *file) holdAndModify(c color.NRGBA, value byte, colors []color.NRGBA) color.NRGBA {
	control, level := value>>4, value&15*17
	if f.planes > 6 {
		control, level = value>>6, value<<2|value>>4&3
	}
	switch control {
	case 0:
		return colors[value]
	case 1:
		c.B = level
	case 2:
		c.R = level
	case 3:
		c.G = level
	}
	c.A = 0xFF
	return c
}

func (f *file) palette(src *format.Source) (colors color.Palette) {
	count := 1 << f.planes
	if f.layout == chunky {
		count = max(count, len(f.rgb)/3)
	}
	switch {
	case len(f.rgb) >= 3:
		for i := range min(count, len(f.rgb)/3) {
			colors = append(colors, color.NRGBA{f.rgb[3*i], f.rgb[3*i+1], f.rgb[3*i+2], 0xFF})
		}
	case len(f.cmyk) >= 4:
		src.Warn("its palette is in CMYK, so the colours are approximate")
		for i := range min(count, len(f.cmyk)/4) {
			ink := f.cmyk[4*i:]
			colors = append(colors, color.NRGBAModel.Convert(color.CMYK{ink[0], ink[1], ink[2], ink[3]}))
		}
	default:
		src.Warn("there is no palette, so indices are shown as greys")
		for i := range count {
			grey := uint8(i * 0xFF / (count - 1))
			colors = append(colors, color.NRGBA{grey, grey, grey, 0xFF})
		}
	}
	if f.isHalfBright() && !f.isHAM() {
		colors = withHalves(colors)
	}
	if f.masking == transparentColor && f.transparent < len(colors) {
		unseen := colors[f.transparent].(color.NRGBA)
		unseen.A = 0
		colors[f.transparent] = unseen
	}
	return colors
}

// withHalves returns 32 colours, and then the same at half their brightness.
func withHalves(stored color.Palette) color.Palette {
	const own = 32
	colors := slices.Repeat(color.Palette{black}, 2*own)
	for i, entry := range stored[:min(len(stored), own)] {
		c := entry.(color.NRGBA)
		colors[i], colors[own+i] = c, color.NRGBA{c.R / 2, c.G / 2, c.B / 2, 0xFF}
	}
	return colors
}
