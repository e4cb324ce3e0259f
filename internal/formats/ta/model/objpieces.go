package model

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/internal/formats/ta/palette"
	"github.com/trowel/trowel/internal/interchange/obj"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

type importer struct {
	w         *format.Writing
	colors    color.Palette
	materials map[string]obj.Material
	textures  map[string]*string // the original's, by their lower-case name in an OBJ
	blanks    map[string]Face
}

// readOBJ makes a piece of each object. An OBJ has no tree, origins or hidden faces, so those of the original stay.
func readOBJ(w *format.Writing, edit format.Edit) ([]*Piece, error) {
	for _, file := range edit.Files {
		if file.Changed && !file.HasEnding(".obj", ".mtl") {
			return nil, fault.DoesNotFit("%s cannot be written back, as a model only names its textures; edit the picture that it came from, in a GAF or a tatex folder", file.Name())
		}
	}
	src := edit.File(".obj").Source
	content, err := text.Read(src, text.Charset("utf-8"))
	if err != nil {
		return nil, err
	}
	file, err := obj.Parse(content.Content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", src.Name(), err)
	}
	if len(file.Objects) == 0 {
		return nil, fault.DoesNotFit("%s has no faces", src.Name())
	}
	for _, object := range file.Objects {
		object.Faces = slices.DeleteFunc(object.Faces, func(f obj.Face) bool {
			if f.Shape != media.Triangles {
				w.Lose("lines and points were left out, as the game draws none")
			}
			return f.Shape != media.Triangles
		})
	}
	im := &importer{w, palette.For(w.Surroundings()), map[string]obj.Material{}, map[string]*string{}, map[string]Face{}}
	if err := im.readLibraries(src, file.Libraries); err != nil {
		return nil, err
	}
	if w.Original == nil {
		return im.create(file.Objects)
	}
	return im.update(file.Objects)
}

// create takes the object called base for the root, or else the first.
func (im *importer) create(objects []*obj.Object) ([]*Piece, error) {
	at := max(slices.IndexFunc(objects, func(o *obj.Object) bool { return strings.EqualFold(o.Name, "base") }), 0)
	root := &Piece{Name: cmp.Or(objects[at].Name, "base"), Selection: -1}
	unmoved := geom.Compose(media.Vec3{}, media.Quat{3: 1}, media.Vec3{1, 1, 1})
	if err := im.fill(root, objects[at].Faces, unmoved, setting{}); err != nil {
		return nil, err
	}
	if err := im.adopt(root, slices.Delete(objects, at, at+1), unmoved); err != nil {
		return nil, err
	}
	return []*Piece{root}, AddPlate(root)
}

func (im *importer) adopt(parent *Piece, objects []*obj.Object, place geom.Matrix) error {
	for _, object := range objects {
		child := &Piece{Name: cmp.Or(object.Name, "piece"), Selection: -1}
		if err := im.fill(child, object.Faces, place, setting{}); err != nil {
			return err
		}
		parent.Children = append(parent.Children, child)
		im.w.Note("new objects became children of %q and turn about its origin; the model's JSON can change both", parent.Name)
	}
	return nil
}

// AddPlate gives a new model the selection face that the game expects: flat on the ground, under the root and its children.
func AddPlate(root *Piece) error {
	var low, high Point
	for _, piece := range append([]*Piece{root}, root.Children...) {
		for _, v := range piece.Vertices {
			x, z := v[0]+piece.Origin[0], v[2]+piece.Origin[2]
			low[0], low[2], high[0], high[2] = min(low[0], x), min(low[2], z), max(high[0], x), max(high[2], z)
		}
	}
	n := uint16(len(root.Vertices))
	root.Vertices = append(root.Vertices, low, Point{high[0], 0, low[2]}, high, Point{low[0], 0, high[2]})
	root.Faces, root.Selection = slices.Insert(root.Faces, 0, Face{Corners: []uint16{n, n + 1, n + 2, n + 3}, Flags: 1}), 0
	return checkVertices(root)
}

