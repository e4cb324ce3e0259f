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

// rebuild writes the disc as a cue sheet and one image, with its sectors at the size at which they went in.
func rebuild(w *format.Writing, list format.List) error {
	_, tracks, err := open(w.Original)
	if err != nil {
		return err
	}
	stored := make([]storedTrack, len(tracks))
	for i := range tracks {
		stored[i] = unframe(&tracks[i])
	}
	rebuilt, err := cd.Rebuild(w, tracks, list)
	if err != nil {
		return err
	}
	var lines []string
	var at int64
	for i, track := range tracks {
		if _, edited := rebuilt[i]; !edited {
			rebuilt[i] = cd.NewSectors{Size: track.Sectors.Size(), Write: func(out io.Writer) error { return copyAll(w, out, track.Sectors) }}
		}
		lines = append(lines, stored[i].sheetLines(track, at)...)
		at += stored[i].storedGap + rebuilt[i].Size/track.Layout.Stride
		if err := stored[i].checkSubcode(w, track.Number); err != nil {
			return err
		}
	}
	return cd.WriteSingle(w, lines, func(out io.WriteSeeker) error {
		for i := range tracks {
			if err := copyAll(w, out, stored[i].gap); err != nil {
				return err
			}
			if err := rebuilt[i].Write(out); err != nil {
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

func copyAll(w *format.Writing, out io.Writer, from *io.SectionReader) error {
	return w.Copy(out, from, 0, from.Size())
}

// A storedTrack is what the CHD has of a track besides its sectors from index 1 on.
type storedTrack struct {
	trackInfo
	gap *io.SectionReader
}

// unframe gives a track the sectors that a .bin holds: without subcode, and with little-endian audio.
func unframe(track *cd.Track) storedTrack {
	frames, at, size := track.Sectors.Outer()
	if track.Metadata == "" { // a plain image, which has no frames
		return storedTrack{gap: io.NewSectionReader(frames, 0, 0)}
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
	return storedTrack{info, sectors(at-gap, gap)}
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
