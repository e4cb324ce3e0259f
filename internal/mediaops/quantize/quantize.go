// Package quantize reduces a picture to a palette. The standard library can map a picture to one, but cannot choose one.
package quantize

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"slices"
)

// Reduce returns an image of at most limit colours, which are exact where that many suffice.
// Pixels under half opacity share one transparent entry, and all others become opaque.
func Reduce(img image.Image, limit int) *image.Paletted {
	direct := image.NewNRGBA(image.Rectangle{Max: img.Bounds().Size()})
	draw.Draw(direct, direct.Rect, img, img.Bounds().Min, draw.Src)
	shades, ofPixel := gather(direct.Pix)
	reduced := image.NewPaletted(direct.Rect, nil)
	if slices.Contains(ofPixel, transparent) {
		reduced.Palette = color.Palette{color.NRGBA{}}
	}
	index := make([]uint8, len(shades))
	for _, b := range medianCut(shades, limit-len(reduced.Palette)) {
		for _, s := range b.shades {
			index[s.number] = uint8(len(reduced.Palette))
		}
		reduced.Palette = append(reduced.Palette, b.mean)
	}
	for i, number := range ofPixel {
		if number != transparent {
			reduced.Pix[i] = index[number]
		}
	}
	return reduced
}

const transparent = -1

type shade struct {
	rgb    [3]uint8
	number int32
	pixels int
}

// gather returns the different colours, and for each pixel the number of its own, or transparent.
func gather(pix []byte) (shades []shade, ofPixel []int32) {
	numbers := make(map[[3]uint8]int32)
	for ; len(pix) >= 4; pix = pix[4:] {
		if pix[3] < 0x80 {
			ofPixel = append(ofPixel, transparent)
			continue
		}
		rgb := [3]uint8(pix)
		number, seen := numbers[rgb]
		if !seen {
			number = int32(len(shades))
			numbers[rgb], shades = number, append(shades, shade{rgb: rgb, number: number})
		}
		shades[number].pixels++
		ofPixel = append(ofPixel, number)
	}
	return shades, ofPixel
}

// A box is shades that become one entry.
type box struct {
	shades []shade
	mean   color.NRGBA
	axis   int // the channel in which they differ most
	spread int // the squared error along it
}

func newBox(shades []shade) box {
	b := box{shades: shades}
	var mean [3]uint8
	for channel := range mean {
		var pixels, sum, spread int
		for _, s := range shades {
			pixels, sum = pixels+s.pixels, sum+s.pixels*int(s.rgb[channel])
		}
		mean[channel] = uint8((sum + pixels/2) / pixels)
		for _, s := range shades {
			d := int(s.rgb[channel]) - int(mean[channel])
			spread += s.pixels * d * d
		}
		if spread > b.spread {
			b.axis, b.spread = channel, spread
		}
	}
	b.mean = color.NRGBA{mean[0], mean[1], mean[2], 0xFF}
	return b
}

// medianCut splits the box with the greatest error at its mean, until there are enough or none has any.
func medianCut(shades []shade, limit int) []box {
	if len(shades) == 0 {
		return nil
	}
	boxes := []box{newBox(shades)}
	for len(boxes) < limit {
		worst := 0
		for i := range boxes {
			if boxes[i].spread > boxes[worst].spread {
				worst = i
			}
		}
		b := boxes[worst]
		if b.spread == 0 {
			break
		}
		slices.SortFunc(b.shades, func(p, q shade) int {
			return cmp.Or(cmp.Compare(p.rgb[b.axis], q.rgb[b.axis]), cmp.Compare(p.number, q.number))
		})
		mean := [3]uint8{b.mean.R, b.mean.G, b.mean.B}[b.axis]
		cut := slices.IndexFunc(b.shades, func(s shade) bool { return s.rgb[b.axis] >= mean && s.rgb[b.axis] > b.shades[0].rgb[b.axis] })
		boxes[worst] = newBox(b.shades[:cut])
		boxes = append(boxes, newBox(b.shades[cut:]))
	}
	return boxes
}
