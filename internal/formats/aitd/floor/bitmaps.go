package floor

import (
	"fmt"
	"image"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/media"
)

// MasksEnding is that of the entries of a MASK archive.
const MasksEnding = ".masks"

// Masks is the shapes of one camera's masks in the second game, as runs of pixels.
var Masks = &format.Format{
	ID:       "aitd-masks",
	Title:    "Alone in the Dark 2 masks",
	Kind:     media.KindImage,
	Evidence: format.Documented,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(game.Word(src.Head(), 2) == 0 && src.HasEnding(MasksEnding) && AreMasks(src), format.Likely)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		shapes, err := listShapes(src)
		return format.Facts{"masks": len(shapes)}, err
	},
	Parts: func(src *format.Source) ([]format.Part, error) {
		shapes, err := listShapes(src)
		parts := make([]format.Part, len(shapes))
		for i, s := range shapes {
			parts[i] = format.NewPart(s.name, func() (*media.Picture, error) {
				stencil := newStencil()
				err := s.draw(src, stencil)
				return cutOut(stencil, backdropOf(src, game.ArchiveName(src), format.LeadingNumber(src.Name()))), err
			})
		}
		parts, tooMany := limited(src, parts)
		return parts, fault.Join(err, tooMany)
	},
}

// Nothing stands where there is no shape, or no entry at all.
const Nothing = "rien"

type shape struct {
	name string
	at   int64
}

// AreMasks reports whether src has shapes, and the first of them is sound.
func AreMasks(src *format.Source) bool {
	shapes, err := listShapes(src)
	return err == nil && len(shapes) > 0 && shapes[0].draw(src, &image.Paletted{}) == nil
}

// offsets reads a table whose first offset is its size. They count from its start.
func offsets(r *binio.Reader, name string) (all []int64) {
	start := r.Pos()
	if r.Remaining() == 0 || string(r.Peek(4)) == Nothing {
		return nil
	}
	for r.Err() == nil && (all == nil || r.Pos() < all[0]) {
		offset := int64(r.U32(name))
		if all == nil {
			r.Check(offset >= 4 && offset%4 == 0, "a table cannot be %d bytes long", offset)
		}
		if r.Check(start+offset <= r.Size(), "it is %d, past the end", offset) {
			all = append(all, start+offset)
		}
	}
	return all
}

func listShapes(src *format.Source) (shapes []shape, err error) {
	r := src.LittleEndian()
	views, read := offsets(r, "view offset"), int64(0)
	var losses fault.Losses
	losses.Add(r.Recover())
	for v, at := range views {
		if at == 0 || at < read || v+1 < len(views) && views[v+1] == at { // a view without masks
			continue
		}
		r.Goto("view", at)
		masks := offsets(r, "mask offset")
		losses.Add(r.Recover())
		read = r.Pos()
		for m, at := range masks {
			r.Goto("mask", at)
			if at >= read && r.Remaining() > 0 && string(r.Peek(4)) != Nothing {
				shapes = append(shapes, shape{fmt.Sprintf("view%d-mask%d", v, m), at})
			}
		}
	}
	return shapes, losses.Err()
}

func (s shape) draw(src *format.Source, stencil *image.Paletted) error {
	r := src.LittleEndian().At(s.name, s.at, src.Size()-s.at)
	left, top := int(r.S16("left")), int(r.S16("top"))
	r.U16("right")
	r.U16("bottom")
	width, height := int(r.U16("width")), int(r.U16("height"))
	r.Check(width <= 1024 && height <= 1024, "a mask cannot be %d x %d pixels", width, height)
	for y := 0; y < height && r.Err() == nil; y++ {
		x, count := left, int64(r.U16("run count"))
		r.Check(count <= int64(width)+1, "it is %d, in a row of %d pixels", count, width)
		for runs := r.Bytes("runs", 2*count); len(runs) > 0; runs = runs[2:] {
			x += int(runs[0]) + int(runs[1])
			if runs[1] > 0 {
				span(stencil, top+y, x-int(runs[1]), x-1)
			}
		}
	}
	return r.Err()
}
