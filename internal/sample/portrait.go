package sample

import (
	"context"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/pcx"
	"github.com/trowel/trowel/media"
)

// portraits names the texture that stands for each unit in a build menu.
var portraits = map[string]string{"digger": "face", "beacon": "lamp"}

// portrait returns a unit's picture as the game wants it: a PCX of 96 by 96 pixels in its own palette.
func portrait(id string) ([]byte, error) {
	const half = 48
	var edits []format.Edit
	for _, t := range textures {
		if t.name == portraits[id] {
			shade := func(x, y float64) (tone, bool) { return t.shade(x/half-1, y/half-1), true }
			edits = append(edits, format.EditOf(format.WholeFile, media.Still(paint(2*half, 2*half, shade))))
		}
	}
	w := format.NewWriting(context.Background(), pcx.Format, nil, format.Settings{"reduce": "nearest", "palette": "ta"})
	return w.Embedded(nil, func(w *format.Writing) error { return pcx.Format.Write.Encode(w, edits) })
}
