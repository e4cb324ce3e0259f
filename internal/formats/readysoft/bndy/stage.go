package bndy

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/format"
)

// A stage is the canvas on which frames build up, and the viewport that pans over it.
type stage struct {
	src        *format.Source
	canvas     *image.Gray // of indices
	background *image.Gray // the canvas without its cels; nil unless COPY restores it
	origin     image.Point
	picture    *image.Paletted
}

func newStage(src *format.Source, bounds image.Rectangle, restore bool) *stage {
	allBlack := slices.Repeat(color.Palette{rgb555.Color(0)}, 256)
	s := &stage{src: src, canvas: image.NewGray(bounds), picture: image.NewPaletted(viewport, allBlack)}
	if restore {
		s.background = image.NewGray(bounds)
	}
	return s
}

// play checks all of a frame before it draws any, so that a damaged one leaves the picture as it was.
func (s *stage) play(f frame) error {
	if f.err != nil {
		return f.err
	}
	data := make([][]byte, len(f.chunks))
	for i, c := range f.chunks {
		data[i] = make([]byte, c.size)
		err := binio.ReadFull(s.src, data[i], c.offset)
		if err == nil && c.tag == "CELL" && !c.area.Empty() {
			var skip int
			skip, err = preamble(data[i], c.area.Dy())
			data[i] = data[i][skip:]
		}
		if err != nil {
			return fmt.Errorf("%s at offset %d: %w", c.tag, c.offset, err)
		}
	}
	for i, c := range f.chunks {
		s.apply(c, data[i])
	}
	clear(s.picture.Pix)
	blit(&image.Gray{Pix: s.picture.Pix, Stride: s.picture.Stride, Rect: viewport.Add(s.origin)}, s.canvas)
	return nil
}

func (s *stage) apply(c chunk, data []byte) {
	switch c.tag {
	case "BPAL":
		s.picture.Palette = slices.Clone(s.picture.Palette) // a writer may hold on to the old one
		for i := range min(len(data)/2, len(s.picture.Palette)) {
			s.picture.Palette[i] = rgb555.Color(binary.BigEndian.Uint16(data[2*i:]))
		}
	case "BAC8", "MVB8":
		strip := &image.Gray{Pix: data, Stride: c.area.Dx(), Rect: c.area}
		blit(s.canvas, strip)
		if s.background != nil {
			blit(s.background, strip)
		}
	case "MOVE":
		s.origin = c.area.Min
	case "COPY":
		if s.background != nil {
			copy(s.canvas.Pix, s.background.Pix)
		}
	case "CELL":
		if !c.area.Empty() {
			s.drawCel(c.area, data)
		}
	}
}

func (s *stage) drawCel(area image.Rectangle, data []byte) {
	celpix.Layout{Width: area.Dx(), Height: area.Dy(), Depth: 8, Packed: true}.Rows(data, func(y int, row []celpix.Pixel) {
		out := s.canvas.Pix[s.canvas.PixOffset(area.Min.X, area.Min.Y+y):]
		for x, p := range row {
			if p != celpix.Clear {
				out[x] = uint8(p)
			}
		}
	})
}

// blit copies where two images overlap.
func blit(dst, src *image.Gray) {
	both := dst.Rect.Intersect(src.Rect)
	for y := both.Min.Y; y < both.Max.Y; y++ {
		copy(dst.Pix[dst.PixOffset(both.Min.X, y):][:both.Dx()], src.Pix[src.PixOffset(both.Min.X, y):])
	}
}
