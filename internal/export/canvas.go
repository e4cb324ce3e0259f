package export

import (
	"image"
	"image/color"
	"image/draw"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// checkCanvas stops small frames that lie far apart from making a huge picture, or very many large ones.
func (j *Job) checkCanvas(size image.Point, count int) error {
	if err := j.Limits.CheckFrame(size.X, size.Y); err != nil {
		return err
	}
	if pixels := int64(size.X) * int64(size.Y) * int64(count); pixels > j.Limits.MemberBytes {
		return fault.OverLimit("%d frames of %d x %d pixels", count, size.X, size.Y)
	}
	return nil
}

// A canvas takes frames. It keeps their palette if all have the same one.
type canvas struct {
	draw.Image
	blank uint8 // the transparent index
}

// newCanvas needs a transparent entry in the palette if the frames leave gaps.
func newCanvas(size image.Point, frames []media.Frame, gaps bool) canvas {
	palette := sharedPalette(frames)
	blank := slices.IndexFunc(palette, isTransparent)
	if gaps && blank < 0 && palette != nil {
		blank, palette = len(palette), append(slices.Clip(palette), color.NRGBA{})
	}
	if palette == nil || len(palette) > 256 {
		return canvas{Image: image.NewNRGBA(image.Rectangle{Max: size})}
	}
	return canvas{image.NewPaletted(image.Rectangle{Max: size}, palette), uint8(max(blank, 0))}
}

func isTransparent(c color.Color) bool {
	_, _, _, alpha := c.RGBA()
	return alpha == 0
}

func sharedPalette(frames []media.Frame) (palette color.Palette) {
	for _, frame := range frames {
		indexed, ok := frame.Image.(*image.Paletted)
		if !ok || palette != nil && !slices.Equal(palette, indexed.Palette) {
			return nil
		}
		palette = indexed.Palette
	}
	return palette
}

func (c canvas) clear() {
	switch img := c.Image.(type) {
	case *image.NRGBA:
		clear(img.Pix)
	case *image.Paletted:
		for i := range img.Pix {
			img.Pix[i] = c.blank
		}
	}
}

// put copies pixels as they are. image/draw would premultiply them, and search the palette for each.
func (c canvas) put(img image.Image, at image.Point) {
	size := img.Bounds().Size()
	for y := range size.Y {
		switch to := c.Image.(type) {
		case *image.Paletted:
			from := img.(*image.Paletted)
			copy(to.Pix[to.PixOffset(at.X, at.Y+y):], from.Pix[y*from.Stride:][:size.X])
		case *image.NRGBA:
			if from, ok := img.(*image.NRGBA); ok {
				copy(to.Pix[to.PixOffset(at.X, at.Y+y):], from.Pix[y*from.Stride:][:4*size.X])
				continue
			}
			for x := range size.X {
				to.Set(at.X+x, at.Y+y, img.At(x, y))
			}
		}
	}
}
