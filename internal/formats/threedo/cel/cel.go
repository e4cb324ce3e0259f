// Package cel reads and writes 3DO cels, the console's sprites, and chains of them.
package cel

import (
	"fmt"
	"image"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
	"github.com/trowel/trowel/media"
)

// Format is a file of one cel.
var Format = &format.Format{
	ID:       "cel",
	Title:    "3DO cel",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Probe:    func(src *format.Source) format.Match { return probe(src, 1) },
	Describe: describe,
	Parts:    format.OnePart(Decode),
	Options:  writeOptions,
	Write:    format.Writers{Encode: format.EncodePicture(encodeStill)},
}

// Anim is a file of several cels, with or without an ANIM chunk.
var Anim = &format.Format{
	ID:       "anim",
	Title:    "3DO cel animation",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Options:  append([]format.Option{fpsOption, chainOption}, writeOptions...),
	Probe:    func(src *format.Source) format.Match { return probe(src, 2) },
	Describe: describe,
	Parts:    format.OnePart(Decode),
	Write:    format.Writers{Encode: format.EncodePicture(encodeAnim)},
}

var fpsOption = format.Option{Key: "fps", Help: "frames a second, where the file does not say", Default: "15", Min: 1, Max: 60}

// probe tells one frame from two or more. It gives up if many other chunks come before the first CCB.
func probe(src *format.Source, want int) format.Match {
	if !chunks.Opens(src.Head()) {
		return format.Match{}
	}
	var control bool
	var frames, others int
	chunks.Walk(src.BigEndian(), func(tag string, body *binio.Reader) bool {
		switch {
		case tag == "CCB ":
			control = control || body.Size() == controlSize && body.U32("version") == 0
		case tag == "PDAT" && control:
			frames++
		case !control:
			others++
		}
		return frames < 2 && others < 64 && (tag != "IMAG" || control)
	})
	if frames == 0 && want == 1 && src.Has(0, "CCB \x00\x00\x00\x50\x00\x00\x00\x00") {
		return format.Match{Score: format.Likely} // cut short, which decoding reports
	}
	return format.MatchIf(frames == want, format.Certain)
}

func describe(src *format.Source) (format.Facts, error) {
	c, err := readChain(src)
	if len(c.frames) == 0 {
		return nil, err
	}
	first := c.frames[0].layout
	facts := format.Facts{"width": first.Width, "height": first.Height, "frames": len(c.frames),
		"depth": first.Depth, "coded": first.Coded, "packed": first.Packed}
	if c.period > 0 && len(c.frames) > 1 {
		facts["fps"] = format.Rounded(1 / c.period.Seconds())
	}
	for key, text := range c.notes {
		facts[key] = text
	}
	return facts, err
}

// Decode reads a cel or a chain of cels.
func Decode(src *format.Source) (*media.Picture, error) {
	c, err := readChain(src)
	var losses fault.Losses
	losses.Add(err)
	if c.period == 0 {
		c.period = time.Second / time.Duration(src.Int(fpsOption))
	}
	animated := c.isAnimation(src)
	picture, budget := new(media.Picture), src.PixelBudget()
	for n, f := range c.frames {
		if err := budget.Take(f.layout.Width, f.layout.Height); err != nil {
			losses.Add(err)
			break
		}
		img, err := f.decode(src)
		if err != nil {
			losses.Add(fmt.Errorf("frame %d: %w", n, err))
		}
		if img == nil {
			continue
		}
		frame := media.Frame{Image: img, Offset: f.position, Duration: c.period}
		if !animated {
			frame.Duration = 0
		} else if c.isMask(src, n) {
			src.Warn("some frames are edge masks, which animations leave out; --to png writes them too")
			frame.Duration = 0
		}
		picture.Frames = append(picture.Frames, frame)
	}
	if len(picture.Frames) == 0 {
		return nil, losses.Err()
	}
	if len(picture.Frames) == 1 {
		picture.Frames[0].Duration = 0
	}
	anchor(picture)
	return picture, losses.Err()
}

func (f frame) decode(src *format.Source) (image.Image, error) {
	data := f.pixels.Bytes("pixels", f.pixels.Size())
	if err := f.pixels.Recover(); err != nil {
		return nil, err
	}
	var short error
	if missing := f.layout.Missing(len(data)); missing > 0 {
		short = fault.Damaged("the pixel data is %d bytes short, and zeros stand in", missing)
	}
	if f.layout.Coded && f.plut == nil {
		src.Warn("there is no palette, as the game supplies one; indices are shown as greys")
		f.plut = celpix.Greys(f.layout.Depth)
	}
	return f.layout.Decode(data, f.plut), short
}

// anchor moves the frames to the origin together. Positions that no screen
// could hold are leftovers that the game overwrites, and are dropped.
func anchor(picture *media.Picture) {
	const screen = 384
	var largest image.Point
	for _, frame := range picture.Frames {
		size := frame.Image.Bounds().Size()
		largest = image.Pt(max(largest.X, size.X), max(largest.Y, size.Y))
	}
	bounds := picture.Bounds()
	scattered := bounds.Dx() > largest.X+screen || bounds.Dy() > largest.Y+screen
	for i := range picture.Frames {
		frame := &picture.Frames[i]
		frame.Offset = frame.Offset.Sub(bounds.Min)
		if scattered {
			frame.Offset = image.Point{}
		}
	}
}
