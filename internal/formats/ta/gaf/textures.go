package gaf

import (
	"image"
	"image/color"
	"maps"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// quiet returns an encoder of textures that has the settings of w and a report of its own, for pictures by the hundred.
func quiet(w *format.Writing, file *File, colors color.Palette) *encoder {
	own := *w
	own.Report = format.Report{}
	return &encoder{file, &own, colors, true}
}

// Fit returns an opaque picture in a game's palette, as far as w allows colours to be lost. The caller reports the loss.
func Fit(w *format.Writing, opaque *image.NRGBA, colors color.Palette) (*image.Paletted, error) {
	values, err := quiet(w, nil, colors).index(opaque, nil, nil)
	out := image.NewPaletted(opaque.Rect, colors)
	for i, v := range values {
		out.Pix[i] = uint8(v)
	}
	return out, err
}

// WithTextures returns a GAF that has all the entries of old, which may be nil, and the pictures that it lacks.
// Their names are in lower case and fit an entry.
func WithTextures(w *format.Writing, old *format.Source, pictures map[string]image.Image, colors color.Palette) (_ []byte, err error) {
	e := quiet(w, &File{version: indexedVersion}, colors)
	if old != nil {
		if e.File, err = Open(old); err != nil {
			return nil, err
		}
	}
	lacking := maps.Clone(pictures)
	for _, entry := range e.Entries {
		delete(lacking, strings.ToLower(entry.Name))
	}
	for _, name := range slices.Sorted(maps.Keys(lacking)) {
		entry := &Entry{Name: name, rawName: name, loop: 1}
		if err := e.replace(entry, media.Still(lacking[name])); err != nil {
			return nil, err
		}
		e.Entries = append(e.Entries, entry)
	}
	return e.bytes()
}
