package importer

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/compose"
	"github.com/trowel/trowel/media"
)

const dropHint = "--set transparency=drop takes it as it is"

// unflatten applies unflattened to each frame of an edit. original returns the image that a frame stands for.
func (im Importer) unflatten(now, then *media.Picture, original func(n int) image.Image) (err error) {
	for n := range now.Frames {
		frame := &now.Frames[n]
		if !isOpaque(frame.Image) {
			continue
		}
		frame.Image, err = im.unflattened(frame.Image, original(n), then)
		if err != nil && len(now.Frames) > 1 {
			return fmt.Errorf("frame %d: %w", n, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// unflattened refuses an image that shows the original's outline on one opaque colour, or clears that colour if asked to.
// No file tells whether an editor flattened it or the user filled it, as editors keep or drop a full alpha channel as they like.
func (im Importer) unflattened(now, then image.Image, original *media.Picture) (image.Image, error) {
	isFont := len(original.Regions) > 0 // whose encoder tells ink from any background
	if isFont || !isOpaque(now) || isOpaque(then) || im.Option(transparencyOption) == "drop" {
		return now, nil
	}
	const flat = "it is wholly opaque, and the original has transparent pixels"
	restored, background := withBackgroundCleared(now, then)
	switch keep := im.Option(transparencyOption) == "keep"; {
	case restored == nil && !keep: // it is another picture
		return now, nil
	case restored == nil:
		return nil, fault.DoesNotFit("%s, which Trowel cannot find in it; save it with its transparency, or %s", flat, dropHint)
	case keep:
		return restored, nil
	}
	return nil, fault.DoesNotFit("%s; --set transparency=keep makes its background of #%02x%02x%02x transparent again, and %s",
		flat, background.R, background.G, background.B, dropHint)
}

func isOpaque(img image.Image) bool {
	opaque, knows := img.(interface{ Opaque() bool })
	return knows && opaque.Opaque()
}

// withBackgroundCleared undoes the flattening of an edit on one colour. It returns nil if the edit shows no such colour.
// A pixel that was not painted is the original's again, so the colour stays where the original has it too.
func withBackgroundCleared(now, then image.Image) (*image.NRGBA, color.NRGBA) {
	if now.Bounds() != then.Bounds() {
		return nil, color.NRGBA{}
	}
	edited, original := compose.NRGBA(now), compose.NRGBA(then)
	background, found := backgroundOf(edited, original)
	if !found || isPaintedOver(edited, original, background) {
		return nil, background
	}
	for y := range edited.Rect.Dy() {
		for x := range edited.Rect.Dx() {
			switch c, old := edited.NRGBAAt(x, y), original.NRGBAAt(x, y); {
			case isFlattened(c, old, background):
				edited.SetNRGBA(x, y, old)
			case c == background:
				edited.SetNRGBA(x, y, color.NRGBA{})
			}
		}
	}
	return edited, background
}

// backgroundOf returns the colour that an edit has in most of the places where the original is wholly transparent.
func backgroundOf(edited, original *image.NRGBA) (background color.NRGBA, found bool) {
	counts, places := map[color.NRGBA]int{}, 0
	for y := range edited.Rect.Dy() {
		for x := range edited.Rect.Dx() {
			if original.NRGBAAt(x, y).A != 0 {
				continue
			}
			c := edited.NRGBAAt(x, y)
			places++
			counts[c]++
			if counts[c] > counts[background] {
				background = c
			}
		}
	}
	return background, 2*counts[background] > places
}

// isPaintedOver reports whether most of what the original shows has turned into the background, so that no outline is left.
func isPaintedOver(edited, original *image.NRGBA, background color.NRGBA) bool {
	shown, gone := 0, 0
	for y := range edited.Rect.Dy() {
		for x := range edited.Rect.Dx() {
			c, old := edited.NRGBAAt(x, y), original.NRGBAAt(x, y)
			if old.A == 0 {
				continue
			}
			shown++
			if c == background && !isFlattened(c, old, background) {
				gone++
			}
		}
	}
	return 2*gone > shown
}

// isFlattened reports whether c is old laid over the background, allowing for an editor's rounding where the two are blended.
func isFlattened(c, old, background color.NRGBA) bool {
	slack := 0
	if old.A != 0 && old.A != 0xFF {
		slack = 2
	}
	near := func(level, over, under uint8) bool {
		blend := (int(over)*int(old.A) + int(under)*(0xFF-int(old.A))) / 0xFF
		return max(int(level)-blend, blend-int(level)) <= slack
	}
	return near(c.R, old.R, background.R) && near(c.G, old.G, background.G) && near(c.B, old.B, background.B)
}

// onCanvas returns a frame as an APNG or a GIF of its animation shows it.
func onCanvas(frame *media.Frame, canvas image.Rectangle) image.Image {
	area := frame.Image.Bounds().Add(frame.Offset)
	if area == canvas {
		return frame.Image
	}
	whole := image.NewNRGBA(image.Rectangle{Max: canvas.Size()})
	draw.Draw(whole, area.Sub(canvas.Min), frame.Image, image.Point{}, draw.Src)
	return whole
}
