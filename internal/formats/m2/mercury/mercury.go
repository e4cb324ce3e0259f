// Package mercury reads the models of Mercury, the Panasonic M2's 3D library.
package mercury

import (
	"fmt"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is a FORM of the type SDFB. A file that starts with SDFB belongs to another library.
var Format = &format.Format{
	ID:       "m2-model",
	Title:    "Panasonic M2 Mercury model",
	Kind:     media.KindModel,
	Evidence: format.Documented,
	Options:  []format.Option{texturesOption, upOption},
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(src.Has(0, "FORM") && src.Has(8, "SDFB"), format.Certain)
	},
	Describe: describe,
	Parts:    parts,
}

var (
	texturesOption = format.Option{Key: "textures", Help: "the name of the UTF file nearby that has the model's textures"}
	upOption       = format.Option{Key: "up", Help: "the model's upward axis, which its file does not say; z stands it up",
		Default: "y", Choices: []string{"y", "z"}}
)

func describe(src *format.Source) (format.Facts, error) {
	f := readFile(src)
	if len(f.trees) == 0 {
		return nil, f.losses.Err()
	}
	var nodes, pods, vertices, faces, clips int
	for _, t := range f.trees {
		nodes += len(t.nodes)
		if f.moves(t) {
			clips++
		}
	}
	for _, surface := range f.surfaces {
		for _, p := range surface {
			pods++
			vertices += p.ownVertices
			faces += len(p.triangles)
		}
	}
	facts := format.Facts{"pieces": nodes, "pods": pods, "vertices": vertices, "faces": faces, "pages": f.pages, "clips": clips}
	return facts, f.losses.Err()
}

// parts gives each tree as a model.
func parts(src *format.Source) (list []format.Part, err error) {
	f := readFile(src)
	for n, t := range f.trees {
		name := ""
		if len(f.trees) > 1 {
			name = fmt.Sprintf("%03d", n)
		}
		list = append(list, format.NewPart(name, func() (*media.Model, error) { return build(src, f, t) }))
	}
	return list, f.losses.Err()
}
