package chd

import (
	"io"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
)

// changedTrack gives the edited track or, if there is none, the first: as a .bin of its own, which is how Redump lists it.
func changedTrack(w *format.Writing, list format.List) (*format.ChangedFile, error) {
	p, err := newPlan(w, list)
	if err != nil {
		return nil, err
	}
	if len(p.rebuilt) > 1 {
		return nil, cd.ErrSeveralTracks
	}
	var i int
	for edited := range p.rebuilt {
		i = edited
	}
	name := cd.Stem(w.Original.Name())
	if len(p.tracks) > 1 {
		name = cd.TrackFileName(w.Original.Name(), p.tracks[i].Number, len(p.tracks))
		w.Note("the patch is for one track alone, as `chdman extractcd --splitbin` writes it")
	}
	if p.tracks[i].Metadata == "" {
		name += ".iso"
	} else {
		name += ".bin"
	}
	write := func(out io.WriteSeeker) error { return p.writeTrack(w, out, i) }
	return &format.ChangedFile{Name: name, Old: p.stored[i].whole, Write: write}, nil
}
