package model

import (
	"image"
	"image/color"
	"io"
	"path"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/interchange/s3o"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

var s3oTarget = format.Target{ID: "s3o", Title: "Spring's S3O, with one atlas and team colour", Write: writeS3O}

// writeS3O writes the model as it is stored, since Spring runs the script itself.
func writeS3O(src *format.Source, out format.Output) error {
	roots, err := read(src)
	if err != nil {
		return err
	}
	if len(roots) > 1 {
		return fault.Unsupported("it has %d pieces at the top of its tree, and an S3O has one", len(roots))
	}
	b := newBuilder(src, roots)
	b.team = 0 // the frame that team masks are made for
	b.addPieces()
	for n, piece := range b.pieces {
		if node := &b.model.Nodes[n]; node.Mesh == nil {
			points := media.Primitive{Shape: media.Points}
			for _, vertex := range piece.Vertices[:min(len(piece.Vertices), 2)] {
				geom.AddPolygon(&points, []media.Vec3{toModel(vertex)}, nil)
			}
			node.Mesh = &media.Mesh{Primitives: []media.Primitive{points}}
		}
	}
	mask := func(t *media.Texture) *image.Alpha { return b.library.TeamMask(t.Name) }
	atlas, err := s3o.NewAtlas(b.model, mask, src.Limits().PixelBudget(src.Limits().MemberBytes))
	if err != nil {
		return err
	}
	matte := image.NewPaletted(image.Rect(0, 0, 4, 4), color.Palette{color.Black}) // no glow, no reflection and no holes
	suffixes, pictures := [2]string{".s3o-1.png", ".s3o-2.png"}, [2]image.Image{atlas.Image, matte}
	file := s3o.Encode(b.model, atlas, [2]string{path.Base(out.Link(suffixes[0])), path.Base(out.Link(suffixes[1]))})
	errs := []error{out.File(".s3o", func(w io.WriteSeeker) error {
		_, err := w.Write(file)
		return err
	})}
	for i, picture := range pictures {
		errs = append(errs, out.File(suffixes[i], func(w io.WriteSeeker) error { return png.Write(w, picture) }))
	}
	return fault.Join(errs...)
}
