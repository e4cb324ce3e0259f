package model

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A plate is the root's selection face, which no editor is given.
type plate struct {
	face    Face
	corners []media.Vec3 // in the model's space
}

// plateOf returns nil for a root that has none.
func plateOf(root *Piece) *plate {
	if !root.hasSelection() || len(root.Faces[root.Selection].Corners) == 0 || !root.complete(&root.Faces[root.Selection]) {
		return nil
	}
	p := &plate{face: root.Faces[root.Selection]}
	for _, corner := range p.face.Corners {
		p.corners = append(p.corners, geom.Add(toModel(root.Origin), toModel(root.Vertices[corner])))
	}
	return p
}

// height is that of the lowest corner.
func (p *plate) height() float32 {
	return slices.MinFunc(p.corners, func(a, b media.Vec3) int { return cmp.Compare(a[geom.Y], b[geom.Y]) })[geom.Y]
}

// settlePlate puts the plate of an edited model on the ground. Until now it has been moved, turned and scaled with the root,
// which is right only while that stays level and keeps its shape. old and oldFootprint are from before the edit.
func (im *importer) settlePlate(root *Piece, old *plate, oldFootprint []media.Vec3) error {
	same := func(a, b []media.Vec3) bool {
		return slices.EqualFunc(a, b, func(p, q media.Vec3) bool { return geom.Near(p, q, originSlack) })
	}
	wanted := old
	switch {
	case !im.anyFamiliar && !same(footprint(root), oldFootprint):
		im.w.Note("no piece has its old shape, so the model got a new selection face")
		root.remove(map[int]bool{int(root.Selection): true})
		return AddPlate(root)
	case im.anyFamiliar && im.rootCarriesPlate:
		wanted = plateOf(root)
		drop := wanted.height() - old.height()
		for i := range wanted.corners {
			wanted.corners[i][geom.Y] -= drop
		}
	}
	if same(wanted.corners, plateOf(root).corners) {
		return nil
	}
	root.remove(map[int]bool{int(root.Selection): true})
	return wanted.addTo(root)
}

// isLevel reports whether axes leave the ground flat, and its upper side up.
func isLevel(axes geom.Matrix) bool {
	slope := max(math.Abs(float64(axes[geom.X][geom.Y])), math.Abs(float64(axes[geom.Z][geom.Y])))
	return slope <= axisSlack && axes[geom.Y][geom.Y] > 0
}

// AddPlate gives a new model the selection face that the game expects: flat on the ground, under all its faces.
func AddPlate(root *Piece) error {
	return (&plate{Face{Flags: coloredFlag}, footprint(root)}).addTo(root)
}

// addTo gives it vertices of its own, as a root's other faces may share those that it had.
func (p *plate) addTo(root *Piece) error {
	face := p.face
	face.Corners = nil
	for _, corner := range p.corners {
		vertex, err := Point{}.plus(geom.Sub(corner, toModel(root.Origin)))
		if err != nil {
			return fmt.Errorf("the ground plate: %w", err)
		}
		face.Corners = append(face.Corners, uint16(len(root.Vertices)))
		root.Vertices = append(root.Vertices, vertex)
	}
	root.Faces, root.Selection = slices.Insert(root.Faces, 0, face), 0
	return checkVertices(len(root.Vertices))
}

// footprint returns the corners of the ground that lies under a model's origin and all its faces but the plate.
func footprint(root *Piece) []media.Vec3 {
	var low, high media.Vec3
	pieces := flatten(nil, []*Piece{root}, media.NoParent)
	origins := make([]media.Vec3, len(pieces))
	for n, piece := range pieces {
		origins[n] = toModel(piece.Origin)
		if n > 0 {
			origins[n] = geom.Add(origins[n], origins[piece.parent])
		}
		for i, face := range piece.Faces {
			if n == 0 && i == int(root.Selection) || !piece.complete(&face) {
				continue
			}
			for _, corner := range face.Corners {
				for axis, v := range geom.Add(origins[n], toModel(piece.Vertices[corner])) {
					low[axis], high[axis] = min(low[axis], v), max(high[axis], v)
				}
			}
		}
	}
	return []media.Vec3{{low[0], 0, high[2]}, {high[0], 0, high[2]}, {high[0], 0, low[2]}, {low[0], 0, low[2]}}
}
