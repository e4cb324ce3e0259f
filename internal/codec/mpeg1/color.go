package mpeg1

import "image"

// Draw converts a picture into the top left of dst. MPEG's levels are those of BT.601,
// with black at 16, so image/draw, which takes them as JPEG's, would wash it out.
func Draw(dst *image.NRGBA, p *image.YCbCr) {
	for y := range p.Rect.Dy() {
		out := dst.Pix[y*dst.Stride:]
		blues, reds := p.Cb[y/2*p.CStride:], p.Cr[y/2*p.CStride:]
		var r, g, b int32
		for x, luma := range p.Y[y*p.YStride:][:p.Rect.Dx()] {
			if x&1 == 0 {
				cb, cr := int32(blues[x/2])-128, int32(reds[x/2])-128
				r, g, b = 104597*cr, -25675*cb-53279*cr, 132201*cb
			}
			l, pixel := 76309*(int32(luma)-16)+1<<15, out[4*x:4*x+4:4*x+4]
			pixel[0], pixel[1], pixel[2], pixel[3] = limit((l+r)>>16), limit((l+g)>>16), limit((l+b)>>16), 0xFF
		}
	}
}
