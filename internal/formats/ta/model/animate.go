package model

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/trowel/trowel/internal/formats/ta/cob"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

// animate puts the model in the resting pose of a program, which may be nil, and adds its clips.
func (b *builder) animate(program *cob.Program) {
	if program == nil {
		return
	}
	rest, baked := program.Bake(b.warn)
	clips, nodes := make([]media.Clip, len(baked)), b.nodesOf(program)
	b.keepVisible(nodes, rest, baked)
	for piece, n := range nodes {
		if n == unbound {
			continue
		}
		node := &b.model.Nodes[n]
		stored := node.Translation
		translation := func(offset [3]int32) media.Vec3 {
			return geom.Add(stored, media.Vec3{-float32(offset[0]) / one, float32(offset[1]) / one, float32(offset[2]) / one})
		}
		node.Translation, node.Rotation = translation(offsetOf(rest[piece])), rotation(anglesOf(rest[piece]))
		for i, clip := range baked {
			if times, values := keys(clip, rest, piece, offsetOf, translation); times != nil {
				clips[i].Tracks = append(clips[i].Tracks, media.Track{Node: n, Times: times, Translations: values})
			}
			if times, values := keys(clip, rest, piece, anglesOf, rotation); times != nil {
				clips[i].Tracks = append(clips[i].Tracks, media.Track{Node: n, Times: times, Rotations: continuous(values)})
			}
		}
		b.animateVisibility(n, piece, rest, baked, clips)
	}
	for i, clip := range clips {
		clip.Name, clip.Loop = baked[i].Name, baked[i].Loop
		if clip.Tracks != nil {
			b.model.Clips = append(b.model.Clips, clip)
		}
	}
}

// unbound stands for the node of a script's piece that the model lacks.
const unbound = -1

// nodesOf returns the node of each of a program's pieces. Of two with one name, the first counts.
func (b *builder) nodesOf(program *cob.Program) (nodes []int) {
	byName := map[string]int{}
	for n, piece := range slices.Backward(b.pieces) {
		byName[strings.ToLower(piece.Name)] = n
	}
	for _, name := range program.Pieces {
		n, bound := byName[strings.ToLower(name)]
		if !bound {
			n = unbound
		}
		nodes = append(nodes, n)
		delete(byName, strings.ToLower(name))
	}
	return nodes
}

// keepVisible makes the stored pose the resting one if that would show nothing. Clips that show nothing either then hide nothing.
func (b *builder) keepVisible(nodes []int, rest cob.Pose, clips []cob.Clip) {
	meshes := 0
	for _, node := range b.model.Nodes {
		if node.Mesh != nil {
			meshes++
		}
	}
	shows := func(pose cob.Pose) bool {
		hidden := 0
		for piece, n := range nodes {
			if n != unbound && pose[piece].Hidden && b.model.Nodes[n].Mesh != nil {
				hidden++
			}
		}
		return hidden < meshes
	}
	if meshes == 0 || shows(rest) {
		return
	}
	b.warn("its script hides every piece, so the model is shown at rest as it is stored")
	for _, clip := range clips {
		if slices.ContainsFunc(clip.Poses, shows) {
			continue
		}
		for _, pose := range clip.Poses {
			for piece := range pose {
				pose[piece].Hidden = false
			}
		}
	}
	clear(rest)
}

// animateVisibility hangs the mesh of a piece that is ever hidden on a node of its own, and scales that to nothing.
// glTF cannot animate visibility, and the piece's children must stay.
func (b *builder) animateVisibility(n, piece int, rest cob.Pose, baked []cob.Clip, clips []media.Clip) {
	if b.model.Nodes[n].Mesh == nil {
		return
	}
	needed := rest[piece].Hidden
	for i, clip := range baked {
		if times, values := keys(clip, rest, piece, func(s cob.Stance) bool { return s.Hidden }, scale); times != nil {
			needed = true
			clips[i].Tracks = append(clips[i].Tracks, media.Track{Node: len(b.model.Nodes), Times: times, Scales: values, Step: true})
		}
	}
	if needed {
		holder := b.model.Add(b.model.Nodes[n].Name+geom.HolderSuffix, n)
		nodes := b.model.Nodes
		nodes[holder].Mesh, nodes[n].Mesh = nodes[n].Mesh, nil
		nodes[holder].Scale = scale(rest[piece].Hidden)
	}
}

func offsetOf(s cob.Stance) [3]int32 { return [3]int32(s.Axes[:cob.Angles]) }

func anglesOf(s cob.Stance) [3]int32 { return [3]int32(s.Axes[cob.Angles:]) }

func rotation(angles [3]int32) media.Quat {
	const radians = 2 * math.Pi / cob.FullTurn
	about := func(axis int) float64 { return float64(int16(angles[axis])) * radians }
	return geom.Product(geom.Turn(geom.Y, about(geom.Y)), geom.Turn(geom.X, about(geom.X)), geom.Turn(geom.Z, -about(geom.Z)))
}

func scale(hidden bool) media.Vec3 {
	if hidden {
		return media.Vec3{}
	}
	return media.Vec3{1, 1, 1}
}

// keys samples one property of a piece at each tick, but for those within a pause. It returns nil if the clip leaves it at rest.
func keys[P comparable, V any](
	clip cob.Clip, rest cob.Pose, piece int, property func(cob.Stance) P, convert func(P) V,
) (times []time.Duration, values []V) {
	if !slices.ContainsFunc(clip.Poses, func(pose cob.Pose) bool { return property(pose[piece]) != property(rest[piece]) }) {
		return nil, nil
	}
	at := func(tick int) P { return property(clip.Poses[tick][piece]) }
	for tick := range clip.Poses {
		if now := at(tick); tick == 0 || tick == len(clip.Poses)-1 || now != at(tick-1) || now != at(tick+1) {
			times = append(times, time.Duration(tick)*time.Second/cob.TicksPerSecond)
			values = append(values, convert(now))
		}
	}
	return times, values
}

// continuous picks the sign of each rotation so that programs which blend its four numbers take the short way too.
func continuous(turns []media.Quat) []media.Quat {
	for i := 1; i < len(turns); i++ {
		if q := turns[i]; geom.Product(geom.Inverse(turns[i-1]), q)[3] < 0 {
			turns[i] = media.Quat{-q[0], -q[1], -q[2], -q[3]}
		}
	}
	return turns
}
