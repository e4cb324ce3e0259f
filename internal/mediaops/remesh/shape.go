package remesh

import (
	"slices"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A Shape is points by which a mesh can be known again, whatever has become of its faces.
type Shape []media.Vec3

// ShapeOf returns the places of the corners, each once.
func ShapeOf(faces []Face) (s Shape) {
	met := map[media.Vec3]bool{}
	for _, f := range faces {
		for _, c := range f.Corners {
			if !met[c.Position] {
				met[c.Position] = true
				s = append(s, c.Position)
			}
		}
	}
	return s
}

// Moved returns a transformed copy.
func (s Shape) Moved(m geom.Matrix) Shape {
	moved := make(Shape, len(s))
	for i, point := range s {
		moved[i] = m.Apply(point)
	}
	return moved
}

// Reach is how far the farthest point is from the origin. No turn changes it.
func (s Shape) Reach() (reach float32) {
	for _, point := range s {
		reach = max(reach, geom.Length(point))
	}
	return reach
}

// IsPoint reports whether there are points, and all lie in one place.
func (s Shape) IsPoint(slack float32) bool {
	return len(s) > 0 && !slices.ContainsFunc(s, func(point media.Vec3) bool { return !geom.Near(point, s[0], slack) })
}

// ShareIn returns the share of the points that another shape has too, or 0 if that is no more than half.
func (s Shape) ShareIn(other Shape, slack float32) float32 {
	vertices, found := NewWelder(other, slack), 0
	for _, point := range s {
		if vertices.Index(point) < len(other) {
			found++
		}
	}
	if 2*found <= len(s) {
		return 0
	}
	return float32(found) / float32(len(s))
}