func checkVertices(p *Piece) error {
	if len(p.Vertices) > math.MaxUint16+1 {
		return fault.DoesNotFit("%q has more than the %d vertices that a piece can have; split the object", p.Name, math.MaxUint16+1)
	}
	return nil
}

func (im *importer) update(objects []*obj.Object) ([]*Piece, error) {
	roots, err := read(im.w.Original)
	if err != nil {
		return nil, err
	}
	b := build(im.w.Original, roots)
	for l, m := range b.materials {
		if l.texture != "" {
			im.textures[obj.Word(l.texture)] = &m.Name
		}
	}
	pose, names := geom.Pose(b.model, nil, 0), obj.ObjectNames(b.model)
	objects = joinMaterialGroups(objects, names)
	for n, node := range b.model.Nodes {
		if node.Mesh == nil || node.Scale == (media.Vec3{}) {
			continue
		}
		piece := n
		if n >= len(b.pieces) { // it holds its parent's mesh
			piece = node.Parent
		}
		var faces []obj.Face
		objects = slices.DeleteFunc(objects, func(o *obj.Object) bool {
			matches := o.Name == names[n] || withoutCopyNumber(o.Name) == names[n] && !slices.Contains(names, o.Name)
			if matches {
				faces = append(faces, o.Faces...)
			}
			return matches
		})
		if faces == nil {
			im.w.Note("piece %q is not in the OBJ, so it has lost its faces", b.pieces[piece].Name)
		}
		if err := im.fill(b.pieces[piece].Piece, faces, pose[piece], b.settings[piece]); err != nil {
			return nil, err
		}
	}
	return roots, im.adopt(roots[0], objects, pose[0])
}

// joinMaterialGroups mends what assimp does to an object of several materials: it starts a group named after each further one.
func joinMaterialGroups(objects []*obj.Object, pieces []string) []*obj.Object {
	type placed struct {
		obj.Face
		object *obj.Object
	}
	var faces []placed
	for _, object := range objects {
		for _, f := range object.Faces {
			faces = append(faces, placed{f, object})
		}
		object.Faces = nil
	}
	slices.SortFunc(faces, func(a, b placed) int { return a.Line - b.Line })
	var owner *obj.Object
	for _, f := range faces {
		if owner == nil || f.object.Name != f.Material || slices.Contains(pieces, f.Material) {
			owner = f.object
		}
		owner.Faces = append(owner.Faces, f.Face)
	}
	return slices.DeleteFunc(objects, func(o *obj.Object) bool { return o.Faces == nil })
}

// identity is the same for faces that look the same.
func (p *Piece) identity(f *Face, spring bool) string {
	l, _ := lookOf(f, spring)
	var first Point
	if l.texture != "" && len(f.Corners) <= len(cornerUVs) {
		first = p.Vertices[f.Corners[0]]
	}
	return fmt.Sprint(l, first, p.outline(f))
}

// fill gives a piece, which lies at place, new faces for those that show. The faces that stay the same keep their bytes and order.
func (im *importer) fill(p *Piece, faces []obj.Face, place geom.Matrix, in setting) error {
	drawn, covered := p.drawn(in)
	gone, byIdentity := map[int]bool{}, map[string]int{}
	for _, i := range drawn {
		gone[i], byIdentity[p.identity(&p.Faces[i], in.spring)] = true, i
	}
	vertices := newWelder(p, place)
	for _, from := range joinTriangles(faces) {
		f, err := im.blank(from.Material)
		if err == nil {
			f.Corners, err = vertices.corners(from)
		}
		if err != nil {
			return err
		}
		exact := f.Texture == nil || orient(&f, from.UVs)
		if i, found := byIdentity[p.identity(&f, in.spring)]; found && exact {
			delete(gone, i)
			continue
		}
		added := []Face{f}
		if f.Texture != nil {
			if added, err = im.asQuads(f, from, exact, in.spring); err != nil {
				return err
			}
		}
		p.Faces = append(p.Faces, added...)
	}
	outlines := map[string]bool{}
	for i := range gone {
		outlines[p.outline(&p.Faces[i])] = true
	}
	for _, i := range covered { // or they would come to light
		gone[i] = outlines[p.outline(&p.Faces[i])]
	}
	p.remove(gone)
	return nil
}

