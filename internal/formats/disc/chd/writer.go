package chd

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
)

// A plan is a disc's tracks as a .bin holds them, and the new sectors of those that change.
type plan struct {
	tracks  []cd.Track
	stored  []storedTrack
	rebuilt map[int]cd.NewSectors
}

func newPlan(w *format.Writing, list format.List) (p plan, err error) {
	if _, p.tracks, err = open(w.Original); err != nil {
		return p, err
	}
	for i := range p.tracks {
		p.stored = append(p.stored, unframe(&p.tracks[i]))
	}
	p.rebuilt, err = cd.Rebuild(w, p.tracks, list)
	return p, err
}

// writeTrack writes a track with its stored gap.
func (p plan) writeTrack(w *format.Writing, out io.Writer, i int) error {
	whole := p.stored[i].whole
	sectors, edited := p.rebuilt[i]
	if !edited {
		return w.Copy(out, whole, 0, whole.Size())
	}
	if err := w.Copy(out, whole, 0, whole.Size()-p.tracks[i].Sectors.Size()); err != nil {
		return err
	}
	return sectors.Write(out)
}

// rebuild writes the disc as a cue sheet and one image, with its sectors at the size at which they went in.
func rebuild(w *format.Writing, list format.List) error {
	p, err := newPlan(w, list)
	if err != nil {
		return err
	}
	var lines []string
	var at int64
	for i, track := range p.tracks {
		size := track.Sectors.Size()
		if sectors, edited := p.rebuilt[i]; edited {
			size = sectors.Size
		}
		lines = append(lines, p.stored[i].sheetLines(track, at)...)
		at += p.stored[i].storedGap + size/track.Layout.Stride
		if err := p.stored[i].checkSubcode(w, track.Number); err != nil {
			return err
		}
	}
	return cd.WriteSingle(w, lines, func(out io.WriteSeeker) error {
		for i := range p.tracks {
			if err := p.writeTrack(w, out, i); err != nil {
				return err
			}
		}
		return nil
	})
}

var subcodeOption = format.Option{Key: "subcode", Help: "when writing, what becomes of subcode, for which a .bin has no place",
	Default: "refuse", Choices: []string{"refuse", "drop"}, ForWriting: true}

func (t storedTrack) checkSubcode(w *format.Writing, number int) error {
	if kind := t.fields["SUBTYPE"]; kind == "" || kind == "NONE" {
		return nil
	}
	if w.Option(subcodeOption) != "drop" {
		return fault.DoesNotFit("track %d has subcode, for which a .bin has no place; --set subcode=drop leaves it out", number)
	}
	w.Lose("the subcode of track %d, for which a .bin has no place", number)
	return nil
}

// A storedTrack is what the CHD has of a track besides its sectors from index 1 on.
type storedTrack struct {
	trackInfo
	whole *io.SectionReader // its stored gap, and then its sectors
}

// unframe gives a track the sectors that a .bin holds: without subcode, and with little-endian audio.
func unframe(track *cd.Track) storedTrack {
	frames, at, size := track.Sectors.Outer()
	if track.Metadata == "" { // a plain image, which has no frames
		return storedTrack{whole: track.Sectors}
	}
	stride := int64(cdsector.RawSize)
	if !track.Audio && track.Layout.Offset == cdsector.Plain.Offset {
		stride = cdsector.Plain.Stride
	} else if track.Layout.Offset == cdsector.Mode2.Offset {
		stride = cdsector.Mode2.Stride
	}
	sectors := func(at, size int64) *io.SectionReader {
		bare := cdsector.Layout{Stride: cdsector.FrameSize, Length: stride}.Reader(io.NewSectionReader(frames, at, size), size)
		if track.Audio {
			return io.NewSectionReader(cd.Swapped{ReaderAt: bare}, 0, bare.Size())
		}
		return bare
	}
	info := parseTrack(track.Metadata)
	gap := info.storedGap * cdsector.FrameSize
	track.Sectors, track.Layout.Stride, track.BigEndian = sectors(at, size), stride, false
	return storedTrack{info, sectors(at-gap, gap+size)}
}

// sheetLines describes a track that starts at a sector of the image.
func (t storedTrack) sheetLines(track cd.Track, at int64) []string {
	mode := fmt.Sprintf("MODE2/%d", track.Layout.Stride)
	if track.Audio {
		mode = "AUDIO"
	} else if track.Layout == cdsector.Mode1 || track.Layout == cdsector.Plain && !strings.HasPrefix(t.kind, "MODE2") {
		mode = fmt.Sprintf("MODE1/%d", track.Layout.Stride)
	}
	lines := []string{fmt.Sprintf("  TRACK %02d %s", track.Number, mode)}
	absent := func(key string) {
		if sectors, _ := strconv.ParseInt(t.fields[key], 10, 64); sectors > 0 {
			lines = append(lines, fmt.Sprintf("    %s %s", key, cd.Time(sectors)))
		}
	}
	if t.storedGap > 0 {
		lines = append(lines, "    INDEX 00 "+cd.Time(at))
	} else {
		absent("PREGAP")
	}
	lines = append(lines, "    INDEX 01 "+cd.Time(at+t.storedGap))
	absent("POSTGAP")
	return lines
}
