// Package cue reads cue sheets as people have them, with the files that they name, and writes them.
package cue

import (
	"bytes"
	"io"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/media"
)

// Format is a cue sheet, which stands for the whole disc.
var Format = &format.Format{
	ID:       "cue",
	Title:    "Cue sheet",
	Kind:     media.KindArchive,
	Evidence: format.Verified,
	Options:  []format.Option{text.NameCharset},
	Probe:    probe,
	Describe: func(src *format.Source) (format.Facts, error) {
		tracks, err := open(src)
		if err != nil {
			return nil, err
		}
		if last := tracks[len(tracks)-1]; last.Audio && last.Err == nil && last.Sectors.Size()%last.Layout.Stride != 0 {
			src.Warn("track %d ends inside a sector, so its file may be cut short", last.Number)
		}
		return cd.Describe(src, tracks)
	},
	Members: func(src *format.Source) ([]format.Member, error) {
		tracks, err := open(src)
		if err != nil {
			return nil, err
		}
		return cd.Members(src, tracks)
	},
	Verify:  format.Checks{Whole: verify, Dumps: dumps},
	Endings: []string{cd.SheetEnding},
	Write: format.Writers{
		Container: format.PackOrRebuild(pack, rebuild), Packs: true,
		Shape: format.Sheet, SheetName: cd.SheetName, Track: changedFile,
	},
	Claims: &format.Claims{Endings: []string{".cue"}, Files: claimed},
}

func probe(src *format.Source) format.Match {
	if src.Size() > maxSheetSize || !mentionsTrack(src.Head()) {
		return format.Match{}
	}
	all, _ := lines(src)
	sawFile := false
	for i, line := range all {
		line = strings.TrimSpace(line)
		switch {
		case fileLine.MatchString(line):
			sawFile = true
		case sawFile && trackLine.MatchString(line):
			// A manual that quotes a sheet opens with prose, and a sheet with commands.
			return format.MatchIf(src.HasEnding(".cue") || !slices.ContainsFunc(all[:i], isProse), format.Likely)
		}
	}
	return format.Match{}
}

// mentionsTrack is the cheap test that spares most files from being parsed.
func mentionsTrack(head []byte) bool {
	if start := head[:min(len(head), 32)]; bytes.Contains(start, []byte{0, 0}) { // not even UTF-16
		return false
	}
	for _, word := range []string{"RACK", "rack", "R\x00A\x00C\x00K", "r\x00a\x00c\x00k"} {
		if bytes.Contains(head, []byte(word)) {
			return true
		}
	}
	return false
}

func isProse(line string) bool {
	words := strings.Fields(strings.ToUpper(line))
	return len(words) > 0 && !slices.Contains([]string{"FILE", "REM", "CATALOG", "TITLE", "PERFORMER", "SONGWRITER", "CDTEXTFILE"}, words[0])
}

func claimed(src *format.Source) []format.Place {
	files, _, err := parse(src)
	if err != nil {
		return nil
	}
	var places []format.Place
	for _, f := range files {
		if place := find(src, f, len(files) == 1); place != nil {
			places = append(places, place)
		}
	}
	return places
}

// find allows for someone's Windows path, the wrong letter case or Unicode form, and a renamed disc.
// It can only go down from the sheet's folder.
func find(src *format.Source, f *file, only bool) format.Place {
	beside := func(name string) format.Place {
		if strings.EqualFold(name, src.Name()) {
			return nil
		}
		return src.Beside(name)
	}
	for _, name := range spellings(src, f.name) {
		if place := beside(name); place != nil {
			return place
		}
	}
	if !only {
		return nil
	}
	for _, ending := range []string{path.Ext(f.name), ".bin", ".iso", ".img"} {
		if place := beside(src.Stem() + ending); place != nil {
			src.Warn("%q is not beside the sheet, so %q is used", f.name, place.Name())
			return place
		}
	}
	return nil
}

