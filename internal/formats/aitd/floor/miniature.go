package floor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// Each camera needs another backdrop, other masks and other objects to be visible, and glTF cannot say so. Its stage is
// therefore shrunk towards its eye, which changes nothing that it sees, until all else in the model lies behind the backdrop.

// The radius of a miniature, in metres. Below the least, rounding would show.
const (
	mostRadius  = 0.6
	leastRadius = 0.004
)

// clearance returns how far before a camera no triangle of a scene comes, or less.
func clearance(c *camera, eye media.Vec3, scene []geom.Placed) float32 {
	_, rotation := c.eye()
	ahead, radius := geom.Rotate(rotation, media.Vec3{geom.Z: -1}), float32(mostRadius)
	for _, p := range scene {
		for i := 0; p.Shape == media.Triangles && i < len(p.Indices); i += 3 {
			var corners [3]media.Vec3
			var box bounds
			for n := range corners {
				corners[n] = geom.Sub(p.Positions[p.Indices[i+n]], eye)
				box.add(corners[n])
			}
			if box.gap() >= radius || !slices.ContainsFunc(corners[:], func(v media.Vec3) bool { return geom.Dot(v, ahead) > 0 }) {
				continue
			}
			normal := geom.Normal(corners[:])
			height := geom.Dot(normal, corners[0]) / cmp.Or(geom.Length(normal), 1)
			radius = min(radius, max(box.gap(), height, -height))
		}
	}
	return radius
}

// A berth is the room that a miniature has.
type berth struct {
	eye    media.Vec3
	radius float32
}

// berthOf moves an eye that lies in the very face of a box aside, by about the unit in which the game places cameras.
func berthOf(c *camera, scene []geom.Placed) berth {
	const aside = 2 * leastRadius
	eye, _ := c.eye()
	best := berth{eye, clearance(c, eye, scene)}
	if best.radius >= leastRadius {
		return best
	}
	for _, way := range waysAside {
		moved := geom.Add(eye, geom.Scaled(way, aside))
		if radius := clearance(c, moved, scene); radius >= leastRadius {
			return berth{moved, radius}
		}
	}
	return best
}

// waysAside go along each axis, and then towards the corners of a cube.
var waysAside = []media.Vec3{
	{-1, 0, 0}, {1, 0, 0}, {0, -1, 0}, {0, 1, 0}, {0, 0, -1}, {0, 0, 1},
	{-1, -1, -1}, {1, -1, -1}, {-1, 1, -1}, {1, 1, -1}, {-1, -1, 1}, {1, -1, 1}, {-1, 1, 1}, {1, 1, 1},
}

// berths keeps the miniatures clear of a scene and of each other. Those that share an eye lie one within the other.
func berths(stages []*stage, scene []geom.Placed) []berth {
	all := make([]berth, len(stages))
	for i, s := range stages {
		all[i] = berthOf(s.camera, scene)
	}
	for i := range all {
		own := &all[i]
		for n, other := range all {
			if apart := geom.Length(geom.Sub(other.eye, own.eye)); apart > 2*leastRadius {
				own.radius = min(own.radius, apart/2)
			} else if n < i {
				own.radius = min(own.radius, stages[n].near()*stages[n].scale(other.radius))
			}
		}
		own.radius = max(own.radius, leastRadius)
	}
	return all
}

// backdropLag puts a backdrop behind all actors.
const backdropLag = 1.05

// scale returns that at which the backdrop's corners, and the outline around them, lie within a radius.
func (s *stage) scale(radius float32) float32 {
	return radius / outlineLead / geom.Length(s.behind(0, 0, backdropLag*s.reach))
}

func (b *builder) addMiniature(s *stage, cameraNode int, at berth) {
	scale := s.scale(at.radius)
	eye := &b.Nodes[cameraNode]
	eye.Translation, eye.Camera.Near = at.eye, s.near()*scale
	eye.Mesh.Primitives[0].Positions = s.outline(at.radius).Positions
	set := b.Add(fmt.Sprintf("camera %d view", s.number), cameraNode)
	b.Nodes[set].Layer, b.Nodes[set].Scale = "views", media.Vec3{scale, scale, scale}
	b.addCards(s, set, backdropLag*s.reach)
	for _, a := range s.actors {
		node := &b.Nodes[b.Add(fmt.Sprintf("camera %d copy of %d", s.number, a.number), set)]
		node.Translation, node.Rotation, node.Mesh = a.translation, a.rotation, a.Mesh
	}
}
