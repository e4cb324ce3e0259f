package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/interchange/obj"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

// A limb is what an edited model has for one piece.
type limb struct {
	name      string
	stored    int         // the index of the original's piece, or remesh.Unmatched
	transform geom.Matrix // in its parent, in the resting pose
	faces     []remesh.Face
	// unseen says that the editor was not given its faces, so that they stay.
	unseen   bool
	children []*limb
}

// limbs returns the tops of an edited model's tree, of which the first is the root.
func (im *importer) limbs(model *media.Model) ([]*limb, error) {
	shapes := 0
	for _, node := range model.Nodes {
		if node.Skin != nil {
			return nil, fault.DoesNotFit("%q is a skinned mesh, and the game moves whole pieces; "+
				"make each moving part an object, with its own origin", node.Name)
		}
		for i := 0; node.Mesh != nil && i < len(node.Mesh.Primitives); i++ {
			p := &node.Mesh.Primitives[i]
			shapes += 1 + len(p.Indices)/geom.Corners(p.Shape)
			if shapes > im.w.Limits.Members {
				return nil, fault.OverLimit("the model has more than %d triangles, lines and points", im.w.Limits.Members)
			}
		}
	}
	if model.Flat {
		return im.flatLimbs(model), nil
	}
	return im.treeLimbs(model)
}

func transformOf(n *media.Node) geom.Matrix { return geom.Compose(n.Translation, n.Rotation, n.Scale) }

func (im *importer) treeLimbs(edited *media.Model) ([]*limb, error) {
	model := &media.Model{Nodes: slices.Clone(edited.Nodes), Clips: edited.Clips}
	matches := remesh.Match(model.Nodes, im.original.model.Nodes[:len(im.original.pieces)], originSlack)
	applied, err := im.unapply(model, matches)
	if err == nil {
		err = im.unpose(model, matches)
	}
	if err != nil {
		return nil, err
	}
	isParent := map[int]bool{}
	for _, node := range model.Nodes {
		isParent[node.Parent] = true
	}
	var tops []*limb
	limbs := make([]*limb, len(model.Nodes))
	for n, node := range model.Nodes {
		l := &limb{name: im.nameOf(&node, n, matches[n]), stored: matches[n], transform: transformOf(&node), faces: remesh.Faces(node.Mesh)}
		limbs[n] = l
		applied[n].takeOutOf(l.faces)
		vanished := geom.Near(node.Scale, media.Vec3{}, 1e-6)
		isExtra := l.stored == remesh.Unmatched && !isParent[n]
		switch {
		case isExtra && node.Camera != nil && node.Mesh == nil:
		case isExtra && remesh.IsHolder(model.Nodes, n):
			if vanished { // the script hides it
				l.transform = geom.Compose(node.Translation, media.Quat{3: 1}, media.Vec3{1, 1, 1})
			}
			remesh.Transform(l.faces, withoutNoise(l.transform))
			limbs[node.Parent].faces = append(limbs[node.Parent].faces, l.faces...)
		case vanished:
			return nil, fault.DoesNotFit("%q is scaled to nothing; give it a size, and let the script hide it", node.Name)
		case node.Parent == media.NoParent:
			tops = append(tops, l)
		default:
			limbs[node.Parent].children = append(limbs[node.Parent].children, l)
		}
	}
	if tops == nil {
		return nil, fault.DoesNotFit("the model has no objects")
	}
	return im.underOneRoot(tops), nil
}

func withoutNoise(transform geom.Matrix) geom.Matrix {
	if transform.SameAxes(geom.Identity, axisSlack) && geom.Near(transform[3], media.Vec3{}, originSlack) {
		return geom.Identity
	}
	return transform
}

// nameOf keeps a piece's name where an editor has only numbered it, or named a nameless one.
func (im *importer) nameOf(node *media.Node, n, stored int) string {
	if stored == remesh.Unmatched {
		return cmp.Or(node.Name, fmt.Sprint("piece", n))
	}
	then := im.original.pieces[stored].Name
	madeUp := strings.HasPrefix(node.Name, "Node_") || strings.HasPrefix(node.Name, "Mesh_")
	if remesh.Plain(node.Name) == remesh.Plain(then) || then == "" && madeUp {
		return then
	}
	return node.Name
}

// underOneRoot hangs the other tops on the original's root, or else on the one called base, or on the one with most children.
func (im *importer) underOneRoot(tops []*limb) []*limb {
	rank := func(l *limb) int {
		switch {
		case l.stored == storedRoot:
			return 1 << 30
		case strings.EqualFold(l.name, "base"):
			return 1 << 29
		}
		return len(l.children)
	}
	root := slices.MaxFunc(tops, func(a, b *limb) int { return rank(a) - rank(b) })
	roots, inside := []*limb{root}, root.transform.Inverse()
	for _, l := range tops {
		switch {
		case l == root:
		case l.stored > storedRoot && im.original.pieces[l.stored].parent == media.NoParent:
			roots = append(roots, l)
		default:
			l.transform = inside.After(l.transform)
			root.children = append(root.children, l)
			im.w.Note("objects without a parent became children of %q, as a model has one root", root.name)
		}
	}
	slices.SortFunc(roots[1:], func(a, b *limb) int { return a.stored - b.stored })
	return roots
}

// flatLimbs is for a file without a tree or pivots, so those of the original stay.
func (im *importer) flatLimbs(model *media.Model) (tops []*limb) {
	shown := im.original.model
	pose, limbs, byName := geom.Pose(shown, nil, 0), make([]*limb, len(shown.Nodes)), map[string]*limb{}
	for n, name := range obj.ObjectNames(shown) {
		node := &shown.Nodes[n]
		limbs[n] = &limb{name: node.Name, stored: n, transform: transformOf(node), unseen: true}
		switch {
		case n >= len(im.original.pieces): // it holds its parent's mesh
			limbs[n] = limbs[node.Parent]
		case node.Parent == media.NoParent:
			tops = append(tops, limbs[n])
		default:
			limbs[node.Parent].children = append(limbs[node.Parent].children, limbs[n])
		}
		if node.Mesh != nil && node.Scale != (media.Vec3{}) {
			byName[name], limbs[n].unseen = limbs[n], false
		}
	}
	var added []*limb
	var last *limb
	for _, node := range model.Nodes {
		l := cmp.Or(byName[node.Name], byName[remesh.Plain(node.Name)])
		if l != nil && l.stored == remesh.Unmatched && l.name != node.Name {
			l = nil
		}
		if l == nil && tops != nil && isMaterialGroup(&node) {
			l = last
		}
		if l == nil {
			l = &limb{name: node.Name, stored: remesh.Unmatched, transform: geom.Identity}
			byName[node.Name] = l
			added = append(added, l)
		}
		faces := remesh.Faces(node.Mesh)
		if l.stored != remesh.Unmatched {
			remesh.Transform(faces, pose[l.stored].Inverse())
		}
		l.faces = append(l.faces, faces...)
		last = l
	}
	for n, l := range added {
		if len(tops) == 0 && n == 0 {
			l.name = cmp.Or(l.name, "base")
		}
		l.name = cmp.Or(l.name, "piece")
	}
	return im.underOneRoot(append(tops, added...))
}

// isMaterialGroup tells what assimp makes of an object of several materials: a group named after each further one.
func isMaterialGroup(node *media.Node) bool {
	material := node.Mesh.Primitives[0].Material
	return material != nil && material.Name == node.Name
}
