package body

import (
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// A Figure is a body in one pose, to stand in a room. It is shared, and must not be changed.
type Figure struct {
	Mesh *media.Mesh // nil if nothing is drawn
	// Low and High are the corners of its collision box.
	Low, High game.Triple
}

// A Stance names a body, and the key of an animation that poses it. Animation may be -1.
type Stance struct{ Body, Animation, Key int }

type posed struct {
	*Figure
	err error
}

// FigureOf reads a body from its archive. If only the animation fails, the body comes at rest with the error.
func FigureOf(archive format.Place, stance Stance) (*Figure, error) {
	made := archive.Memo(stance, func() any {
		entry := game.Entry(archive, stance.Body)
		if entry == nil {
			return posed{nil, fault.Damaged("%s has no body %d", archive.Name(), stance.Body)}
		}
		figure, err := readFigure(entry.Source(), stance)
		if err != nil {
			err = fmt.Errorf("body %d: %w", stance.Body, err)
		}
		return posed{figure, err}
	}).(posed)
	return made.Figure, made.err
}

func readFigure(src *format.Source, stance Stance) (*Figure, error) {
	b, err := read(src)
	if err != nil {
		return nil, err
	}
	palette, err := b.palette(src)
	if err != nil {
		return nil, err
	}
	model, s := b.model("", palette)
	if s != nil && stance.Animation >= 0 {
		err = s.hold(model, candidates(src), stance)
	}
	figure := &Figure{Low: game.Triple{b.box[0], b.box[2], b.box[4]}, High: game.Triple{b.box[1], b.box[3], b.box[5]}}
	for _, placed := range geom.Flatten(model, geom.Pose(model, nil, 0)) {
		if figure.Mesh == nil {
			figure.Mesh = new(media.Mesh)
		}
		placed.Joints = nil
		figure.Mesh.Primitives = append(figure.Mesh.Primitives, placed.Primitive)
	}
	return figure, err
}

// hold makes a key the model's resting pose. Without any animations near, the body stays as it is stored.
func (s *skeleton) hold(model *media.Model, all []candidate, stance Stance) error {
	if !slices.ContainsFunc(all, func(c candidate) bool { return c.number != unnumbered }) {
		return nil
	}
	i := slices.IndexFunc(all, func(c candidate) bool { return c.number == stance.Animation })
	if i < 0 {
		return fault.Damaged("it stands at rest, as there is no animation %d", stance.Animation)
	}
	c := all[i]
	if c.err != nil {
		return fmt.Errorf("animation %d: %w", c.number, c.err)
	}
	k := &c.keys[min(max(stance.Key, 0), len(c.keys)-1)]
	for g := range s.groups {
		p := s.pose(stretch{k, k, c.absolute}, g, 1)
		bone, joint := &model.Nodes[s.bones[g]], &model.Nodes[s.joints[g]]
		bone.Translation, bone.Rotation, joint.Scale = p.translation, p.rotation, p.scale
	}
	return nil
}
