package body

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

// noGroup is the group of a node that hangs from no bone.
const noGroup = -1

// A rig is an edited model's bones, as groups. It goes by how the skin was bound, so no pose matters.
type rig struct {
	*media.Model
	groups []group
	// groupOf and boneOf give, for each node, the group and the node of the nearest bone at or above it.
	groupOf, boneOf []int
	bound           map[int]geom.Matrix // by node
}

var boneName = regexp.MustCompile(`^group[ _](\d{1,3})([ _]scale)?$`)

// numberIn returns the group that a node is named after, or noGroup.
func numberIn(name string) int {
	match := boneName.FindStringSubmatch(strings.ToLower(remesh.Plain(name)))
	if match == nil {
		return noGroup
	}
	number, _ := strconv.Atoi(match[1])
	return number
}

func rigOf(model *media.Model, old []group) (*rig, error) {
	r := &rig{Model: model, bound: make(map[int]geom.Matrix)}
	count := 0
	for _, node := range model.Nodes {
		count = max(count, numberIn(node.Name)+1)
		for i := 0; node.Skin != nil && i < len(node.Skin.Joints); i++ {
			bound := geom.Identity
			bound[3] = node.Skin.Origins[i]
			if node.Skin.Axes != nil {
				copy(bound[:], node.Skin.Axes[i][:])
			}
			r.bound[node.Skin.Joints[i]] = bound
		}
	}
	if len(r.bound) == 0 && len(old) > 0 {
		return nil, fault.DoesNotFit("the body has %d groups, and the model has no skin; "+
			"export a GLB with the armature and its skinning", len(old))
	}
	if len(r.bound) == 0 {
		count = 0
	}
	r.groups = make([]group, max(count, len(old)))
	met := r.place(old)
	if n := slices.Index(met, false); n >= 0 {
		return nil, fault.DoesNotFit("the model has no bone %q, and animations go by the groups' numbers; "+
			"keep each bone and its name", groupName(n))
	}
	for n, g := range r.groups {
		if n < len(old) && g.parent != old[n].parent {
			return nil, fault.DoesNotFit("group %d must stay a child of group %d, or the game's animations do not fit", n, old[n].parent)
		} else if g.parent >= n {
			return nil, fault.DoesNotFit("group %d hangs from group %d, and a parent must have the lower number", n, g.parent)
		}
	}
	return r, nil
}

// place fills the groups, and tells which have a bone. A joint that has no group's name becomes a new one.
func (r *rig) place(old []group) (met []bool) {
	met = make([]bool, len(r.groups))
	for n, node := range r.Nodes {
		parent, bone := noGroup, media.NoParent
		if node.Parent != media.NoParent {
			parent, bone = r.groupOf[node.Parent], r.boneOf[node.Parent]
		}
		bound, isJoint := r.bound[n]
		number := numberIn(node.Name)
		if number == noGroup && isJoint && node.Name != "neutral_bone" { // which Blender adds for vertices without weights
			number = len(r.groups)
			r.groups, met = append(r.groups, group{}), append(met, false)
		}
		if number == noGroup || len(r.bound) == 0 {
			r.groupOf, r.boneOf = append(r.groupOf, parent), append(r.boneOf, bone)
			continue
		}
		r.groupOf, r.boneOf = append(r.groupOf, number), append(r.boneOf, n)
		g := &r.groups[number]
		if !met[number] {
			met[number], g.parent = true, max(parent, 0)
			if number == 0 {
				g.parent = parent
			}
			if number < len(old) {
				g.origin = old[number].origin
			}
		}
		// Either of a group's two bones may have been moved. The root turns about the body's origin, wherever its bone lies.
		if origin := stored(bound[3]); isJoint && number > 0 && (number >= len(old) || origin != old[number].origin) {
			g.origin = origin
		}
	}
	return met
}

// faces returns the shapes of all meshes at rest, with a group in place of each corner's joint.
func (r *rig) faces(w *format.Writing) (all []remesh.Face) {
	pose := geom.Pose(r.Model, nil, 0)
	for n, node := range r.Nodes {
		faces := remesh.Faces(node.Mesh)
		if node.Skin == nil {
			place := pose[n]
			if bound, has := r.bound[r.boneOf[n]]; has {
				unposed := bound.After(pose[r.boneOf[n]].Inverse())
				place = unposed.After(place)
			}
			remesh.Transform(faces, place)
		}
		for _, f := range faces {
			for i, c := range f.Corners {
				number := r.groupOf[n]
				if node.Skin != nil {
					number = r.groupOf[node.Skin.Joints[c.Joint]]
				}
				if number == noGroup && len(r.groups) > 0 {
					w.Warn("%q has vertices that no bone moves; they go into group 0", node.Name)
				}
				f.Corners[i].Joint = uint16(max(number, 0))
			}
		}
		if node.Mesh != nil && slices.ContainsFunc(node.Mesh.Primitives, func(p media.Primitive) bool { return p.Blended }) {
			w.Lose("%q shares vertices among bones; each follows its strongest, as the game has no weights", node.Name)
		}
		all = append(all, faces...)
	}
	return all
}

// stored rounds a point of a model to the game's units. One that is far out of range stays so.
func stored(point media.Vec3) game.Triple {
	round := func(v float32) int { return int(math.Round(min(max(float64(v)*game.UnitsAMetre, -1e9), 1e9))) }
	return game.Triple{round(point[geom.X]), round(-point[geom.Y]), round(-point[geom.Z])}
}
