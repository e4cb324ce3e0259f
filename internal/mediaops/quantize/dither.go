package quantize

import (
	"image"
	"image/color"
	"slices"
)

// Round moves each channel to the nearest of the levels that 4 to 8 bits give, and returns how many pixels moved.
// Dithering leaves alone the pixels that are on a level already.
func Round(img *image.NRGBA, bits int, dither bool) (moved int) {
	level := levels(bits)
	round := func(c color.NRGBA) color.NRGBA { return color.NRGBA{level[c.R], level[c.G], level[c.B], c.A} }
	if !dither {
		for p := img.Pix; len(p) >= 4; p = p[4:] {
			if r, g, b := level[p[0]], level[p[1]], level[p[2]]; r != p[0] || g != p[1] || b != p[2] {
				p[0], p[1], p[2], moved = r, g, b, moved+1
			}
		}
		return moved
	}
	diffuse(img, true, func(x, y int, wanted color.NRGBA) (color.NRGBA, bool) {
		if c := img.NRGBAAt(x, y); round(c) == c {
			return c, false
		}
		moved++
		img.SetNRGBA(x, y, round(wanted))
		return round(wanted), true
	})
	return moved
}

func levels(bits int) (level [256]uint8) {
	top := 1<<bits - 1
	for v := range level {
		n := (v*top + 127) / 255
		level[v] = uint8(n<<(8-bits) | n>>(2*bits-8))
	}
	return level
}

// Map gives each pixel of dst that is not settled the entry of its palette nearest to that pixel of src. settled may be nil.
func Map(dst *image.Paletted, src *image.NRGBA, settled []bool, dither bool) {
	colours := make([]color.NRGBA, len(dst.Palette))
	for i, c := range dst.Palette {
		colours[i] = color.NRGBAModel.Convert(c).(color.NRGBA)
	}
	found := make(map[color.NRGBA]uint8)
	diffuse(src, dither, func(x, y int, wanted color.NRGBA) (color.NRGBA, bool) {
		if settled != nil && settled[y*src.Rect.Dx()+x] {
			return wanted, false
		}
		index, known := found[wanted]
		if !known {
			index = uint8(nearest(colours, wanted))
			if len(found) < 1<<18 {
				found[wanted] = index
			}
		}
		dst.SetColorIndex(x, y, index)
		return colours[index], wanted.A > 0
	})
}

// nearest weighs the channels about as the eye does, and opacity above them all.
func nearest(colours []color.NRGBA, c color.NRGBA) (best int) {
	least := 1 << 30
	for i, p := range colours {
		r, g, b, a := int(p.R)-int(c.R), int(p.G)-int(c.G), int(p.B)-int(c.B), int(p.A)-int(c.A)
		if distance := 3*r*r + 4*g*g + 2*b*b + 16*a*a; distance < least {
			best, least = i, distance
		}
	}
	return best
}

// diffuse passes each pixel to choose, with the error of those before it spread by Floyd and Steinberg's weights
// if dither is set. choose returns the colour that it took, and whether its error is to be spread.
func diffuse(img *image.NRGBA, dither bool, choose func(x, y int, wanted color.NRGBA) (color.NRGBA, bool)) {
	width := img.Rect.Dx()
	here, below := make([][3]int, width+2), make([][3]int, width+2)
	for y := range img.Rect.Dy() {
		for x := range width {
			wanted := img.NRGBAAt(x, y)
			if wanted.A > 0 {
				for i, channel := range [...]*uint8{&wanted.R, &wanted.G, &wanted.B} {
					*channel = uint8(min(max(int(*channel)+here[x+1][i]/16, 0), 255))
				}
			}
			if got, spread := choose(x, y, wanted); spread && dither {
				for i, e := range [...]int{int(wanted.R) - int(got.R), int(wanted.G) - int(got.G), int(wanted.B) - int(got.B)} {
					here[x+2][i] += 7 * e
					below[x][i] += 3 * e
					below[x+1][i] += 5 * e
					below[x+2][i] += e
				}
			}
		}
		here, below = below, here
		clear(below)
	}
}

// Palette returns at most limit colours for an image, of so many bits a channel: those
// of Reduce, each then moved a few times to the mean of the pixels that are nearest to it.
func Palette(img *image.NRGBA, limit, bits int) (palette color.Palette) {
	shades, ofPixel := gather(img.Pix)
	if slices.Contains(ofPixel, transparent) {
		palette = color.Palette{color.NRGBA{}}
	}
	var means []color.NRGBA
	for _, b := range medianCut(shades, limit-len(palette)) {
		means = append(means, b.mean)
	}
	for range 4 {
		groups := make([][]shade, len(means))
		for _, s := range shades {
			i := nearest(means, color.NRGBA{s.rgb[0], s.rgb[1], s.rgb[2], 0xFF})
			groups[i] = append(groups[i], s)
		}
		for i, group := range groups {
			if len(group) > 0 {
				means[i] = newBox(group).mean
			}
		}
	}
	level := levels(bits)
	for _, c := range means {
		palette = append(palette, color.NRGBA{level[c.R], level[c.G], level[c.B], 0xFF})
	}
	return palette
}
