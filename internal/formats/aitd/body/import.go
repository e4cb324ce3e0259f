package body

import (
	"cmp"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

// slack is how far, in metres, an editor's rounding may move a point. The game's unit is five times that.
const slack = 0.0002

// mostCorners is far more than any model has that could be brought within the game's limits.
const mostCorners = 200_000

// A vertex is a point of a group, in the body's space.
type vertex struct {
	group int
	at    game.Triple
}

func vertexOf(c remesh.Corner) vertex { return vertex{int(c.Joint), stored(c.Position)} }

// A shape is a primitive that has its vertices in place of their numbers.
type shape struct {
	primitive
	vertices []vertex
}

// An importer brings an edited model into the terms of the original, which is empty for a new body.
type importer struct {
	w       *format.Writing
	old     *body
	palette color.Palette
	groups  []group
	// shapes and faces are the original's primitives, as the game and as an editor has them.
	shapes  []shape
	faces   []remesh.Stored
	changed bool
}

func encode(w *format.Writing, edit format.Edit) (err error) {
	model, err := edit.Model()
	if err != nil {
		return err
	}
	im := &importer{w: w, old: &body{flags: depthSorted}}
	if w.Original != nil {
		if im.old, err = read(w.Original); err != nil {
			return err
		}
	}
	if im.palette, err = im.old.palette(w.Surroundings()); err != nil {
		return err
	}
	shapes, err := im.take(model)
	if err != nil {
		return err
	}
	if len(model.Clips) > 0 {
		w.Note("clips are not written back, as the game keeps animations apart from bodies")
	}
	if !im.changed && w.Original != nil && w.Option(boxOption) != "fit" {
		return w.Keep(0, w.Original.Size())
	}
	if err := im.write(shapes); err != nil || w.Original == nil {
		return err
	}
	return w.Keep(im.old.end, w.Original.Size()-im.old.end)
}

func (im *importer) checkSize(model *media.Model) error {
	corners := 0
	for _, node := range model.Nodes {
		for i := 0; node.Mesh != nil && i < len(node.Mesh.Primitives); i++ {
			corners += len(node.Mesh.Primitives[i].Indices)
		}
	}
	if corners > mostCorners {
		return fault.DoesNotFit("the model has some %d triangles, and the game draws %d shapes; decimate it", corners/3, mostPrimitives)
	}
	if corners == 0 && slices.ContainsFunc(im.old.primitives, func(p primitive) bool { return p.kind == polygon }) {
		return fault.DoesNotFit("the model has no faces")
	}
	return nil
}

// take returns the shapes of the new body: the old ones that stay, and then the new ones.
func (im *importer) take(model *media.Model) ([]shape, error) {
	if err := im.checkSize(model); err != nil {
		return nil, err
	}
	r, err := rigOf(model, im.old.groups)
	if err != nil {
		return nil, err
	}
	im.groups = r.groups
	im.changed = !slices.EqualFunc(r.groups, im.old.groups, func(a, b group) bool { return a.origin == b.origin })
	var edited []remesh.Face
	for _, f := range r.faces(im.w) {
		if len(f.Corners) > 3 { // it may be concave, which the game cannot fill
			edited = append(edited, f.Triangles()...)
		} else {
			edited = append(edited, f)
		}
	}
	(&painter{im.w, im.palette, make(map[shade]paint)}).label(edited)
	im.listOld()
	edited = im.allowForEditors(edited)
	im.recolourLoose(edited)

	kept, fresh := remesh.Compare(im.faces, edited, slack)
	shapes := im.oldShapes(kept, edited)
	im.changed = im.changed || len(fresh) > 0
	return append(shapes, im.freshShapes(fresh, shapes)...), nil
}

// oldShapes returns those that the edited faces have kept, and those that an editor has left out of its own accord.
func (im *importer) oldShapes(kept []bool, edited []remesh.Face) (shapes []shape) {
	var hasCorners [4]bool // by their count, whether any edited face has so many
	for _, f := range edited {
		hasCorners[len(f.Corners)] = true
	}
	follow := im.follower(edited)
	for i, old := range im.shapes {
		s, stays := old, kept[i]
		// Editors leave out all lines or all points, and faces without an area.
		corners, hasArea := len(im.faces[i].Corners), len(im.faces[i].Cut) > 0
		if !stays && !hasArea && (corners > 2 || !hasCorners[corners]) {
			s, stays = follow.move(old)
		}
		if stays {
			shapes = append(shapes, s)
		}
		im.changed = im.changed || !stays || !slices.Equal(s.vertices, old.vertices)
	}
	return shapes
}

func (im *importer) listOld() {
	owners := im.old.owners()
	for _, p := range im.old.primitives {
		s, face := shape{primitive: p}, remesh.Stored{Face: remesh.Face{Look: paint{p.style, p.colour}.look()}}
		for _, v := range p.corners {
			s.vertices = append(s.vertices, vertex{int(owners[v]), im.old.vertices[v]})
			position := game.Point(im.old.vertices[v].Vec())
			face.Corners = append(face.Corners, remesh.Corner{Position: position, Color: geom.White, Joint: owners[v]})
		}
		if len(face.Corners) > 2 {
			slices.Reverse(face.Corners)
		}
		for _, piece := range remesh.Faces(im.old.meshOf([]primitive{p}, owners, im.palette)) {
			if len(piece.Corners) == 3 {
				face.Cut = append(face.Cut, face.With(piece.Corners...))
			}
		}
		im.shapes, im.faces = append(im.shapes, s), append(im.faces, face)
	}
}

// A place is where a triangle lies. Its front counts, and the corner that it starts at does not.
type place [3]vertex

func placeOf(a, b, c remesh.Corner) place {
	p := place{vertexOf(a), vertexOf(b), vertexOf(c)}
	return slices.MinFunc([]place{p, {p[1], p[2], p[0]}, {p[2], p[0], p[1]}}, func(a, b place) int {
		return slices.CompareFunc(a[:], b[:], func(a, b vertex) int { return cmp.Or(a.group-b.group, slices.Compare(a.at[:], b.at[:])) })
	})
}

// allowForEditors gives an old shape the new paint that all its triangles have, so that it stays whole.
// It also puts back the rear of a two-sided face, which an editor drops as a double when it merges vertices.
func (im *importer) allowForEditors(edited []remesh.Face) []remesh.Face {
	looksOf := func(faces []remesh.Face, into map[place][]string) map[place][]string {
		for _, f := range faces {
			if c := f.Corners; len(c) == 3 {
				if at := placeOf(c[0], c[1], c[2]); !slices.Contains(into[at], f.Look) {
					into[at] = append(into[at], f.Look)
				}
			}
		}
		return into
	}
	now, then := looksOf(edited, map[place][]string{}), map[place][]string{}
	for _, face := range im.faces {
		looksOf(face.Cut, then)
	}
	for i := range im.faces {
		face := &im.faces[i]
		var looks []string
		for _, t := range face.Cut {
			front, rear := placeOf(t.Corners[0], t.Corners[1], t.Corners[2]), placeOf(t.Corners[0], t.Corners[2], t.Corners[1])
			switch {
			case len(now[front]) == 0 && slices.Contains(then[rear], t.Look) && slices.Contains(now[rear], t.Look):
				edited, looks = append(edited, t.With(slices.Clone(t.Corners)...)), append(looks, t.Look)
			case len(now[front]) == 1 && len(then[front]) == 1:
				looks = append(looks, now[front][0])
			}
		}
		if len(looks) > 0 && len(looks) == len(face.Cut) && len(slices.Compact(looks)) == 1 && looks[0] != face.Look {
			im.repaint(i, looks[0])
		}
	}
	return edited
}

func (im *importer) repaint(i int, look string) {
	p := paintOf(look)
	im.shapes[i].style, im.shapes[i].colour = p.style, p.colour
	im.faces[i].Look = look
	im.changed = true
	for n := range im.faces[i].Cut {
		im.faces[i].Cut[n].Look = look
	}
}
