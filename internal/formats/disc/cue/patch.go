package cue

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
)

// changedFile gives the file that holds the edited tracks or, if there are none, the first.
func changedFile(w *format.Writing, list format.List) (*format.ChangedFile, error) {
	p, err := newPlan(w, list)
	if err != nil {
		return nil, err
	}
	if len(p.splices) > 1 {
		return nil, cd.ErrSeveralTracks
	}
	f := p.files[0]
	for edited := range p.splices {
		f = edited
	}
	image, err := openFile(w.Original, f, len(p.files) == 1)
	if err != nil {
		return nil, err
	}
	place := find(w.Original, f, len(p.files) == 1)
	if !slices.Equal(p.text, p.old) {
		if err := p.writeSheetForPatch(w, f, place); err != nil {
			return nil, err
		}
	}
	whole := place.Source()
	write := func(out io.WriteSeeker) error { return writeFile(w, out, whole, image, p.splices[f]) }
	return &format.ChangedFile{Name: place.Name(), Old: io.NewSectionReader(whole, 0, whole.Size()), Write: write}, nil
}

// writeSheetForPatch writes the sheet that the patched file needs, since tracks in it have moved.
func (p *plan) writeSheetForPatch(w *format.Writing, f *file, place format.Place) (err error) {
	sheet, patched := w.Name+cd.SheetEnding, w.Name+cmp.Or(endingOf(place), ".bin")
	if p.text[f.line], err = cd.FileLine(patched, cmp.Or(f.kind, "BINARY")); err != nil {
		return err
	}
	w.Warn("later tracks move, so hand out %s with the patch; it expects the patched file as %s", sheet, patched)
	return w.Beside(sheet, "", func(out io.WriteSeeker) error {
		_, err := io.WriteString(out, strings.Join(p.text, "\r\n"))
		return err
	})
}
