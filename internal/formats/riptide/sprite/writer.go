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

// MemoryOption is by default what the tightest level of version 1.1, its boss's, was seen to have left in DOSBox.
var MemoryOption = format.Option{Key: "spare-memory", Help: "when writing, how many bytes the sprites may grow by in all",
	Default: "89000", Max: 1 << 30, ForWriting: true}

// CheckGrowth refuses more bytes of sprites than the game has memory for.
func CheckGrowth(w *format.Writing, growth int64) error {
	if spare := w.Int(MemoryOption); growth > int64(spare) {
		return fault.DoesNotFit("the sprites grow by %d bytes, and the game's tightest level has memory for %d; "+
			"use smaller or fewer frames, or raise --set %s=BYTES for a sprite that only other levels load",
			growth, spare, MemoryOption.Key)
	}
	return nil
}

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
			return fault.DoesNotFit("frame %d is %d x %d pixels, and the limit is %d a side; scale or crop it",
				n, area.Max.X, area.Max.Y, maxSide)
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
	if err := CheckGrowth(w, int64(len(file))-w.Surroundings().Size()); err != nil {
		return err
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
