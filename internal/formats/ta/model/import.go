package model

import (
	"cmp"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

// How far rounding in an editor may move a vertex, a pivot, and the tip of an axis of length 1.
const vertexSlack, originSlack, axisSlack = 32.0 / one, 1e-3, 1e-3

// storedRoot is the index of the original's root among its pieces.
const storedRoot = 0

// An importer makes pieces of a model from an editor.
type importer struct {
	w *format.Writing
	// original is as the editor was given it. For a new model it has no pieces.
	original *builder
	shapes   shapes // the original's
	paints   *painter
	planned  []reshaping
	// anyFamiliar says that some piece still has most of its vertices.
	anyFamiliar bool
	// rootCarriesPlate says that what was done to the root was done to the whole unit, and has left it level.
	rootCarriesPlate bool
}

// encodeModel writes an edited model. All that it leaves as the original has it keeps its stored values.
func encodeModel(w *format.Writing, model *media.Model) (err error) {
	var stored []*Piece
	if w.Original != nil {
		if stored, err = read(w.Original); err != nil {
			return err
		}
	}
	im := &importer{w: w, original: newBuilder(w.Surroundings(), nil)}
	if stored != nil {
		im.original = build(w.Original, stored)
	}
	im.shapes, im.paints = shapesOf(im.original.model), newPainter(w, im.original)
	storedNames := map[string]int{}
	for _, piece := range im.original.pieces {
		storedNames[piece.Name]++
	}
	roots, err := im.pieces(model)
	if err != nil {
		return err
	}
	if w.Original != nil {
		if stored, _ = read(w.Original); reflect.DeepEqual(roots, stored) { // read anew, as its pieces were reused
			return w.Keep(0, w.Original.Size())
		}
	}
	im.settleNames(roots, storedNames)
	im.paints.oven.deliver(roots)
	return Write(w, roots)
}

func (im *importer) pieces(model *media.Model) (roots []*Piece, err error) {
	tops, err := im.limbs(model)
	if err != nil {
		return nil, err
	}
	var oldPlate *plate
	var oldFootprint []media.Vec3
	if tops[0].stored == storedRoot {
		root := im.original.pieces[storedRoot].Piece
		oldPlate, oldFootprint = plateOf(root), footprint(root)
	}
	for _, top := range tops {
		root, err := im.piece(top, geom.Identity)
		if err != nil {
			return nil, err
		}
		roots = append(roots, root)
	}
	for _, r := range im.planned {
		if err := r.carryOut(im.paints.oven); err != nil {
			return nil, fmt.Errorf("piece %q: %w", r.piece.Name, err)
		}
	}
	remaining := map[*Piece]bool{}
	for _, m := range flatten(nil, roots, media.NoParent) {
		remaining[m.Piece] = true
	}
	for _, m := range im.original.pieces {
		if !remaining[m.Piece] {
			im.w.Note("piece %q is gone", m.Name)
		}
	}
	if oldPlate != nil {
		return roots, im.settlePlate(roots[0], oldPlate, oldFootprint)
	}
	if tops[0].stored == storedRoot {
		return roots, nil
	}
	if len(im.original.pieces) > 0 { // only a root's plate is hidden
		old := im.original.pieces[storedRoot]
		old.remove(map[int]bool{int(old.Selection): true})
	}
	return roots, AddPlate(roots[0])
}

// piece makes the piece of a limb, and those below it. A piece has no rotation or scale, so these go into its vertices
// and its children's origins; above is what the limbs above have passed down in this way.
func (im *importer) piece(l *limb, above geom.Matrix) (*Piece, error) {
	p, in := &Piece{Name: l.name, Selection: -1}, setting{spring: im.original.library.Spring}
	rest := media.Node{Rotation: media.Quat{3: 1}} // as the script leaves it
	if l.stored != remesh.Unmatched {
		p = im.original.pieces[l.stored].Piece
		in = im.original.settings[l.stored]
		rest = im.original.model.Nodes[l.stored]
		p.Name, p.Children = l.name, nil
	}
	transform := above.After(l.transform)
	unturn := geom.Compose(media.Vec3{}, geom.Inverse(rest.Rotation), media.Vec3{1, 1, 1})
	axes := unturn.After(geom.Matrix{transform[geom.X], transform[geom.Y], transform[geom.Z]})
	if axes.SameAxes(geom.Identity, axisSlack) {
		axes = geom.Identity
	} else if above == geom.Identity {
		im.w.Note("the rotation and scale of %q went into its vertices, as a piece has neither", l.name)
	}
	familiar := im.isFamiliar(l)
	im.anyFamiliar = im.anyFamiliar || familiar && len(l.faces) > 0
	if l.stored == storedRoot {
		im.rootCarriesPlate = familiar && isLevel(axes)
	}
	err := p.moveBy(geom.Sub(transform[3], rest.Translation))
	if err == nil {
		err = im.reshape(p, l, axes, in)
	}
	if err != nil {
		return nil, fmt.Errorf("piece %q: %w", l.name, err)
	}
	slices.SortStableFunc(l.children, func(a, b *limb) int { return cmp.Compare(uint(a.stored), uint(b.stored)) }) // new ones last
	for _, below := range l.children {
		child, err := im.piece(below, axes)
		if err != nil {
			return nil, err
		}
		p.Children = append(p.Children, child)
	}
	return p, nil
}

// isFamiliar reports whether a limb has most of the corners of the original's piece, or no faces where that has none.
func (im *importer) isFamiliar(l *limb) bool {
	if l.stored == remesh.Unmatched {
		return false
	}
	then, now := remesh.ShapeOf(remesh.Faces(im.shapes.meshOf(l.stored))), remesh.ShapeOf(l.faces)
	return len(then)+len(now) == 0 || then.ShareIn(now, vertexSlack) > 0
}

// plus adds a distance in the space of a media.Model.
func (p Point) plus(distance media.Vec3) (Point, error) {
	for axis, sign := range [3]float64{1, 1, -1} {
		v := float64(p[axis]) + math.Round(sign*one*float64(distance[axis]))
		if !(math.Abs(v) <= math.MaxInt32) {
			return p, fault.DoesNotFit("it reaches more than %d units from its origin or its parent's; scale the model down", math.MaxInt16)
		}
		p[axis] = int32(v)
	}
	return p, nil
}

func (p *Piece) moveBy(distance media.Vec3) (err error) {
	for axis, v := range distance {
		if math.Abs(float64(v)) <= originSlack {
			distance[axis] = 0
		}
	}
	p.Origin, err = p.Origin.plus(distance)
	return err
}

func checkVertices(count int) error {
	if count > math.MaxUint16+1 {
		return fault.DoesNotFit("it has more than the %d vertices that a piece can have; split the object", math.MaxUint16+1)
	}
	return nil
}
