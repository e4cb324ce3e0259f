package sprite

import (
	"fmt"
	"image"
	"image/draw"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

const (
	maxFrames = 16 // that the game has room for
	maxSide   = 255
)

func encode(w *format.Writing, picture *media.Picture) error {
	if len(picture.Frames) > maxFrames {
		return fault.DoesNotFit("it has %d frames, and the game takes %d; remove some", len(picture.Frames), maxFrames)
	}
	palette, err := findPalette(w.Surroundings(), w.Option(paletteOption))
	if err != nil {
		return err
	}
	var originals []*image.Paletted
	if w.Original != nil {
		originals, _ = Frames(w.Original) // lost frames only give no hint
	}
	if len(picture.Frames) < len(originals) {
		w.Warn("it has %d frames, and the game may ask for all of the original's %d", len(picture.Frames), len(originals))
	}
	file, corner := []byte{byte(len(picture.Frames))}, picture.Bounds().Min
	for n, frame := range picture.Frames {
		area := frame.Image.Bounds().Add(frame.Offset.Sub(corner))
		if area.Max.X > maxSide || area.Max.Y > maxSide {
			return fault.DoesNotFit("frame %d is %d x %d pixels, and the limit is %d a side; scale or crop it", n, area.Max.X, area.Max.Y, maxSide)
		}
		var original *image.Paletted
		if n < len(originals) {
			original = originals[n]
			original.Palette = palette
		}
		indexed, err := fit.ToPalette(w, padded(frame.Image, area), palette, original)
		if err != nil {
			return fmt.Errorf("frame %d: %w", n, err)
		}
		file = append(append(file, byte(area.Max.X), byte(area.Max.Y)), indexed.Pix...)
	}
	return w.Put(file)
}

// padded turns an offset into transparent pixels, as the game draws every frame from one corner.
func padded(img image.Image, area image.Rectangle) image.Image {
	if area.Min == (image.Point{}) {
		return img
	}
	whole := image.NewNRGBA(image.Rectangle{Max: area.Max})
	draw.Draw(whole, area, img, image.Point{}, draw.Src)
	return whole
}
