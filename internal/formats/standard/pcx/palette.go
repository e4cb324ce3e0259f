package pcx

import "image/color"

const greyKind = 2

// pcColors are the sixteen of the PC's text screen.
const pcColors = "\x00\x00\x00\x00\x00\xAA\x00\xAA\x00\x00\xAA\xAA\xAA\x00\x00\xAA\x00\xAA\xAA\x55\x00\xAA\xAA\xAA" +
	"\x55\x55\x55\x55\x55\xFF\x55\xFF\x55\x55\xFF\xFF\xFF\x55\x55\xFF\x55\xFF\xFF\xFF\x55\xFF\xFF\xFF"

// Palette returns the opaque colours of bytes in the order R, G, B.
func Palette(triples []byte) color.Palette {
	palette := make(color.Palette, len(triples)/3)
	for i := range palette {
		palette[i] = color.NRGBA{triples[3*i], triples[3*i+1], triples[3*i+2], 0xFF}
	}
	return palette
}

func (h header) palette(trailer []byte) color.Palette {
	pc := Palette([]byte(pcColors))
	switch {
	case trailer != nil:
		return Palette(trailer)
	case h.layout == indexed256:
		greys := make([]byte, 3*256)
		for i := range greys {
			greys[i] = byte(i / 3)
		}
		return Palette(greys)
	case h.layout == monochrome:
		return color.Palette{pc[0], pc[15]}
	case !h.hasColors():
		return pc[:1<<(h.bits*h.planes)]
	case h.isCGAScreen():
		first := h.firstCGAColor()
		return color.Palette{pc[h.colors[0]>>4], pc[first], pc[first+2], pc[first+4]}
	}
	return Palette(h.colors)[:1<<(h.bits*h.planes)]
}

func (h header) hasColors() bool { return h.version != 0 && h.version != 3 }

// isCGAScreen reports whether the header's colours are settings of the CGA card instead.
func (h header) isCGAScreen() bool { return h.layout == cga && h.width == 320 && h.height == 200 }

// firstCGAColor returns the PC colour of index 1. Indices 2 and 3 follow in steps of two.
func (h header) firstCGAColor() int {
	green, blue := h.colors[4], h.colors[5]
	cyan, bright := green <= blue, max(green, blue) > 200
	if h.paletteKind == 0 { // before PC Paintbrush 4
		cyan, bright = h.colors[3]&0x40 != 0, h.colors[3]&0x20 != 0
	}
	first := 2
	if cyan {
		first++
	}
	if bright {
		first += 8
	}
	return first
}
