// Package remesh brings a model that has been through an editor back to a game's terms: it matches nodes and faces
// to the original's, takes poses out, rebuilds polygons from triangles and bakes textures.
package remesh

import (
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A Corner is all that a mesh says of one vertex.
type Corner struct {
	Position media.Vec3
	UV       [2]float32
	Color    color.NRGBA // white if the mesh has no colours
	Joint    uint16
}

// A Face is a polygon whose corners run counter-clockwise; or a line or a point, with two corners or one.
type Face struct {
	Corners  []Corner
	Material *media.Material
	Mapped   bool // it has UVs
	// Look is for the caller to set, and is the same for faces whose materials are the same to the game.
	// The caller also clears whatever the game ignores in the corners, as all of it is compared.
	Look string
}

// Faces lists a mesh, which may be nil: its polygons if it has any, and otherwise its triangles, lines and points.
func Faces(mesh *media.Mesh) (faces []Face) {
	if mesh == nil {
		return nil
	}
	for _, p := range mesh.Primitives {
		shapes := slices.Chunk(p.Indices, geom.Corners(p.Shape))
		if p.Polygons != nil {
			shapes = slices.Values(p.Polygons)
		}
		for indices := range shapes {
			f := Face{Corners: make([]Corner, len(indices)), Material: p.Material, Mapped: p.UVs != nil}
			for i, index := range indices {
				f.Corners[i] = cornerOf(&p, index)
			}
			faces = append(faces, f)
		}
	}
	return faces
}

func cornerOf(p *media.Primitive, index uint32) Corner {
	c := Corner{Position: p.Positions[index], Color: geom.White}
	if p.UVs != nil {
		c.UV = p.UVs[index]
	}
	if p.Colors != nil {
		c.Color = p.Colors[index]
	}
	if p.Joints != nil {
		c.Joint = p.Joints[index]
	}
	return c
}

// With returns a face of the same look with other corners.
func (f Face) With(corners ...Corner) Face {
	f.Corners = corners
	return f
}

// From returns the same face, starting at another of its corners.
func (f Face) From(start int) Face {
	return f.With(slices.Concat(f.Corners[start:], f.Corners[:start])...)
}

// Points returns where the corners lie.
func (f Face) Points() []media.Vec3 {
	points := make([]media.Vec3, len(f.Corners))
	for i, c := range f.Corners {
		points[i] = c.Position
	}
	return points
}

// Triangles cuts a polygon up.
func (f Face) Triangles() (triangles []Face) {
	for _, t := range geom.Triangulate(f.Points()) {
		triangles = append(triangles, f.With(f.Corners[t[0]], f.Corners[t[1]], f.Corners[t[2]]))
	}
	return triangles
}

// collapsed reports whether a face is a triangle with two corners in one place. Editors may drop those.
func (f Face) collapsed() bool {
	c := f.Corners
	return len(c) == 3 && (c[0].Position == c[1].Position || c[1].Position == c[2].Position || c[2].Position == c[0].Position)
}

// Transform moves faces in place. Under a mirror they turn their winding round, so that their fronts stay outside.
func Transform(faces []Face, m geom.Matrix) {
	for _, f := range faces {
		for i := range f.Corners {
			f.Corners[i].Position = m.Apply(f.Corners[i].Position)
		}
		if m.Determinant() < 0 {
			slices.Reverse(f.Corners[1:])
		}
	}
}
