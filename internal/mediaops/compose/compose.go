// Package compose turns the images of today's formats, and the patches of their animations, into whole frames.
package compose

import (
	"image"
	"image/color"
	"image/draw"
	"slices"
	"time"

	"github.com/trowel/trowel/media"
)

// Plain returns an image as a media.Frame holds it.
func Plain(img image.Image) image.Image {
	switch img.(type) {
	case *image.Paletted, *image.NRGBA:
		if img.Bounds().Min == (image.Point{}) {
			return img
		}
	}
	return Crop(img, img.Bounds())
}

// Crop copies an area of an image to (0, 0). A palette is kept.
func Crop(img image.Image, area image.Rectangle) image.Image {
	if indexed, ok := img.(*image.Paletted); ok {
		out := image.NewPaletted(image.Rectangle{Max: area.Size()}, indexed.Palette)
		for y := range area.Dy() {
			copy(out.Pix[y*out.Stride:][:out.Stride], indexed.Pix[indexed.PixOffset(area.Min.X, area.Min.Y+y):])
		}
		return out
	}
	return cropDirect(img, area)
}

// NRGBA copies an image to (0, 0) without touching the colours of transparent pixels.
func NRGBA(img image.Image) *image.NRGBA { return cropDirect(img, img.Bounds()) }

func cropDirect(img image.Image, area image.Rectangle) *image.NRGBA {
	out := image.NewNRGBA(image.Rectangle{Max: area.Size()})
	for y := range area.Dy() {
		for x := range area.Dx() {
			out.SetNRGBA(x, y, straight(img.At(area.Min.X+x, area.Min.Y+y)))
		}
	}
	return out
}

// straight spares a colour the premultiplying that would round it.
func straight(c color.Color) color.NRGBA {
	if deep, ok := c.(color.NRGBA64); ok {
		return color.NRGBA{uint8(deep.R >> 8), uint8(deep.G >> 8), uint8(deep.B >> 8), uint8(deep.A >> 8)}
	}
	return color.NRGBAModel.Convert(c).(color.NRGBA)
}

// Disposal says what becomes of a patch after its frame. The values are APNG's.
type Disposal int

// The disposals.
const (
	Stay Disposal = iota
	Clear
	Undo
)

// A Film gathers frames.
type Film struct {
	media.Picture
	now    *image.NRGBA
	ground image.Image
}

// New returns a Film that starts transparent.
func New(width, height int) *Film {
	return &Film{now: image.NewNRGBA(image.Rect(0, 0, width, height)), ground: image.Transparent}
}

// OnBlack makes a new Film start black, and clear its patches to black.
func (f *Film) OnBlack() {
	f.ground = image.Black
	draw.Draw(f.now, f.now.Rect, f.ground, image.Point{}, draw.Src)
}

// Add makes a frame of a patch, which is blended over the picture so far or replaces its area.
func (f *Film) Add(patch image.Image, at image.Point, duration time.Duration, blend bool, after Disposal) {
	frame := &image.NRGBA{Pix: slices.Clone(f.now.Pix), Stride: f.now.Stride, Rect: f.now.Rect}
	area := image.Rectangle{at, at.Add(patch.Bounds().Size())}
	shift := patch.Bounds().Min.Sub(at)
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			switch c := straight(patch.At(x+shift.X, y+shift.Y)); {
			case !blend || c.A == 0xFF || frame.NRGBAAt(x, y).A == 0:
				frame.SetNRGBA(x, y, c)
			case c.A > 0:
				draw.Draw(frame, image.Rect(x, y, x+1, y+1), image.NewUniform(c), image.Point{}, draw.Over)
			}
		}
	}
	var shown image.Image = frame
	if !blend && area == frame.Rect { // its indices may tell equal colours apart
		shown = Plain(patch)
	}
	f.Frames = append(f.Frames, media.Frame{Image: shown, Duration: duration})
	if after != Undo {
		copy(f.now.Pix, frame.Pix)
	}
	if after == Clear {
		draw.Draw(f.now, area, f.ground, image.Point{}, draw.Src)
	}
}
