package media

import (
	"image"
	"time"
)

// A Picture is a still, an animation or a set of pictures. A still has one frame, and no frame of a set has a Duration.
type Picture struct {
	// Frames holds at least one, in the order in which they are stored.
	Frames []Frame
	// Regions name areas of the first frame, such as the glyphs of a font.
	Regions []Region
}

// A Frame is one image of a Picture. Frames of one Picture may differ in size.
type Frame struct {
	// Image is an *image.Paletted where the file has a palette, and otherwise
	// an *image.NRGBA. Its bounds start at (0, 0).
	Image image.Image
	// Offset places the image's top left corner relative to the animation's anchor.
	Offset image.Point
	// Duration is how long the frame shows. It is 0 in a still, and in a frame that an animation holds but does not show.
	Duration time.Duration
}

// A Region is a named area of an image.
type Region struct {
	Name   string
	Bounds image.Rectangle
}

// Still returns a Picture of one image.
func Still(img image.Image) *Picture { return &Picture{Frames: []Frame{{Image: img}}} }

// Kind returns KindImage.
func (*Picture) Kind() Kind { return KindImage }

// Bounds returns the area that all frames cover, relative to the anchor.
func (p *Picture) Bounds() image.Rectangle {
	var all image.Rectangle
	for _, frame := range p.Frames {
		all = all.Union(frame.Image.Bounds().Add(frame.Offset))
	}
	return all
}
