package body

import (
	"slices"

	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

// takeBalls finds the discs and squares among the faces: what stood in for them, and any other ball of one paint and group.
func takeBalls(faces []remesh.Face) (balls []shape, rest []remesh.Face) {
	inBall := make([]bool, len(faces))
	for _, island := range islandsOf(faces) {
		isClosed := island.triangles == 2*len(island.corners)-4 // by Euler's formula
		ball, isRound := ballOf(island.corners, paintOf(faces[island.faces[0]].Look))
		if !isClosed || !isRound {
			continue
		}
		balls = append(balls, ball)
		for _, i := range island.faces {
			inBall[i] = true
		}
	}
	for i, f := range faces {
		if !inBall[i] {
			rest = append(rest, f)
		}
	}
	return balls, rest
}

// An island is faces of one paint that hang together by their corners.
type island struct {
	faces     []int
	corners   []remesh.Corner // each once
	triangles int
}

func islandsOf(faces []remesh.Face) (islands []island) {
	type corner struct {
		remesh.Corner
		look string
	}
	unvisited := make(map[corner][]int) // the faces around each
	for i, f := range faces {
		for _, c := range f.Corners {
			unvisited[corner{c, f.Look}] = append(unvisited[corner{c, f.Look}], i)
		}
	}
	seen := make([]bool, len(faces))
	for first := range faces {
		if seen[first] {
			continue
		}
		seen[first] = true
		found := island{faces: []int{first}}
		for n := 0; n < len(found.faces); n++ {
			f := faces[found.faces[n]]
			found.triangles += max(len(f.Corners)-2, 0)
			for _, c := range f.Corners {
				around, isNew := unvisited[corner{c, f.Look}]
				if !isNew {
					continue
				}
				delete(unvisited, corner{c, f.Look})
				found.corners = append(found.corners, c)
				for _, i := range around {
					if !seen[i] {
						seen[i] = true
						found.faces = append(found.faces, i)
					}
				}
			}
		}
		islands = append(islands, found)
	}
	return islands
}

// fewestRoundCorners is the count of Blender's icosphere. A ball of the user's own with fewer is taken to be meant as it is.
const fewestRoundCorners = 42

// ballOf reports false for corners that are in several groups, or do not lie on a sphere.
func ballOf(corners []remesh.Corner, p paint) (ball shape, ok bool) {
	if len(corners) == 0 || slices.ContainsFunc(corners, func(c remesh.Corner) bool { return c.Joint != corners[0].Joint }) {
		return ball, false
	}
	var centre media.Vec3
	for _, c := range corners {
		centre = geom.Add(centre, geom.Scaled(c.Position, 1/float32(len(corners))))
	}
	radii := make([]float32, len(corners))
	for i, c := range corners {
		radii[i] = game.UnitsAMetre * geom.Length(geom.Sub(c.Position, centre))
	}
	least, most := slices.Min(radii), slices.Max(radii)
	ball.primitive = primitive{kind: sphere, style: p.style, colour: p.colour, radius: int((least+most)/2 + 0.5)}
	ball.vertices = []vertex{{int(corners[0].Joint), stored(centre)}}
	switch len(corners) {
	case ballCorners(squareSides):
		ball.kind = square
		return ball, least > 0.8*squareRadius && most < 1.25*squareRadius
	case ballCorners(sphereSides): // it may have been stretched along with its limb
		return ball, most < 1.5*least
	}
	return ball, len(corners) >= fewestRoundCorners && most < 1.03*least
}
