package celpix

import (
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/codec/rgb555"
)

// A PLUT is a cel's palette: bit 15 is the P-mode, and the rest a 15-bit colour.
type PLUT [32]uint16

const colorBits = 0x7FFF

// Greys returns a stand-in for a palette that the game supplies: a ramp over the indices of this depth.
func Greys(depth int) *PLUT {
	var plut PLUT
	last := min(1<<depth, len(plut)) - 1
	for i := range plut {
		plut[i] = uint16(i&last*31/last) * 0x421
	}
	return &plut
}

// Color returns what a stored pixel shows. It gives the artwork and not one way of drawing it,
// so of PIXC, which games set at run time, it applies only the shading that the pixel itself carries.
func (l Layout) Color(p Pixel, plut *PLUT) color.NRGBA {
	if p == Clear {
		return color.NRGBA{}
	}
	value := uint16(p)
	switch {
	case l.Coded && l.Depth < 6:
		value = plut[(uint16(l.Flags&plutaMask)*2)&^(1<<l.Depth-1)|value]
	case l.Coded:
		value = plut[value&31]
	case l.Depth == 8:
		three, two := [...]uint16{0, 4, 9, 13, 18, 22, 27, 31}, [...]uint16{0, 10, 21, 31}
		value = three[value>>5]<<10 | three[value>>2&7]<<5 | two[value&3]
	}
	if value&colorBits == 0 && l.Flags&OpaqueBlack == 0 {
		return color.NRGBA{}
	}
	if l.Coded && l.Depth >= 8 {
		value = l.shade(value, uint16(p))
	}
	return rgb555.Color(value)
}

// shade scales a palette's entry by the multipliers that the pixel carries, if PIXC says so. The console calls them the AMV.
func (l Layout) shade(entry, pixel uint16) uint16 {
	pMode, amv := entry>>15, [3]uint16{pixel >> 5, pixel >> 5, pixel >> 5}
	if l.Depth == 16 {
		pMode, amv = pixel>>15, [3]uint16{pixel >> 11, pixel >> 8, pixel >> 5}
	}
	if l.Flags&forcePMode != 0 {
		pMode = uint16(l.Flags & forcedTo1 / forcedTo1)
	}
	half := uint16(l.PIXC >> (16 * pMode))
	if !usesAMV(half) {
		return entry
	}
	divisor := [...]uint16{16, 2, 4, 8}[half>>8&3]
	var shaded uint16
	for i, multiplier := range amv {
		shaded = shaded<<5 | min(31, entry>>(10-5*i)&31*(multiplier&7+1)/divisor)
	}
	return shaded
}

func usesAMV(pixc uint16) bool { return pixc>>13 == 1 }

// indices returns how many values of a pixel's low bits can differ in colour.
func (l Layout) indices() int {
	shaded := l.Depth >= 8 && Shades(l.PIXC)
	if l.Coded && !shaded {
		return min(1<<l.Depth, len(PLUT{}))
	}
	return 1 << l.Depth
}

// Decode returns a frame, as an *image.Paletted with the stored indices where 256 entries can hold it.
// plut may be nil for an uncoded cel.
func (l Layout) Decode(data []byte, plut *PLUT) image.Image {
	if l.indices() <= 256 {
		if img := l.decodeIndexed(data, plut); img != nil {
			return img
		}
	}
	img := image.NewNRGBA(image.Rect(0, 0, l.Width, l.Height))
	l.Rows(data, func(y int, row []Pixel) {
		if !l.Coded && l.Depth == 16 {
			putDirect(img.Pix[y*img.Stride:], row, l.Flags&OpaqueBlack != 0)
			return
		}
		for x, p := range row {
			img.SetNRGBA(x, y, l.Color(p, plut))
		}
	})
	return img
}

// putDirect is a quicker Color for a row of pixels that are their own colours.
func putDirect(out []byte, row []Pixel, opaqueBlack bool) {
	clear(out[:4*len(row)]) // a page that is read before it is written faults twice, and the second fault halts every core
	for x, p := range row {
		if p != Clear && (p&colorBits != 0 || opaqueBlack) {
			rgb555.Put(out[4*x:4*x+4:4*x+4], uint16(p))
		}
	}
}

// decodeIndexed returns nil if the palette has no room for the clear pixels.
func (l Layout) decodeIndexed(data []byte, plut *PLUT) *image.Paletted {
	palette := make(color.Palette, l.indices())
	var index [256]uint8
	for i := range palette {
		palette[i], index[i] = l.Color(Pixel(i), plut), uint8(i)
	}
	mask := Pixel(len(palette) - 1)
	clearAt := slices.Index(palette, color.Color(color.NRGBA{}))
	if clearAt < 0 && l.Packed {
		clearAt = len(palette)
		if clearAt < 256 {
			palette = append(palette, color.NRGBA{})
		} else {
			clearAt = giveUpRepeat(palette, &index)
		}
		if clearAt < 0 {
			return nil
		}
	}
	img := image.NewPaletted(image.Rect(0, 0, l.Width, l.Height), palette)
	l.Rows(data, func(y int, row []Pixel) {
		out := img.Pix[y*img.Stride:][:len(row)]
		for x, p := range row {
			out[x] = index[uint8(p&mask)]
			if p == Clear {
				out[x] = uint8(clearAt)
			}
		}
	})
	return img
}

// giveUpRepeat makes an entry that repeats an earlier one transparent and returns its place, or -1.
func giveUpRepeat(palette color.Palette, index *[256]uint8) int {
	for i, entry := range palette {
		if first := slices.Index(palette[:i], entry); first >= 0 {
			palette[i], index[i] = color.NRGBA{}, uint8(first)
			return i
		}
	}
	return -1
}
