package model

import (
	"slices"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

// A reshaping is what is to change in the faces of one piece.
type reshaping struct {
	piece  *Piece
	gone   map[int]bool
	ready  []painted
	toBake []remesh.Face
	bare   bool // it is stored without vertices, and may stay so
}

func (r reshaping) carryOut(o *oven) error {
	baked, err := o.bake(r.toBake)
	if err != nil {
		return err
	}
	if err := r.piece.add(append(r.ready, baked...)); err != nil {
		return err
	}
	r.piece.remove(r.gone)
	if len(r.piece.Vertices) == 0 && !r.bare {
		r.piece.Vertices = []Point{{}} // the game takes a piece without faces for the point of its first vertex
	}
	return nil
}

// reshape plans to give a piece the faces of a limb in place of those that show.
// The faces that stay the same keep their stored values and their order.
func (im *importer) reshape(p *Piece, l *limb, axes geom.Matrix, in setting) error {
	if l.unseen {
		return nil
	}
	drawn, covered := p.drawn(in)
	stored := make([]remesh.Stored, len(drawn))
	isBare := len(p.Vertices) == 0 && l.stored != remesh.Unmatched
	for n, i := range drawn {
		stored[n] = im.original.asShown(p, &p.Faces[i], axes)
	}
	if err := p.transform(axes); err != nil {
		return err
	}
	remesh.Transform(l.faces, axes)
	for i := range l.faces {
		if err := im.paints.recognise(&l.faces[i]); err != nil {
			return err
		}
	}
	kept, fresh := remesh.Compare(stored, l.faces, vertexSlack)
	gone, outlines := map[int]bool{}, map[string]bool{}
	for n, i := range drawn {
		// A mirror turns a texture over, which no order of the corners can show.
		turnedOver := kept[n] && axes.Determinant() < 0 && stored[n].Mapped
		if turnedOver {
			fresh = append(fresh, stored[n].Face)
		}
		if turnedOver || !kept[n] {
			gone[i] = true
			outlines[p.outline(&p.Faces[i])] = true
		}
	}
	for _, i := range covered { // or they would come to light
		gone[i] = outlines[p.outline(&p.Faces[i])]
	}
	ready, toBake, err := im.paints.paint(fresh, in.spring || slices.ContainsFunc(p.Faces, Face.isForSpring))
	if err != nil {
		return err
	}
	im.planned = append(im.planned, reshaping{p, gone, ready, toBake, isBare})
	if len(drawn) > 0 && len(l.faces) == 0 {
		im.w.Note("piece %q has lost its faces", p.Name)
	}
	return nil
}

// asShown returns a face as an editor was given it, and then transformed.
func (b *builder) asShown(p *Piece, f *Face, axes geom.Matrix) remesh.Stored {
	l, _ := lookOf(f, b.library.Spring)
	alone := media.Primitive{Material: b.material(l, f)}
	b.addFace(&alone, p, f, l)
	faces := remesh.Faces(&media.Mesh{Primitives: []media.Primitive{alone}})
	alone.Polygons = nil
	faces = append(faces, remesh.Faces(&media.Mesh{Primitives: []media.Primitive{alone}})...)
	for i := range faces {
		faces[i].Look = l.String()
	}
	remesh.Transform(faces, axes)
	return remesh.Stored{Face: faces[0], Cut: faces[1:]}
}

// transform turns, scales or mirrors all that a piece stores, and so what no editor was given too.
func (p *Piece) transform(axes geom.Matrix) (err error) {
	if axes == geom.Identity {
		return nil
	}
	for i, v := range p.Vertices {
		if p.Vertices[i], err = (Point{}).plus(axes.Apply(toModel(v))); err != nil {
			return err
		}
	}
	for i, f := range p.Faces {
		if axes.Determinant() < 0 && len(f.Corners) >= 3 {
			p.Faces[i].Corners = reversed(f.Corners)
		}
	}
	return nil
}

// A painted is a new face, whose corners are still points that run counter-clockwise.
type painted struct {
	Face
	points []media.Vec3
}

func (p *Piece) add(faces []painted) error {
	known := make([]media.Vec3, len(p.Vertices))
	for i, v := range p.Vertices {
		known[i] = toModel(v)
	}
	vertices := remesh.NewWelder(known, vertexSlack)
	for _, f := range faces {
		for _, point := range reversed(f.points) {
			f.Corners = append(f.Corners, uint16(vertices.Index(point)))
		}
		if err := checkVertices(len(vertices.Points)); err != nil {
			return err
		}
		p.Faces = append(p.Faces, f.Face)
	}
	for _, point := range vertices.Points[len(known):] {
		vertex, err := Point{}.plus(point)
		if err != nil {
			return err
		}
		p.Vertices = append(p.Vertices, vertex)
	}
	return nil
}

// remove drops faces, and the vertices that only they used.
func (p *Piece) remove(gone map[int]bool) {
	var kept []Face
	orphans, selection := map[uint16]bool{}, int32(-1)
	for i, f := range p.Faces {
		if gone[i] {
			for _, corner := range f.Corners {
				orphans[corner] = true
			}
			continue
		}
		if i == int(p.Selection) {
			selection = int32(len(kept))
		}
		kept = append(kept, f)
	}
	if len(orphans) == 0 {
		return
	}
	for _, f := range kept {
		for _, corner := range f.Corners {
			delete(orphans, corner)
		}
	}
	var vertices []Point
	moved := make([]uint16, len(p.Vertices))
	for i, v := range p.Vertices {
		moved[i] = uint16(len(vertices))
		if !orphans[uint16(i)] {
			vertices = append(vertices, v)
		}
	}
	for _, f := range kept {
		for i, corner := range f.Corners {
			if int(corner) < len(moved) {
				f.Corners[i] = moved[corner]
			}
		}
	}
	p.Vertices, p.Faces, p.Selection = vertices, kept, selection
}
