package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/stored"
	"github.com/trowel/trowel/media"
)

func encode(w *format.Writing, edit format.Edit) error {
	if file := edit.File(".json"); file != nil {
		roots, err := readJSON(file.Source)
		if err == nil && w.Original != nil {
			err = checkSelections(roots, w.Original)
		}
		if err != nil {
			return err
		}
		return Write(w, roots)
	}
	imported, err := edit.Import()
	if errors.As(err, new(*format.UnreadableError)) {
		return fmt.Errorf("%w; this takes a model, so save it as GLB", err)
	}
	if err != nil {
		return err
	}
	if model, ok := imported.(*media.Model); ok {
		return encodeModel(w, model)
	}
	return edit.Refuse("a GLB, a glTF, an OBJ or its JSON")
}

// checkSelections refuses a selection that is no face, which the game would use unchecked.
// Some mods have one, so it may stay where the original has it too.
func checkSelections(roots []*Piece, original *format.Source) error {
	type selection struct {
		piece string
		face  int32
	}
	inherited := map[selection]bool{}
	stored, _ := read(original) // a damaged one passes nothing on
	for _, p := range withStraySelection(stored) {
		inherited[selection{p.Name, p.Selection}] = true
	}
	for _, p := range withStraySelection(roots) {
		if !inherited[selection{p.Name, p.Selection}] {
			return fault.DoesNotFit("piece %q: its selection is %d, and its faces are numbered from 0 to %d; -1 stands for none",
				p.Name, p.Selection, len(p.Faces)-1)
		}
	}
	return nil
}

func withStraySelection(pieces []*Piece) (found []*Piece) {
	for _, p := range pieces {
		if p == nil { // Write refuses it
			continue
		}
		if p.hasStraySelection() {
			found = append(found, p)
		}
		found = append(found, withStraySelection(p.Children)...)
	}
	return found
}

type layout struct {
	*binio.Writer
	job   *format.Writing
	names map[string]uint32
}

// Write writes a tree of pieces as they are, and warns of what the game would not take.
func Write(w *format.Writing, roots []*Piece) error {
	l := &layout{binio.NewWriter(binio.LittleEndian), w, map[string]uint32{}}
	if _, err := l.siblings(roots, 0); err != nil {
		return err
	}
	return w.Put(l.Data())
}

// siblings writes a chain of pieces, and returns the offset of the first.
func (l *layout) siblings(pieces []*Piece, depth int) (first uint32, err error) {
	const siblingWord, childWord = 44, 48
	if depth > deepest(l.job.Limits) && len(pieces) > 0 {
		return 0, fault.OverLimit("pieces are nested more than %d deep", deepest(l.job.Limits))
	}
	previous := -1
	for _, piece := range pieces {
		if piece == nil {
			return 0, fault.Damaged("a piece is null")
		}
		at := l.Len()
		if previous < 0 {
			first = uint32(at)
		} else {
			l.SetU32(previous+siblingWord, uint32(at))
		}
		if err := l.piece(piece); err != nil {
			return 0, fmt.Errorf("piece %q: %w", piece.Name, err)
		}
		child, err := l.siblings(piece.Children, depth+1)
		if err != nil {
			return 0, err
		}
		l.SetU32(at+childWord, child)
		previous = at
	}
	return first, nil
}

func (l *layout) piece(p *Piece) error {
	l.check(p)
	verticesAt := l.Len() + pieceSize
	facesAt := verticesAt + vertexSize*len(p.Vertices)
	selection := uint32(p.Selection)
	if p.SelectionAsOffset && p.hasSelection() {
		selection = uint32(facesAt) + faceSize*selection
	}
	l.U32(1, uint32(len(p.Vertices)), uint32(len(p.Faces)), selection, uint32(p.Origin[0]), uint32(p.Origin[1]), uint32(p.Origin[2]))
	nameWord := l.Len()
	l.U32(0, p.Auxiliary, uint32(verticesAt), uint32(facesAt), 0, 0)
	for _, v := range p.Vertices {
		l.U32(uint32(v[0]), uint32(v[1]), uint32(v[2]))
	}
	for _, f := range p.Faces {
		l.U32(f.Color, uint32(len(f.Corners)), f.Auxiliary, 0, 0, f.Editor[0], f.Editor[1], f.Flags)
	}
	const cornersWord, textureWord = 12, 16
	for i, f := range p.Faces {
		l.SetU32(facesAt+i*faceSize+cornersWord, uint32(l.Len()))
		l.U16(f.Corners...)
		if f.Texture != nil {
			if err := l.name(facesAt+i*faceSize+textureWord, *f.Texture); err != nil {
				return err
			}
		}
	}
	return l.name(nameWord, p.Name)
}

// name points a word at a name, which it writes if it is new.
func (l *layout) name(word int, name string) error {
	raw, err := stored.Encode(name)
	if l.names[raw] == 0 {
		l.names[raw] = uint32(l.Len())
		l.String(raw + "\x00")
	}
	l.SetU32(word, l.names[raw])
	return err
}

// check only warns, since mods hold all of these and must come back as they were.
func (l *layout) check(p *Piece) {
	warnIf := func(what string, found func(Face) bool) {
		if i := slices.IndexFunc(p.Faces, found); i >= 0 {
			l.job.Warn("piece %q: face %d %s", p.Name, i, what)
		}
	}
	warnIf("has no corners, which crashes the game", func(f Face) bool { return len(f.Corners) == 0 })
	warnIf("names a vertex that is not there", func(f Face) bool { return !p.complete(&f) })
	warnIf("has a texture and is no quad, so only Spring draws it", Face.isForSpring)
	if p.hasStraySelection() {
		l.job.Warn("piece %q: its selection, %d, is none of its faces", p.Name, p.Selection)
	}
	if p.Auxiliary != 0 || slices.ContainsFunc(p.Faces, func(f Face) bool { return f.Auxiliary != 0 }) {
		l.job.Warn("piece %q has an auxiliary offset, which is written as it was although the file is laid out anew", p.Name)
	}
}
