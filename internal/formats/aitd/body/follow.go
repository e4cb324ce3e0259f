package body

import (
	"math"
	"slices"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

// A follower moves the lines and points that an editor has left out of its file, as the faces of their group have moved.
type follower struct {
	w         *format.Writing
	then, now map[int]*cloud // by group
	// staying counts the corners of each group that are where they were.
	staying map[int]int
}

// A cloud is the corners of a group's faces.
type cloud struct {
	points    map[game.Triple]bool
	low, high game.Triple
}

func (c *cloud) add(at game.Triple) {
	if c.points == nil {
		*c = cloud{map[game.Triple]bool{}, at, at}
	}
	c.points[at] = true
	for axis, v := range at {
		c.low[axis], c.high[axis] = min(c.low[axis], v), max(c.high[axis], v)
	}
}

func gather(faces []remesh.Face, into map[int]*cloud) {
	for _, f := range faces {
		for i := 0; len(f.Corners) == 3 && i < 3; i++ {
			v := vertexOf(f.Corners[i])
			if into[v.group] == nil {
				into[v.group] = new(cloud)
			}
			into[v.group].add(v.at)
		}
	}
}

func (im *importer) follower(edited []remesh.Face) *follower {
	f := &follower{im.w, map[int]*cloud{}, map[int]*cloud{}, map[int]int{}}
	for _, face := range im.faces {
		gather(face.Cut, f.then)
	}
	gather(edited, f.now)
	for group, now := range f.now {
		for at := range now.points {
			if then := f.then[group]; then != nil && then.points[at] {
				f.staying[group]++
			}
		}
	}
	return f
}

// move returns false for a shape whose group has been modelled anew.
func (f *follower) move(s shape) (shape, bool) {
	s.vertices = slices.Clone(s.vertices)
	for i, v := range s.vertices {
		then, now := f.then[v.group], f.now[v.group]
		if then == nil || now != nil && now.points[v.at] {
			continue
		}
		const advice = "to edit them, export with loose edges and points"
		had := len(then.points)
		mostlyStays := 2*f.staying[v.group] >= had
		hasAboutAsMany := now != nil && 10*max(len(now.points)-had, had-len(now.points)) <= had
		switch {
		case mostlyStays && then.points[v.at]:
			f.w.Warn("lines or points of %s stay where a vertex was; %s", groupName(v.group), advice)
		case mostlyStays:
		case hasAboutAsMany:
			s.vertices[i].at = then.stretch(v.at, now)
			f.w.Warn("the lines and points of %s are moved and stretched as its faces were; %s", groupName(v.group), advice)
		default:
			f.w.Lose("the lines and points of %s are left out, as its faces are new or gone; %s", groupName(v.group), advice)
			return s, false
		}
	}
	return s, true
}

// stretch carries a point from one cloud's bounds to another's, and onto a corner if rounding has just missed one.
func (c *cloud) stretch(at game.Triple, to *cloud) (moved game.Triple) {
	for axis, v := range at {
		moved[axis] = to.low[axis] + v - c.low[axis]
		if size := c.high[axis] - c.low[axis]; size > 0 {
			moved[axis] = to.low[axis] + (2*(v-c.low[axis])*(to.high[axis]-to.low[axis])+size)/(2*size)
		}
	}
	if !c.points[at] || to.points[moved] {
		return moved
	}
	for step := range 3 * 3 * 3 { // by -1, 0 or 1 on each axis
		if near := moved.Plus(game.Triple{step%3 - 1, step/3%3 - 1, step/9 - 1}); to.points[near] {
			return near
		}
	}
	return moved
}

// recolourLoose allows for Blender, which exports all lines and points with the mesh's first material.
// If they look so, each takes the colour of the nearest old one.
func (im *importer) recolourLoose(edited []remesh.Face) {
	var loose []*remesh.Face
	for i := range edited {
		if len(edited[i].Corners) < 3 {
			loose = append(loose, &edited[i])
		}
	}
	if len(loose) == 0 || len(loose) > max(mostPrimitives, len(im.shapes)) {
		return
	}
	first := *loose[0]
	onFaces := slices.ContainsFunc(edited, func(f remesh.Face) bool { return len(f.Corners) == 3 && f.Material == first.Material })
	isOld := slices.ContainsFunc(im.shapes, func(s shape) bool { return s.colour == paintOf(first.Look).colour })
	if !onFaces && !isOld || slices.ContainsFunc(loose, func(f *remesh.Face) bool { return f.Look != first.Look }) {
		return
	}
	middle := func(f remesh.Face) media.Vec3 {
		return geom.Lerp(f.Corners[0].Position, f.Corners[len(f.Corners)-1].Position, 0.5)
	}
	for _, f := range loose {
		least := float32(math.MaxFloat32)
		for _, old := range im.faces {
			if len(old.Cut) > 0 || len(old.Corners) != len(f.Corners) {
				continue
			}
			if apart := geom.Length(geom.Sub(middle(old.Face), middle(*f))); apart < least {
				f.Look, least = old.Look, apart
			}
		}
		if f.Look != first.Look {
			im.w.Note("the file has all lines and points in one colour, as Blender writes them, so they keep their old colours")
		}
	}
}
