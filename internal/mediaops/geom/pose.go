package geom

import (
	"slices"
	"time"

	"github.com/trowel/trowel/media"
)

// Pose returns the transform of each node into the model's space, at a time of a clip or, if that is nil, at rest.
// A looping clip repeats, and any other holds its last pose.
func Pose(model *media.Model, clip *media.Clip, at time.Duration) []Matrix {
	nodes := model.Nodes
	if clip != nil {
		nodes = slices.Clone(nodes)
		if end := clip.Duration(); clip.Loop && end > 0 {
			at %= end
		}
		for i := range clip.Tracks {
			Animate(&clip.Tracks[i], at, &nodes[clip.Tracks[i].Node])
		}
	}
	world := make([]Matrix, len(nodes))
	for i := range nodes {
		node := &nodes[i]
		world[i] = Compose(node.Translation, node.Rotation, node.Scale)
		if node.Parent != media.NoParent {
			world[i] = world[node.Parent].After(world[i])
		}
	}
	return world
}

// Animate gives a node the value that a track has at a time.
func Animate(track *media.Track, at time.Duration, node *media.Node) {
	if len(track.Times) == 0 {
		return
	}
	next, _ := slices.BinarySearch(track.Times, at+1)
	from, to := max(next-1, 0), min(next, len(track.Times)-1)
	var t float32
	if from != to && !track.Step {
		t = float32(at-track.Times[from]) / float32(track.Times[to]-track.Times[from])
	}
	switch {
	case track.Translations != nil:
		node.Translation = Lerp(track.Translations[from], track.Translations[to], t)
	case track.Rotations != nil:
		node.Rotation = Slerp(track.Rotations[from], track.Rotations[to], t)
	case track.Scales != nil:
		node.Scale = Lerp(track.Scales[from], track.Scales[to], t)
	}
}

// HolderSuffix ends the name of a node that only holds the mesh of its parent, after the parent's name.
const HolderSuffix = "_mesh"

// A Placed is a copy of a primitive whose positions are in the model's space.
type Placed struct {
	media.Primitive
	Node int
}

// Flatten returns all that shows of a model in a pose. It leaves out hidden nodes, and those scaled to nothing.
func Flatten(model *media.Model, pose []Matrix) (all []Placed) {
	hidden := make([]bool, len(model.Nodes))
	for n := range model.Nodes {
		node := &model.Nodes[n]
		hidden[n] = node.Hidden || node.Parent != media.NoParent && hidden[node.Parent]
		if hidden[n] || node.Mesh == nil || [3]media.Vec3(pose[n][:3]) == [3]media.Vec3{} {
			continue
		}
		joints := jointMatrices(node.Skin, pose)
		for _, primitive := range node.Mesh.Primitives {
			moved := make([]media.Vec3, len(primitive.Positions))
			for i, position := range primitive.Positions {
				if skin := node.Skin; skin != nil && primitive.Joints != nil {
					joint := primitive.Joints[i]
					moved[i] = joints[joint].Apply(Sub(position, skin.Origins[joint]))
				} else {
					moved[i] = pose[n].Apply(position)
				}
			}
			primitive.Positions = moved
			if node.Skin == nil && primitive.Shape == media.Triangles && pose[n].Determinant() < 0 {
				turnRound(&primitive)
			}
			all = append(all, Placed{primitive, n})
		}
	}
	return all
}

// turnRound gives a primitive the other winding, as glTF does below a node that mirrors.
func turnRound(p *media.Primitive) {
	p.Indices, p.Polygons = slices.Clone(p.Indices), slices.Clone(p.Polygons)
	for triangle := range slices.Chunk(p.Indices, 3) {
		slices.Reverse(triangle[1:])
	}
	for i := range p.Polygons {
		p.Polygons[i] = slices.Clone(p.Polygons[i])
		slices.Reverse(p.Polygons[i][1:])
	}
}

// jointMatrices returns what places a vertex that is measured from its joint's origin. The skin may be nil.
func jointMatrices(skin *media.Skin, pose []Matrix) []Matrix {
	if skin == nil {
		return nil
	}
	joints := make([]Matrix, len(skin.Joints))
	for i, node := range skin.Joints {
		joints[i] = pose[node]
		if skin.Axes != nil {
			bound := Matrix{skin.Axes[i][X], skin.Axes[i][Y], skin.Axes[i][Z]}
			joints[i] = joints[i].After(bound.Inverse())
		}
	}
	return joints
}

// Corners returns how many indices make one shape of a kind.
func Corners(shape media.Shape) int {
	return [...]int{media.Triangles: 3, media.Lines: 2, media.Points: 1}[shape]
}