// remove drops faces, and the vertices that only they used.
func (p *Piece) remove(gone map[int]bool) {
	var kept []Face
	orphans, selection := map[uint16]bool{}, int32(-1)
	for i, f := range p.Faces {
		if gone[i] {
			for _, corner := range f.Corners {
				orphans[corner] = true
			}
			continue
		}
		if i == int(p.Selection) {
			selection = int32(len(kept))
		}
		kept = append(kept, f)
	}
	if len(orphans) == 0 {
		return
	}
	for _, f := range kept {
		for _, corner := range f.Corners {
			delete(orphans, corner)
		}
	}
	var vertices []Point
	moved := make([]uint16, len(p.Vertices))
	for i, v := range p.Vertices {
		moved[i] = uint16(len(vertices))
		if !orphans[uint16(i)] {
			vertices = append(vertices, v)
		}
	}
	for _, f := range kept {
		for i, corner := range f.Corners {
			if int(corner) < len(moved) {
				f.Corners[i] = moved[corner]
			}
		}
	}
	p.Vertices, p.Faces, p.Selection = vertices, kept, selection
}

// A welder finds the vertex of a piece that a point stands for, in spite of the rounding on its way through an OBJ.
type welder struct {
	piece *Piece
	place geom.Matrix
	cells map[Point][]uint16
}

// slack is how far rounding may have moved a vertex, and cellBits sizes cells that are larger.
const slack, cellBits = 32, 7

func newWelder(p *Piece, place geom.Matrix) *welder {
	w := &welder{p, place, map[Point][]uint16{}}
	for i := range min(len(p.Vertices), math.MaxUint16+1) {
		w.list(uint16(i))
	}
	return w
}

// list enters a vertex in each cell that lies within the slack.
func (w *welder) list(index uint16) {
	for corner := range 8 {
		var cell Point
		for axis, v := range w.piece.Vertices[index] {
			cell[axis] = (v + slack*int32(corner>>axis&1*2-1)) >> cellBits
		}
		if listed := w.cells[cell]; len(listed) == 0 || listed[len(listed)-1] != index {
			w.cells[cell] = append(listed, index)
		}
	}
}

func (w *welder) corners(f obj.Face) (corners []uint16, err error) {
	for _, point := range reversed(f.Points) {
		var local Point
		for axis, sign := range [3]float64{1, 1, -1} {
			v := math.Round(sign * one * float64(geom.Dot(geom.Sub(point, w.place[3]), w.place[axis]))) // a pose only turns and moves
			if !(math.Abs(v) < math.MaxInt32-slack) {
				return nil, fault.DoesNotFit("line %d: a corner lies more than %d units from its piece's origin; scale the model down", f.Line, math.MaxInt16)
			}
			local[axis] = int32(v)
		}
		corners = append(corners, w.vertex(local))
	}
	return corners, checkVertices(w.piece)
}

func (w *welder) vertex(at Point) uint16 {
	best, least := -1, int32(slack+1)
	for _, index := range w.cells[Point{at[0] >> cellBits, at[1] >> cellBits, at[2] >> cellBits}] {
		v := w.piece.Vertices[index]
		if apart := max(v[0]-at[0], at[0]-v[0], v[1]-at[1], at[1]-v[1], v[2]-at[2], at[2]-v[2]); apart < least {
			best, least = int(index), apart
		}
	}
	if best < 0 {
		best = len(w.piece.Vertices)
		w.piece.Vertices = append(w.piece.Vertices, at)
		w.list(uint16(best))
	}
	return uint16(best)
}
