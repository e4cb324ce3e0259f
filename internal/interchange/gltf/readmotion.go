package gltf

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// bindSkins comes after the tree, as a joint may be any of its nodes.
func (r *reader) bindSkins() error {
	for _, index := range slices.Sorted(maps.Keys(r.nodes)) {
		from, to := &r.Nodes[index], &r.model.Nodes[r.nodes[index]]
		if from.Skin == nil || to.Mesh == nil {
			continue
		}
		var err error
		if to.Skin, err = shared(r.skins, r.Skins, *from.Skin, "skin", r.skin); err == nil {
			err = r.checkJoints(to)
		}
		if err != nil {
			return fmt.Errorf("node %q: %w", from.Name, err)
		}
	}
	return nil
}

func (r *reader) checkJoints(n *media.Node) error {
	for _, p := range n.Mesh.Primitives {
		if err := r.spend(len(p.Joints)+1, 1); err != nil {
			return err
		}
		if len(p.Joints) > 0 && int(slices.Max(p.Joints)) >= len(n.Skin.Joints) {
			return fault.Damaged("it uses joint %d, and its skin has %d", slices.Max(p.Joints), len(n.Skin.Joints))
		}
	}
	return nil
}

func (r *reader) skin(from *inputSkin) (*media.Skin, error) {
	s := &media.Skin{Origins: make([]media.Vec3, len(from.Joints))}
	for _, joint := range from.Joints {
		node, inScene := r.nodes[joint]
		if !inScene {
			return nil, fault.Damaged("its joint, node %d, is not in the scene", joint)
		}
		s.Joints = append(s.Joints, node)
	}
	if from.InverseBindMatrices == nil {
		return s, nil
	}
	t, err := r.table(*from.InverseBindMatrices, "MAT4")
	if err != nil {
		return nil, err
	}
	if t.rows() < len(s.Joints) {
		return nil, fault.Damaged("it has %d joints, and matrices for %d", len(s.Joints), t.rows())
	}
	turned := false
	for i, matrix := range vectors[[16]float32](t)[:len(s.Joints)] {
		bound := affine(matrix).Inverse()
		s.Origins[i], s.Axes = bound[3], append(s.Axes, [3]media.Vec3(bound[:]))
		turned = turned || !bound.SameAxes(geom.Identity, 0)
	}
	if !turned {
		s.Axes = nil
	}
	return s, nil
}

func (r *reader) clips() error {
	for _, from := range r.Animations {
		clip, err := r.clip(&from)
		if err != nil {
			return fmt.Errorf("clip %q: %w", from.Name, err)
		}
		if clip.Tracks != nil {
			r.model.Clips = append(r.model.Clips, clip)
		}
	}
	return nil
}

var pathTypes = map[string]string{"translation": "VEC3", "rotation": "VEC4", "scale": "VEC3"}

func (r *reader) clip(from *inputAnimation) (media.Clip, error) {
	extras, _ := from.Extras.(object)
	clip := media.Clip{Name: from.Name, Loop: isTrue(extras["loop"])}
	for _, c := range from.Channels {
		node, inScene := r.nodes[orElse(c.Target.Node, -1)]
		if !inScene || pathTypes[c.Target.Path] == "" {
			continue
		}
		keys, err := item(from.Samplers, c.Sampler, "sampler")
		if err != nil {
			return clip, err
		}
		track := media.Track{Node: node, Step: keys.Interpolation == "STEP"}
		if err := r.track(keys, c.Target.Path, &track); err != nil {
			return clip, err
		}
		if track.Times != nil {
			clip.Tracks = append(clip.Tracks, track)
		}
	}
	return clip, nil
}

// track keeps the keys of a curve and not its tangents. Of keys that come no later than the one before, it keeps the last.
func (r *reader) track(from *sampler, path string, to *media.Track) error {
	const longest = 1e9 // seconds, which a Duration holds
	times, timesErr := r.table(from.Input, "SCALAR")
	values, err := r.table(from.Output, pathTypes[path])
	if err = fault.Join(timesErr, err); err != nil {
		return err
	}
	perKey := 1
	if from.Interpolation == "CUBICSPLINE" {
		perKey = 3
	}
	if values.rows() != perKey*times.rows() {
		return fault.Damaged("a track has %d times and %d values", times.rows(), values.rows())
	}
	kept := table{width: values.width}
	for i, seconds := range times.numbers {
		at := time.Duration(min(max(seconds, 0), longest) * float64(time.Second))
		if last := len(to.Times) - 1; last < 0 || at > to.Times[last] {
			to.Times = append(to.Times, at)
			kept.numbers = append(kept.numbers, make([]float64, kept.width)...)
		}
		copy(kept.row(len(to.Times)-1), values.row(i*perKey+perKey/2))
	}
	switch path {
	case "translation":
		to.Translations = vectors[media.Vec3](kept)
	case "scale":
		to.Scales = vectors[media.Vec3](kept)
	default:
		for _, q := range vectors[media.Quat](kept) {
			to.Rotations = append(to.Rotations, geom.Unit(q))
		}
	}
	return nil
}
