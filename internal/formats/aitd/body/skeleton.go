package body

import (
	"fmt"
	"image/color"

	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A skeleton has two nodes a group. The bone carries the place and the rotation, which children inherit.
// The joint below it carries the scale, which they must not.
type skeleton struct {
	*body
	root          int
	bones, joints []int
}

func groupName(number int) string { return fmt.Sprint("group ", number) }

// model returns no skeleton for a rigid body.
func (b *body) model(name string, palette color.Palette) (*media.Model, *skeleton) {
	model := new(media.Model)
	shape := model.Add(name, media.NoParent)
	model.Nodes[shape].Mesh = b.meshOf(b.primitives, b.owners(), palette)
	model.Nodes[shape].Properties = map[string]any{"collision_box": b.box}
	if len(b.groups) == 0 || model.Nodes[shape].Mesh == nil {
		return model, nil
	}
	s, skin := &skeleton{body: b, root: model.Add("skeleton", media.NoParent)}, new(media.Skin)
	for i, g := range b.groups {
		parent := s.root
		if g.parent != media.NoParent {
			parent = s.bones[g.parent]
		}
		bone := model.Add(groupName(i), parent)
		model.Nodes[bone].Translation = game.Point(s.reach(i))
		s.bones = append(s.bones, bone)
		s.joints = append(s.joints, model.Add(groupName(i)+" scale", bone))
		skin.Origins = append(skin.Origins, game.Point(g.origin.Vec()))
	}
	skin.Joints, model.Nodes[shape].Skin = s.joints, skin
	return model, s
}

// reach returns the way from the origin of a group's parent to its own.
func (s *skeleton) reach(g int) media.Vec3 {
	if parent := s.groups[g].parent; parent != media.NoParent {
		return geom.Sub(s.groups[g].origin.Vec(), s.groups[parent].origin.Vec())
	}
	return s.groups[g].origin.Vec()
}

// A pose is a transform in the model's space.
type pose struct {
	translation media.Vec3
	rotation    media.Quat
	scale       media.Vec3
}

var still = pose{rotation: media.Quat{3: 1}, scale: media.Vec3{1, 1, 1}}

// A stretch is the way from one key to the next.
type stretch struct {
	from, to *key
	absolute bool
}

// effect returns what a group's own state does, at t from 0 to 1. The new key's type holds for the old key's numbers too.
func (w stretch) effect(g int, t float32) pose {
	p := still
	if g == media.NoParent || g >= len(w.to.states) {
		return p
	}
	from, to := &w.from.states[g], &w.to.states[g]
	switch value := geom.Lerp(from.value.Vec(), to.value.Vec(), t); {
	case to.kind == offset:
		p.translation = game.Point(value)
	case to.kind == scale:
		p.scale = geom.Add(p.scale, geom.Scaled(value, 1.0/256))
	case !w.absolute:
		p.rotation = turned(from.value, to.value, t)
	}
	if w.absolute && g != 0 {
		p.rotation = turned(from.angles, to.angles, t)
	}
	return p
}

// turned moves each angle by itself, the shorter way round.
func turned(from, to game.Triple, t float32) media.Quat {
	if from == (game.Triple{}) && to == from {
		return still.rotation
	}
	var angles media.Vec3
	for i := range angles {
		way := (to[i] - from[i]) % game.Turn
		if way > game.Turn/2 {
			way -= game.Turn
		} else if way < -game.Turn/2 {
			way += game.Turn
		}
		angles[i] = float32(from[i]) + t*float32(way)
	}
	return game.Rotation(angles)
}

// pose returns the place and rotation of a group's bone, and the scale of its joint.
func (s *skeleton) pose(w stretch, g int, t float32) pose {
	p, parent := w.effect(g, t), w.effect(s.groups[g].parent, t)
	reach, shift := s.reach(g), p.translation
	for i := range reach {
		reach[i] *= parent.scale[i]
	}
	if w.absolute {
		p.rotation = geom.Product(geom.Inverse(parent.rotation), p.rotation)
		shift = geom.Rotate(p.rotation, shift)
	}
	p.translation = geom.Add(game.Point(reach), shift)
	return p
}