// spellings returns the paths that a FILE line may stand for, the likeliest first.
func spellings(src *format.Source, stored string) (paths []string) {
	forms := []string{stored}
	if charset := src.Option(text.NameCharset); charset != "" {
		if decoded, fits := text.InCharset(stored, charset); fits {
			forms = append(forms, decoded)
		}
	}
	for _, name := range forms {
		name = strings.ReplaceAll(name, `\`, "/")
		paths = append(paths, name, path.Base(name))
	}
	// In stored bytes a backslash may be half of a Japanese letter, so each could be where the folders end.
	const mostFolders = 16
	for rest, n := path.Base(stored), 0; n < mostFolders && strings.Contains(rest, `\`); n++ {
		paths = append(paths, rest)
		_, rest, _ = strings.Cut(rest, `\`)
	}
	return paths
}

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

// openFile returns the sectors that a FILE line stands for.
func openFile(src *format.Source, f *file, only bool) (*format.Source, error) {
	place := find(src, f, only)
	if place == nil && !utf8.ValidString(f.name) && src.Option(text.NameCharset) == "" {
		return nil, fault.Unsupported("the sheet names %q, which is not UTF-8; name its character set with --set charset=NAME", f.name)
	} else if place == nil {
		return nil, fault.Damaged("the sheet names %q, and no such file is beside it", f.name)
	}
	image := place.Source()
	if err := image.Readable(); err != nil {
		return nil, err
	}
	switch {
	case image.Has(0, "RIFF") && image.Has(8, "WAVE"):
		info, err := wav.ReadInfo(image.LittleEndian())
		if err != nil {
			return nil, err
		}
		if info.Rate != cd.Rate || info.Channels != 2 || info.Bits != 16 {
			return nil, fault.Unsupported("%q is not 16-bit stereo at 44100 Hz, as CD audio must be", f.name)
		}
		return image.Slice(info.DataAt, info.DataSize), nil
	case f.kind != "" && f.kind != "BINARY" && f.kind != "MOTOROLA" || image.HasEnding(".mp3", ".ogg", ".flac", ".ape"):
		return nil, fault.Unsupported("%q is compressed sound, not raw sectors or WAV", f.name)
	}
	return image, nil
}

// cut divides an image among the first count of the listed tracks. If the next one's pregap starts in it, that is the tail.
func cut(image *format.Source, imageErr error, listed []track, count int) (tracks []cd.Track, tail *io.SectionReader) {
	var offset, sector int64 // of the last index passed; tracks of one file may differ in sector size
	for i, t := range listed[:count] {
		out := cd.Track{Number: t.number, Audio: t.isAudio(), BigEndian: t.start.file.kind == "MOTOROLA", Err: imageErr}
		if imageErr == nil {
			layout := layoutOf(image, offset, t)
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

func audioLayout(t track) cdsector.Layout {
	return cdsector.Layout{Stride: max(sectorSizes[t.mode], cdsector.RawSize), Length: cdsector.RawSize}
}

func content(image *format.Source, t track, layout cdsector.Layout, start, end int64) (*cdsector.Track, error) {
	if start < 0 || start > image.Size() || end < start {
		return nil, fault.Damaged("%s starts at offset %d, outside its part of the %d bytes of %q", t, start, image.Size(), t.start.file.name)
	}
	sectors := image.Slice(start, end-start)
	if end > image.Size() {
		return layout.Open(sectors, sectors.Size()), fault.Damaged("%s ends at offset %d, and %q has only %d bytes", t, end, t.start.file.name, image.Size())
	}
	return layout.Open(sectors, sectors.Size()), nil
}

// layoutOf believes the sectors at an offset over the stated mode.
func layoutOf(image *format.Source, offset int64, t track) cdsector.Layout {
	size := sectorSizes[t.mode]
	if t.isAudio() {
		return audioLayout(t)
	}
	for _, at := range []int64{offset, t.start.sector * size} {
		if layout, marked := opera.Layout(image.Slice(max(at, 0), image.Size())); marked {
			return layout
		}
	}
	switch {
	case size == cdsector.Mode2Size:
		return cdsector.Mode2
	case size == cdsector.DataSize:
		return cdsector.Plain
	case t.mode == "MODE1/2352":
		return cdsector.Layout{Stride: size, Offset: 16, Length: cdsector.DataSize}
	}
	return cdsector.Layout{Stride: size, Offset: 24, Length: cdsector.DataSize}
}
