// Package backdrop reads and writes the full-screen pictures of Alone in the Dark, and reads its palettes and films.
package backdrop

import (
	"fmt"
	"image"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Format is a DOS picture, or a 3DO file of one or more pages.
var Format = &format.Format{
	ID:       "aitd-backdrop",
	Title:    "Alone in the Dark backdrop",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Options:  []format.Option{layoutOption, colorsOption, fit.Reduce},
	Probe:    probe,
	Describe: func(src *format.Source) (format.Facts, error) {
		l, err := readLayout(src)
		if l.pages == 0 {
			return nil, err
		}
		return format.Facts{"width": l.width, "height": l.height, "frames": l.pages, "layout": l.name}, err
	},
	Parts: parts,
	Write: format.Writers{Encode: encode},
}

// Palette is 256 colours, shown as a pixel each.
var Palette = &format.Format{
	ID:       "aitd-palette",
	Title:    "Alone in the Dark palette",
	Kind:     media.KindImage,
	Evidence: format.Documented,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(src.Size() == game.PaletteSize && src.HasEnding(game.PaletteEnding), format.Likely)
	},
	Parts: format.OnePart(func(src *format.Source) (*media.Picture, error) {
		r := src.LittleEndian()
		stored := r.Bytes("colours", game.PaletteSize)
		if r.Err() != nil {
			return nil, r.Err()
		}
		src.EndsAt(game.PaletteSize)
		swatch := image.NewPaletted(image.Rect(0, 0, 16, 16), game.Colours(stored, game.Depth(stored)))
		for i := range swatch.Pix {
			swatch.Pix[i] = uint8(i)
		}
		return media.Still(swatch), nil
	}),
}

func probe(src *format.Source) format.Match {
	if IsDOS(src.Size()) {
		return format.MatchIf(src.Size() == vp.size && src.Has(0, vpTag) || src.HasEnding(game.BackdropEnding), format.Likely)
	}
	if head := src.Head(); !isSide(game.Word(head, 0)) || !isSide(game.Word(head, 2)) {
		return format.Match{}
	}
	l, err := readLayout(src)
	for page := 1; page < l.pages && err == nil; page++ {
		_, err = l.open(src, page)
	}
	switch {
	case err == nil:
		return format.Match{Score: format.Likely}
	case src.HasEnding(".bob", ".pad", ".pics"):
		return format.Match{Score: format.Guess}
	}
	return format.Match{}
}

// parts gives each page by itself, as they are views of different rooms and no animation.
func parts(src *format.Source) ([]format.Part, error) {
	l, err := readLayout(src)
	list := make([]format.Part, l.pages)
	for page := range list {
		list[page] = format.NewPart(fmt.Sprintf("%04d", page), func() (*media.Picture, error) {
			img, _, err := l.decode(src, page)
			if err != nil {
				return nil, err
			}
			return media.Still(img), nil
		})
	}
	if l.pages == 1 {
		list[0].Name = ""
	}
	return list, err
}

// First decodes the first page, or returns nil.
func First(src *format.Source) *image.Paletted {
	l, _ := readLayout(src)
	if l.pages == 0 {
		return nil
	}
	img, _, _ := l.decode(src, 0)
	return img
}

// decode also returns the bits a channel of the stored palette.
func (l layout) decode(src *format.Source, page int) (img *image.Paletted, depth int, err error) {
	r, err := l.open(src, page)
	if err != nil {
		return nil, 0, err
	}
	var stored []byte
	if l.paletteAt != none {
		r.Goto("palette", l.paletteAt)
		stored = r.Bytes("palette", game.PaletteSize)
	}
	r.Goto("pixels", l.pixelsAt)
	pixels := r.Bytes("pixels", int64(l.width*l.height))
	if err := fault.Join(r.Err(), src.Limits().CheckFrame(l.width, l.height)); err != nil {
		return nil, 0, err
	}
	img = &image.Paletted{Pix: slices.Clone(pixels), Stride: l.width, Rect: image.Rect(0, 0, l.width, l.height)}
	depth = 8
	if l.paletteAt == none {
		img.Palette = game.Palette(src)
		return img, depth, nil
	}
	if l.mayBeNarrow {
		depth = game.Depth(stored)
	}
	img.Palette = game.Colours(stored, depth)
	copy(img.Palette, game.UsualPalette()[:l.fixed])
	return img, depth, nil
}
