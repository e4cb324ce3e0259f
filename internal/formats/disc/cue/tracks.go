package cue

import (
	"io"
	"slices"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
)

// open finds the tracks that a sheet lists. One whose file is missing or cut has an Err.
func open(src *format.Source) ([]cd.Track, error) {
	files, listed, err := parse(src)
	if err != nil {
		return nil, err
	}
	var tracks []cd.Track
	var tail *io.SectionReader // what follows the last track of the file before
	for len(listed) > 0 {
		f := listed[0].start.file
		count := slices.IndexFunc(listed, func(t track) bool { return t.start.file != f })
		if count < 0 {
			count = len(listed)
		}
		image, err := openFile(src, f, len(files) == 1)
		inFile, rest := cut(image, err, listed, count)
		if gap := listed[0].gap; gap.file != f && inFile[0].Pregap != nil {
			if tail == nil { // the pregap has a file to itself
				tail, err = wholeFile(src, gap.file)
				inFile[0].Err = fault.Join(inFile[0].Err, err)
			}
			inFile[0].Pregap = cd.Join(tail, inFile[0].Pregap)
		}
		for i, found := range inFile {
			if mode := correctedMode(listed[i], found); mode != "" {
				src.Warn("the sheet gives %s the mode %s, and it is read as %s, which its sectors show; "+
					"other programs need the sheet corrected", listed[i], listed[i].mode, mode)
			}
		}
		tracks, tail = append(tracks, inFile...), rest
		listed = listed[count:]
	}
	return tracks, nil
}

func wholeFile(src *format.Source, f *file) (*io.SectionReader, error) {
	image, err := openFile(src, f, false)
	if err != nil {
		return io.NewSectionReader(src, 0, 0), err
	}
	return io.NewSectionReader(image, 0, image.Size()), nil
}

// cut divides an image among the first count of the listed tracks. If the next one's pregap starts in it, that is the tail.
func cut(image *format.Source, imageErr error, listed []track, count int) (tracks []cd.Track, tail *io.SectionReader) {
	var offset, sector int64 // of the last index passed; tracks of one file may differ in sector size
	for i, t := range listed[:count] {
		out := cd.Track{Number: t.number, Audio: t.isAudio(), BigEndian: t.start.file.kind == "MOTOROLA", Err: imageErr}
		if imageErr == nil {
			layout := layoutOf(image, offset, t)
			out.Audio = layout == audioLayout(t)
			start := offset + (t.start.sector-sector)*layout.Stride
			if out.Audio {
				out.Pregap, out.FromWAV = between(image, layout, offset, start), t.start.file.kind == "WAVE"
			} else {
				out.DataGap = io.NewSectionReader(image, offset, max(start-offset, 0))
			}
			offset, sector = image.Size(), 0
			if i+1 < len(listed) && listed[i+1].gap.file == t.start.file {
				sector = listed[i+1].gap.sector
				offset = start + (sector-t.start.sector)*layout.Stride
			}
			out.Content, out.Err = content(image, t, layout, start, offset)
			out.Sectors, out.Layout = io.NewSectionReader(image, start, offset-start), layout
		}
		tracks = append(tracks, out)
	}
	if imageErr == nil && count < len(listed) && listed[count].gap.file == listed[0].start.file {
		tail = between(image, audioLayout(listed[count]), offset, image.Size())
	}
	return tracks, tail
}

// between returns the content of as many of the sectors between two offsets as are there.
func between(image *format.Source, layout cdsector.Layout, start, end int64) *io.SectionReader {
	sectors := image.Slice(max(start, 0), end-start)
	return layout.Reader(sectors, sectors.Size())
}

func content(image *format.Source, t track, layout cdsector.Layout, start, end int64) (*cdsector.Track, error) {
	name := t.start.file.name
	if start < 0 || start > image.Size() || end < start {
		return nil, fault.Damaged("%s starts at offset %d, outside its part of the %d bytes of %q", t, start, image.Size(), name)
	}
	var short error
	if end > image.Size() {
		short = fault.Damaged("%s ends at offset %d, and %q has only %d bytes", t, end, name, image.Size())
	}
	sectors := image.Slice(start, end-start)
	return layout.Open(sectors, sectors.Size()), short
}
