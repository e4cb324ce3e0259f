package cue

import (
	"io"
	"slices"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
)

func verify(v *format.Verifying, src *format.Source) {
	tracks, err := open(src)
	if err != nil {
		return // listing it reports the same
	}
	cd.Verify(v, src, tracks)
	if slices.ContainsFunc(tracks, func(t cd.Track) bool { return t.Audio }) {
		v.Find(format.Unchecked, "sectors", "audio tracks have no checksums, so only a list of known discs can vouch for them")
	}
}

// dumps gives the tracks as Redump cuts them, each from its first index on, and then the files as they are.
func dumps(src *format.Source) []format.Dump {
	tracks, err := open(src)
	if err != nil {
		return nil
	}
	var split, files format.Dump
	for _, track := range tracks {
		file := format.DumpFile{Name: track.Name(), Data: io.NewSectionReader(src, 0, 0)}
		if track.Content != nil {
			file.Data = withGap(track)
		}
		split = append(split, file)
	}
	for _, place := range claimed(src) {
		whole := place.Source()
		files = append(files, format.DumpFile{Name: place.Name(), Data: io.NewSectionReader(whole, 0, whole.Size())})
	}
	return append([]format.Dump{split, files}, cd.DataDump(tracks)...)
}

func withGap(track cd.Track) *io.SectionReader {
	if !track.Audio {
		return cd.Join(track.DataGap, track.Sectors)
	}
	samples := cd.Join(track.Pregap, track.Content.SectionReader)
	if track.BigEndian {
		return io.NewSectionReader(cd.Swapped{ReaderAt: samples}, 0, samples.Size())
	}
	return samples
}
