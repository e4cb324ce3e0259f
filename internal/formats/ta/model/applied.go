package model

import (
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

// An application is a turn and a scale that an editor has moved from a node into its mesh and its children's places,
// as Blender's Object > Apply does. Moving them back changes nothing that shows, but it tells the script's resting pose
// from an edit, and lets what the editor was not given follow.
type application struct {
	turn  media.Quat
	scale float32
	// seen says that the node's own shape bears it out, and known that this or the nodes above it do.
	seen, known bool
}

var nothingApplied = application{turn: unturned, scale: 1}

func (a application) matrix() geom.Matrix {
	return geom.Compose(media.Vec3{}, a.turn, media.Vec3{a.scale, a.scale, a.scale})
}

func (a application) inverse() geom.Matrix {
	m := a.matrix()
	return m.Inverse()
}

func (a application) takeOutOf(faces []remesh.Face) {
	if a.turn != unturned || a.scale != 1 {
		remesh.Transform(faces, a.inverse())
	}
}

func isUnturned(turn media.Quat) bool {
	return geom.Near(media.Vec3(turn[:3]), media.Vec3{}, axisSlack/2)
}

// isPlain reports whether a node has neither a turn nor a scale, as applying leaves it.
func isPlain(node *media.Node) bool {
	return isUnturned(node.Rotation) && geom.Near(node.Scale, media.Vec3{1, 1, 1}, axisSlack)
}

// An unapplier finds the applications in an edited model.
type unapplier struct {
	model, original *media.Model
	matches         []int
	now, then       shapes
	choice          string // of poseOption
	scripted        bool
	// flattened holds the holders whose scale of 0 has been applied, which leaves all their corners in one place.
	flattened []int
}

// unapply gives the nodes their turns and scales back, and returns for each what is still to be taken out of its mesh.
func (im *importer) unapply(model *media.Model, matches []int) ([]application, error) {
	u := &unapplier{model: model, original: im.original.model, matches: matches, now: shapesOf(model), then: im.shapes,
		choice: im.w.Option(poseOption), scripted: isScripted(model, matches)}
	if err := u.checkPivots(); err != nil {
		return nil, err
	}
	for n := range model.Nodes {
		if u.isHolder(n) && isPlain(&model.Nodes[n]) && u.now.own[n].IsPoint(vertexSlack) {
			u.flattened = append(u.flattened, n)
		}
	}
	applied := make([]application, len(model.Nodes))
	above := func(n int) application {
		if parent := model.Nodes[n].Parent; parent != media.NoParent {
			return applied[parent]
		}
		return nothingApplied
	}
	for n := range model.Nodes {
		var err error
		if applied[n], err = u.find(n, above(n)); err != nil {
			return nil, err
		}
	}
	for n := range model.Nodes {
		node, outer, inner := &model.Nodes[n], above(n), applied[n]
		if matches[n] != remesh.Unmatched && !isUnturned(geom.Product(geom.Inverse(outer.turn), inner.turn)) {
			im.w.Note("the resting pose of %q had been applied to its mesh, and was taken out, as the script turns it", node.Name)
		}
		undo := outer.inverse()
		node.Translation = undo.Apply(node.Translation)
		node.Rotation = geom.Product(geom.Inverse(outer.turn), node.Rotation, inner.turn)
		node.Scale = geom.Scaled(node.Scale, inner.scale/outer.scale)
	}
	for _, n := range u.flattened {
		if err := u.restore(n, applied[n]); err != nil {
			return nil, err
		}
		applied[n] = nothingApplied
		im.w.Note("%q had been scaled to nothing, and got its stored faces back", model.Nodes[n].Name)
	}
	return applied, nil
}

func (u *unapplier) isHolder(n int) bool {
	return u.matches[n] == remesh.Unmatched && remesh.IsHolder(u.model.Nodes, n)
}

// find compares a node's shape with the original's, both as that is stored and as it rests.
func (u *unapplier) find(n int, above application) (application, error) {
	node, o := &u.model.Nodes[n], u.matches[n]
	switch {
	case !isPlain(node):
		return application{turn: unturned, scale: 1, known: above.known}, nil
	case o == remesh.Unmatched:
		return above, nil
	}
	rest := &u.original.Nodes[o]
	now, then := u.now.of(n), u.then.of(o)
	stored, storedShare := bestScale(now, then, unturned, above.scale)
	resting, restingShare := bestScale(now, then, geom.Product(above.turn, rest.Rotation), above.scale)
	if storedShare+restingShare == 0 {
		place := above.matrix()
		inPlace := geom.Near(node.Translation, place.Apply(rest.Translation), originSlack)
		resting.known = above.seen || above.known && inPlace
		stored.known = resting.known
	}
	switch {
	case isUnturned(resting.turn) || storedShare > restingShare:
		return stored, nil
	case restingShare > storedShare || !isUnturned(above.turn) || len(u.flattened) > 0:
		return resting, nil
	case !u.scripted || u.choice == "undo":
		return stored, nil
	case u.choice == "keep" || now.Reach() == 0: // a mere point is the same either way
		return resting, nil
	}
	return stored, fault.DoesNotFit("the script turns %q at rest, but it has no rotation, "+
		"and its mesh does not tell whether that was applied; "+
		"--set pose=keep takes the mesh as the piece should rest, and --set pose=undo as it is before the script turns it", node.Name)
}

// bestScale returns the application with a turn that makes most of a shape, and the share that it explains.
// If none does, it has the usual scale.
func bestScale(now, then remesh.Shape, turn media.Quat, usual float32) (best application, share float32) {
	best = application{turn: turn, scale: usual}
	if now.Reach() == 0 || then.Reach() == 0 {
		return best, 0
	}
	for _, scale := range slices.Compact([]float32{usual, 1, now.Reach() / then.Reach()}) {
		tried := application{turn: turn, scale: scale, seen: true, known: true}
		if explained := then.Moved(tried.matrix()).ShareIn(now, vertexSlack); explained > share {
			best, share = tried, explained
		}
		if share == 1 {
			break
		}
	}
	return best, share
}

// restore gives a flattened holder the mesh that the original has for its piece.
func (u *unapplier) restore(n int, applied application) error {
	const prevention = "set its scale to 1 before you apply transforms"
	holder := &u.model.Nodes[n]
	var mesh *media.Mesh
	if o := u.matches[holder.Parent]; o != remesh.Unmatched {
		mesh = u.then.meshOf(o)
	}
	switch {
	case mesh == nil:
		return fault.DoesNotFit("%q has all its corners in one place, as its scale of 0 was applied; %s, or delete it",
			holder.Name, prevention)
	case !applied.known && u.choice == poseOption.Default:
		return fault.DoesNotFit("%q has lost its faces, as its scale of 0 was applied, "+
			"and the stored ones may not suit the edited model; %s, or --set pose=keep gives it the stored faces", holder.Name, prevention)
	}
	undo := applied.inverse()
	holder.Mesh, holder.Translation = mesh, geom.Add(holder.Translation, undo.Apply(u.now.own[n][0]))
	return nil
}

// checkPivots refuses a scripted model in which applying the locations has put every pivot in one place.
func (u *unapplier) checkPivots() error {
	var lost []string
	for n, o := range u.matches {
		node := &u.model.Nodes[n]
		switch {
		case o == remesh.Unmatched || node.Parent == media.NoParent:
		case !geom.Near(node.Translation, media.Vec3{}, originSlack):
			return nil
		case !geom.Near(u.original.Nodes[o].Translation, media.Vec3{}, originSlack):
			lost = append(lost, node.Name)
		}
	}
	if len(lost) < 2 || !u.scripted || u.choice == "keep" {
		return nil
	}
	return fault.DoesNotFit("%q and all other pieces have lost their pivots, as when locations are applied, so the script would turn "+
		"them about the model's origin; apply only rotation and scale, or --set pose=keep takes that for your edit", lost[0])
}
