package server

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"

	"github.com/trowel/trowel"
)

// save sends the game with its edits as a download: whole, as a patch, or of a folder only the files that change.
func (s *Server) save(w http.ResponseWriter, r *request) error {
	last, err := s.draftOf(r.Context(), r.edits)
	if err != nil {
		return err
	}
	for _, o := range last.outcomes {
		if o.refusal != nil {
			return fmt.Errorf("an edit can no longer be made; undo it first: %w", o.refusal)
		}
	}
	set, err := settingsOf(r.query["option"])
	if err != nil {
		return err
	}
	source, err := s.root.As("", set)
	if err != nil {
		return err
	}
	d, kept := newDownload(w, s.root.Name()), new(trowel.Spool)
	defer kept.Close()
	defer d.out.close()
	edits, out, form := last.edits, "", r.query.Get("form")
	switch {
	case form == "patch":
		out = trowel.FileName(s.root.Name()) + ".xdelta"
	case form == "changed" && s.isLooseFolder():
		edits, err = s.onlyChanged(r.Context(), d, last)
	case form != "":
		err = badRequest("form is patch, or for a folder changed, and not %q", form)
	}
	if err == nil {
		err = d.keep(r.Context(), kept, edits.On(source), out, r.query.Has("unsigned"))
	}
	if len(d.files) == 1 && (form != "" || !s.isLooseFolder()) {
		d.name, d.zipped = path.Base(d.files[0].name), false
	}
	s.finish(r.Context(), d, err)
	return nil
}

// keep saves into a spool, as only the end tells whether the result is whole.
func (d *download) keep(ctx context.Context, kept *trowel.Spool, edits trowel.Edits, out string, unsigned bool) error {
	put := func(name string, content *io.SectionReader) error {
		start := kept.Size()
		size, err := io.Copy(kept, content)
		d.files = append(d.files, itemOf(name, io.NewSectionReader(kept, start, size)))
		return err
	}
	written, err := edits.Save(ctx, out, trowel.WriteOptions{Put: put, Unsigned: unsigned})
	if err != nil {
		d.files = nil
		return err
	}
	d.notes = append(d.notes, written.Warnings...)
	for _, change := range newChanges(edits.Changes(), written.Changes) {
		for _, note := range slices.Concat(change.Losses, change.Warnings, change.Notes) {
			d.notes = append(d.notes, change.Path+": "+note)
		}
	}
	if p := written.Patch; p != nil {
		d.notes = append(d.notes, fmt.Sprintf("The patch is for %s, of %d bytes, with the SHA-1 %s", p.Source, p.SourceSize, p.SourceSHA1))
	}
	return nil
}

// isLooseFolder reports whether the root is a folder that is saved file by file.
func (s *Server) isLooseFolder() bool { return s.root.IsFolder() && s.root.Container() == nil }

// isOnDisk reports whether the original has a path outside any container.
func (s *Server) isOnDisk(path string) bool {
	node, err := s.root.Open(path)
	return err == nil && node.Container() == nil
}

// onlyChanged leaves out the files of a folder that no edit touches, so that one game of many can be saved.
func (s *Server) onlyChanged(ctx context.Context, d *download, last *draft) (trowel.Edits, error) {
	touched := make(map[string]bool)
	for _, change := range last.edits.Changes() {
		changed := s.belowRoot(change.Path)
		if change.Action == trowel.ActionRemove && s.isOnDisk(changed) {
			d.notes = append(d.notes, changed+" is removed, which you have to do in your own copy")
			continue
		}
		if s.isAsItWas(last, change) {
			continue
		}
		for ; changed != ""; changed = parentOf(changed) {
			touched[changed] = true
		}
	}
	if len(touched) == 0 {
		return last.edits, errors.New("no file has new content; save the whole folder")
	}
	return last.edits.Apply(ctx, s.removalsOfUntouched(spot{Node: last.root}, touched)...)
}

// isAsItWas reports whether an edit came to the bytes that the file had.
func (s *Server) isAsItWas(last *draft, change trowel.Change) bool {
	if change.Action != trowel.ActionReplace || change.Size != change.OldSize {
		return false
	}
	digestIn := func(root *trowel.Node) ([]byte, error) {
		file, err := root.Open(s.belowRoot(change.Path))
		if err != nil {
			return nil, err
		}
		sum := sha256.New()
		_, err = io.Copy(sum, file.Reader())
		return sum.Sum(nil), err
	}
	then, thenErr := digestIn(s.root)
	now, nowErr := digestIn(last.root)
	return thenErr == nil && nowErr == nil && bytes.Equal(then, now)
}

// removalsOfUntouched spares the pieces of a touched file, such as a cue sheet's tracks.
func (s *Server) removalsOfUntouched(folder spot, touched map[string]bool) (removals []trowel.Edit) {
	children, _ := folder.Children() // saving reports the error
	for _, node := range children {
		child, owner := folder.child(node), node.Owner()
		switch {
		case touched[child.path] && node.IsFolder():
			removals = append(removals, s.removalsOfUntouched(child, touched)...)
		case !touched[child.path] && (owner == nil || !touched[s.belowRoot(owner.Path())]):
			removals = append(removals, trowel.Edit{Action: trowel.ActionRemove, Path: child.path})
		}
	}
	return removals
}
