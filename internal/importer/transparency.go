package importer

import (
	"fmt"
	"image"
	"image/color"
	"image/draw"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/compose"
	"github.com/trowel/trowel/media"
)

const dropHint = "--set transparency=drop takes it as it is"

// unflatten applies unflattened to each frame of an edit. original returns the image that a frame stands for.
func (im Importer) unflatten(file *format.Source, now, then *media.Picture, original func(n int) image.Image) (err error) {
	for n := range now.Frames {
		frame := &now.Frames[n]
		frame.Image, err = im.unflattened(file, frame.Image, original(n), then)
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
func (im Importer) unflattened(file *format.Source, now, then image.Image, original *media.Picture) (image.Image, error) {
	isFont := len(original.Regions) > 0 // whose encoder tells ink from any background
	if isFont || isOpaque(then) || im.Option(transparencyOption) == "drop" {
		return now, nil
	}
	const flat = "it is opaque where the original is transparent"
	keep := im.Option(transparencyOption) == "keep"
	f := flatteningOf(now, then, keep)
	switch {
	case f == nil && !isOpaque(now):
		return now, nil
	case f == nil && keep:
		file.Warn("%s; transparency=keep finds no background in it, so it keeps no transparency", flat)
		return now, nil
	case f == nil:
		file.Warn("%s; it is taken for a new picture, and keeps no transparency", flat)
		return now, nil
	case f.isBlurred():
		return nil, fault.DoesNotFit("%s; its background is blurred, as in a JPEG, and cannot be cleared again; "+
			"save it as a PNG with its transparency, or %s", flat, dropHint)
	case !keep:
		return nil, fault.DoesNotFit("%s; --set transparency=keep makes its background of #%02x%02x%02x transparent again, and %s",
			flat, f.background.R, f.background.G, f.background.B, dropHint)
	}
	if madeHoles := f.clear(); madeHoles {
		file.Warn("it has the background's colour in places that the original shows, and those become transparent too")
	}
	return f.edited, nil
}

func isOpaque(img image.Image) bool {
	opaque, knows := img.(interface{ Opaque() bool })
	return knows && opaque.Opaque()
}

// A flattening is an edit that shows the outline of its original on one colour.
type flattening struct {
	edited, original *image.NRGBA
	background       color.NRGBA
}

// flatteningOf returns nil for an edit that is another picture, or that has kept its transparency.
// If the user has said that it is flattened, its figure may have moved away from the old outline.
func flatteningOf(now, then image.Image, mayHaveMoved bool) *flattening {
	if now.Bounds() != then.Bounds() {
		return nil
	}
	f := &flattening{edited: compose.NRGBA(now), original: compose.NRGBA(then)}
	f.findBackground()
	if f.background.A != 0xFF {
		return nil
	}
	c := f.count()
	if 2*c.filled <= c.empty {
		return nil
	}
	const fewPixels = 64 // in an edit that still has transparency, so few are more likely painted
	if !isOpaque(now) && (4*c.filled < 3*c.empty || c.filled < fewPixels) {
		return nil
	}
	showsOutline, isPlain := 2*c.gone <= c.shown, c.other == 0
	if showsOutline || mayHaveMoved && !isPlain {
		return f
	}
	return nil
}

// places gives the position of each pixel, and its colours in the edit and in the original.
func (f *flattening) places(visit func(x, y int, c, old color.NRGBA)) {
	for y := range f.edited.Rect.Dy() {
		for x := range f.edited.Rect.Dx() {
			visit(x, y, f.edited.NRGBAAt(x, y), f.original.NRGBAAt(x, y))
		}
	}
}

// findBackground takes the commonest colour of the places where the original is wholly transparent.
func (f *flattening) findBackground() {
	counts := map[color.NRGBA]int{}
	f.places(func(_, _ int, c, old color.NRGBA) {
		if old.A == 0 {
			counts[c]++
			if counts[c] > counts[f.background] {
				f.background = c
			}
		}
	})
}

// isNearBackground allows for the noise of lossy compression.
func (f *flattening) isNearBackground(c color.NRGBA) bool {
	const noise = 16
	near := func(a, b uint8) bool { return max(a, b)-min(a, b) <= noise }
	return c.A == 0xFF && near(c.R, f.background.R) && near(c.G, f.background.G) && near(c.B, f.background.B)
}

// A census counts the pixels of a flattening.
type census struct {
	empty, filled int // that are transparent in the original, and those of them that have the background's colour
	shown, gone   int // that the original shows, and those of them that have turned into the background
	other         int // that have another colour than the background
}

func (f *flattening) count() (n census) {
	f.places(func(_, _ int, c, old color.NRGBA) {
		if old.A == 0 {
			n.empty++
		} else {
			n.shown++
		}
		switch {
		case !f.isNearBackground(c):
			n.other++
		case old.A == 0:
			n.filled++
		case !isFlattened(c, old, f.background):
			n.gone++
		}
	})
	return n
}

// isBlurred reports whether enough of the background is slightly off to leave a fringe along half of the outline.
func (f *flattening) isBlurred() bool {
	var outline, fringe int
	isShown := func(x, y int) bool { return f.original.NRGBAAt(x, y).A != 0 }
	f.places(func(x, y int, c, old color.NRGBA) {
		if old.A != 0 {
			return
		}
		if isShown(x-1, y) || isShown(x+1, y) || isShown(x, y-1) || isShown(x, y+1) {
			outline++
		}
		if c != f.background && f.isNearBackground(c) {
			fringe++
		}
	})
	return 2*fringe > outline
}

// clear makes the background transparent. A pixel that was not painted is the original's again,
// so the colour stays where the original has it too.
func (f *flattening) clear() (madeHoles bool) {
	f.places(func(x, y int, c, old color.NRGBA) {
		switch {
		case isFlattened(c, old, f.background):
			f.edited.SetNRGBA(x, y, old)
		case c == f.background:
			f.edited.SetNRGBA(x, y, color.NRGBA{})
			madeHoles = true
		}
	})
	return madeHoles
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
	return c.A == 0xFF && near(c.R, old.R, background.R) && near(c.G, old.G, background.G) && near(c.B, old.B, background.B)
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
