package mpeg1

import (
	"encoding/binary"
	"image"
	"math"
	"sync"
)

// colorTables count in quarters of a level. Luma is offset by blackAt, so that every sum is an index of level.
type colorTables struct {
	luma, red, greenOfBlue, greenOfRed, blue [256]int32
	level                                    [4096]uint8
}

const blackAt = 1536

var sharedColors = sync.OnceValue(func() *colorTables {
	t := new(colorTables)
	for n := range t.luma {
		times := func(factor float64) int32 { return int32(math.Round(4 * factor * float64(n-128))) }
		t.luma[n] = blackAt + int32(math.Floor(4*255*float64(n-16)/219)) // level rounds, and twice would lift some greys
		t.red[n], t.blue[n] = times(1.59603), times(2.01723)
		t.greenOfBlue[n], t.greenOfRed[n] = times(-0.39176), times(-0.81297)
	}
	for n := range t.level {
		t.level[n] = limit(int32(n-blackAt+2) >> 2)
	}
	return t
})

func (t *colorTables) pixel(luma byte, r, g, b int32) uint32 {
	l := t.luma[luma]
	return uint32(t.level[(l+r)&4095]) | uint32(t.level[(l+g)&4095])<<8 | uint32(t.level[(l+b)&4095])<<16 | 0xFF<<24
}

// Draw converts a picture into the top left of dst. MPEG's levels are those of BT.601,
// with black at 16, so image/draw, which takes them as JPEG's, would wash it out.
func Draw(dst *image.NRGBA, p *image.YCbCr) {
	t, width := sharedColors(), p.Rect.Dx()
	for y := range p.Rect.Dy() {
		out, lumas := dst.Pix[y*dst.Stride:][:4*width], p.Y[y*p.YStride:]
		blues := p.Cb[y/2*p.CStride:][:(width+1)/2]
		reds := p.Cr[y/2*p.CStride:][:len(blues)]
		done := drawQuickly(out, lumas, blues, reds)
		t.drawRow(out[4*done:], lumas[done:], blues[done/2:], reds[done/2:])
	}
}

func (t *colorTables) drawRow(out, lumas, blues, reds []byte) {
	for x, cb := range blues {
		cr, pair := reds[x], lumas[2*x:2*x+2:2*x+2]
		r, g, b := t.red[cr], t.greenOfBlue[cb]+t.greenOfRed[cr], t.blue[cb]
		if left := t.pixel(pair[0], r, g, b); 8*x+8 <= len(out) {
			binary.LittleEndian.PutUint64(out[8*x:8*x+8:8*x+8], uint64(t.pixel(pair[1], r, g, b))<<32|uint64(left))
		} else {
			binary.LittleEndian.PutUint32(out[8*x:], left)
		}
	}
}
