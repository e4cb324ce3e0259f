package cue

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/interchange/wav"
)

func pack(w *format.Writing, members []format.Member) error {
	return cd.WriteSingle(w, []string{"  TRACK 01 MODE1/2352", "    INDEX 01 00:00:00"}, func(out io.WriteSeeker) error {
		return opera.Pack(w, out, members, cdsector.Mode1)
	})
}

// A splice puts new sectors in place of a track's, which lie at an offset in their file.
type splice struct {
	at, replaced int64
	cd.NewSectors
}

// A plan is the new sectors in each file, and the sheet's lines with the indices that these move.
type plan struct {
	files     []*file
	splices   map[*file][]splice
	old, text []string
}

func newPlan(w *format.Writing, list format.List) (*plan, error) {
	files, listed, err := parse(w.Original)
	if err != nil {
		return nil, err
	}
	tracks, _ := open(w.Original) // which fails only where parse does, as lines does below
	rebuilt, err := cd.Rebuild(w, tracks, list)
	if err != nil {
		return nil, err
	}
	old, _ := lines(w.Original)
	p := &plan{files, make(map[*file][]splice), old, slices.Clone(old)}
	shifts := make(map[*file]int64)
	for i, t := range listed {
		for _, at := range t.indices {
			if shift := shifts[at.file]; shift != 0 {
				p.text[at.line] = fmt.Sprintf("    INDEX %02d %s", at.index, cd.Time(at.sector+shift))
			}
		}
		if sectors, edited := rebuilt[i]; edited {
			if mode := correctedMode(t, tracks[i]); mode != "" {
				p.text[t.line] = fmt.Sprintf("  TRACK %02d %s", t.number, mode)
			}
			_, at, size := tracks[i].Sectors.Outer()
			p.splices[t.start.file] = append(p.splices[t.start.file], splice{at, size, sectors})
			shifts[t.start.file] += (sectors.Size - size) / tracks[i].Layout.Stride
		}
	}
	return p, nil
}

// rebuild keeps the sheet's files and lines. It changes only names, the wrong mode of an edited track,
// and the indices after a track that changes its length.
func rebuild(w *format.Writing, list format.List) error {
	p, err := newPlan(w, list)
	if err != nil {
		return err
	}
	files, text := p.files, p.text
	if len(files) > 1 && cd.IsImageName(w.Name) {
		w.Warn("no %s is written, as the sheet has %d files; open %s instead", w.Name, len(files), cd.SheetName(w.Name))
	}
	written := make(map[string]bool)
	for n, f := range files {
		image, err := openFile(w.Original, f, len(files) == 1)
		if err != nil {
			return err
		}
		place := find(w.Original, f, len(files) == 1)
		name := newName(w, place, n, len(files))
		if written[name] { // the sheet names it twice
			name = numberedName(w, place, n, len(files))
		}
		written[name] = true
		if name != place.Name() || !utf8.ValidString(f.name) || find(w.Original, &file{name: name}, false) == nil {
			if text[f.line], err = cd.FileLine(name, cmp.Or(f.kind, "BINARY")); err != nil {
				return err
			}
		}
		if err := w.Beside(name, place.Path(), func(out io.WriteSeeker) error {
			return writeFile(w, out, place.Source(), image, p.splices[f])
		}); err != nil {
			return err
		}
	}
	if slices.Equal(text, p.old) {
		return w.Keep(0, w.Original.Size())
	}
	return w.Put([]byte(strings.Join(text, "\r\n")))
}

// newName names the files after the sheet, unless that keeps its own name.
func newName(w *format.Writing, old format.Place, n, count int) string {
	switch {
	case w.Name == w.Original.Name():
		return old.Name()
	case count == 1:
		return cd.ImageName(w, cmp.Or(endingOf(old), ".bin"))
	}
	return numberedName(w, old, n, count)
}

func numberedName(w *format.Writing, old format.Place, n, count int) string {
	return cd.TrackFileName(w.Name, n+1, count) + endingOf(old)
}

func endingOf(place format.Place) string { return strings.ToLower(path.Ext(place.Name())) }

// writeFile writes one of a sheet's files, of which image is the sectors: all of it, or the samples of a WAV file.
func writeFile(w *format.Writing, out io.Writer, whole, image *format.Source, splices []splice) error {
	if len(splices) == 0 {
		return w.Copy(out, whole, 0, whole.Size())
	}
	if size := image.Size(); size != whole.Size() { // a WAV file, whose header has to state the new length
		for _, s := range splices {
			size += s.Size - s.replaced
		}
		if _, err := out.Write(wav.Header(cd.Rate, 2, size/cd.BytesAFrame)); err != nil {
			return err
		}
	}
	var done int64
	for _, s := range splices {
		if err := w.Copy(out, image, done, s.at-done); err != nil {
			return err
		}
		if err := s.Write(out); err != nil {
			return err
		}
		out = struct{ io.Writer }{out} // what follows may have moved, so it must not take out for format.Patching
		done = s.at + s.replaced
	}
	return w.Copy(out, image, done, image.Size()-done)
}
