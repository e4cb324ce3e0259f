package font

import (
	"image"

	"github.com/trowel/trowel/internal/binio"
)

// A glyph unpacks 16-bit packets into its place on the sheet.
type glyph struct {
	sheet  *image.Paletted
	bounds image.Rectangle
	bits   binio.Bits
	depth  int
	x, y   int
}

// draw reports whether the data held the whole glyph.
func (g *glyph) draw() bool {
	// Some packets draw nothing, and every glyph could share a long row of those.
	for left := 2*(g.bounds.Dx()+1)*g.bounds.Dy() + 16; g.y < g.bounds.Dy() && !g.bits.Overrun(); left-- {
		if left == 0 {
			return false
		}
		if packet := g.bits.Read(16); g.depth == 3 {
			g.packet3(packet)
		} else {
			g.packet5(packet)
		}
		if g.x >= g.bounds.Dx() {
			g.skipRows(1)
		}
	}
	return !g.bits.Overrun()
}

// packet3 draws a packet of a 3-bit font, whose kind is told by its highest set bits.
func (g *glyph) packet3(p uint32) {
	switch {
	case p>>15 == 1:
		g.pixels(p, 5)
	case p>>14 == 1:
		g.pixels(p>>8, 2)
		g.tail(p & 0xFF)
	case p>>13 == 1:
		g.pixels(p>>8, 1)
		g.tail(p & 0xFF)
	case p>>11 == 3:
		g.skipRows(int(p & 0xFF))
	case p>>12 == 1:
		g.tail(p & 0xFF)
	default:
		g.pixels(p, 4)
	}
}

// tail draws the low byte of a packet: the end of the row, a run, or a copy from above.
func (g *glyph) tail(t uint32) {
	switch {
	case t == 0:
		g.x = g.bounds.Dx()
	case t < 0x80:
		g.run(t>>3, t&7)
	default:
		g.copyDown(t>>2&31, t&3)
	}
}

// packet5 is packet3 for a 5-bit font.
func (g *glyph) packet5(p uint32) {
	switch {
	case p>>15 == 1:
		g.pixels(p, 3)
	case p>>14 == 1:
		g.skipRows(int(p & 0xFF))
	case p>>13 == 1:
		g.run(p>>5&31, p&31)
	case p>>12 == 1:
		g.copyDown(p>>3&31, p&7)
	case p == 0:
		g.x = g.bounds.Dx()
	default:
		g.pixels(p, 2)
	}
}

// pixels draws the count values in the low bits of p, highest first.
func (g *glyph) pixels(p uint32, count int) {
	for i := count - 1; i >= 0; i-- {
		g.run(1, p>>(i*g.depth)&(1<<g.depth-1))
	}
}

func (g *glyph) run(count, value uint32) {
	for ; count > 0 && g.x < g.bounds.Dx(); count, g.x = count-1, g.x+1 {
		g.sheet.SetColorIndex(g.bounds.Min.X+g.x, g.bounds.Min.Y+g.y, uint8(value))
	}
}

// copyDown repeats pixels from up + 1 rows above.
func (g *glyph) copyDown(count, up uint32) {
	for range count {
		var value uint8
		if y := g.y - int(up) - 1; y >= 0 {
			value = g.sheet.ColorIndexAt(g.bounds.Min.X+g.x, g.bounds.Min.Y+y)
		}
		g.run(1, uint32(value))
	}
}

func (g *glyph) skipRows(n int) { g.x, g.y = 0, g.y+n }
