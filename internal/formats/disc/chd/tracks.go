package chd

import (
	"io"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
	"github.com/trowel/trowel/internal/formats/disc/opera"
)

func tracksIn(src *format.Source, h header, frames io.ReaderAt) ([]cd.Track, error) {
	if !h.isCD() {
		layout, _ := opera.Layout(src.View(frames, h.size))
		sectors := io.NewSectionReader(frames, 0, h.size)
		return []cd.Track{{Number: 1, Content: layout.Open(frames, h.size), Sectors: sectors, Layout: layout}}, nil
	}
	return readTracks(src.BigEndian(), h, frames)
}

// dataOffsets gives the place of the 2048 data bytes by track type. A sector starts its frame, however short it is.
var dataOffsets = map[string]int64{
	"MODE1": 0, "MODE1/2048": 0, "MODE2_FORM1": 0, "MODE2/2048": 0, "MODE2": 8, "MODE2_FORM_MIX": 8, "MODE2/2336": 8,
	"MODE1_RAW": 16, "MODE1/2352": 16, "MODE2_RAW": 24, "MODE2/2352": 24,
}

func readTracks(file *binio.Reader, h header, frames io.ReaderAt) (tracks []cd.Track, err error) {
	const trackUnit = 4 // each track is padded to a multiple of so many frames
	first, total := int64(0), h.size/cdsector.FrameSize
	h.eachMetadata(file, func(entry metadata) bool {
		if entry.tag != "CHT2" && entry.tag != "CHTR" && entry.tag != "CHGD" {
			return true
		}
		info := parseTrack(entry.text)
		if !file.Check(info.fitsIn(total-first), "%.200q does not fit the disc's %d frames", entry.text, total) {
			return false
		}
		var track cd.Track
		track, err = info.open(frames, first)
		track.Metadata = entry.text
		tracks = append(tracks, track)
		first += binio.RoundUp(info.frames, trackUnit)
		return err == nil
	})
	if err != nil {
		return nil, err
	}
	if file.Err() == nil && len(tracks) == 0 {
		return nil, fault.Unsupported("the CHD lists no CD tracks")
	}
	return tracks, file.Err()
}

type trackInfo struct {
	number            int
	kind              string
	frames, storedGap int64
	fields            map[string]string
}

func (t trackInfo) fitsIn(frames int64) bool {
	return t.frames > 0 && t.frames <= frames && t.storedGap >= 0 && t.storedGap <= t.frames
}

func parseTrack(text string) trackInfo {
	fields := make(map[string]string)
	for word := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(word, ":")
		fields[key] = value
	}
	info := trackInfo{kind: fields["TYPE"], fields: fields}
	info.number, _ = strconv.Atoi(fields["TRACK"])
	info.frames, _ = strconv.ParseInt(fields["FRAMES"], 10, 64)
	if strings.HasPrefix(fields["PGTYPE"], "V") { // the pregap is stored, and not only stated
		info.storedGap, _ = strconv.ParseInt(fields["PREGAP"], 10, 64)
	}
	return info
}

func (t trackInfo) open(frames io.ReaderAt, first int64) (cd.Track, error) {
	size := (t.frames - t.storedGap) * cdsector.FrameSize
	stored := io.NewSectionReader(frames, (first+t.storedGap)*cdsector.FrameSize, size)
	layout := cdsector.Layout{Stride: cdsector.FrameSize, Length: cdsector.RawSize}
	if t.kind == "AUDIO" {
		gap := io.NewSectionReader(frames, first*cdsector.FrameSize, t.storedGap*cdsector.FrameSize)
		return cd.Track{
			Number: t.number, Audio: true, BigEndian: true, Sectors: stored, Layout: layout,
			Content: layout.Open(stored, size), Pregap: layout.Reader(gap, gap.Size()),
		}, nil
	}
	offset, known := dataOffsets[t.kind]
	if !known {
		return cd.Track{}, fault.Unsupported("track %d is of type %q", t.number, t.kind)
	}
	layout.Offset, layout.Length = offset, cdsector.DataSize
	head := make([]byte, 16)
	if binio.ReadFull(stored, head, 0) == nil { // a wrong cue sheet may have gone into the CHD
		if raw, ok := cdsector.Raw(head); ok {
			layout.Offset = raw.Offset
		}
	}
	return cd.Track{Number: t.number, Content: layout.Open(stored, size), Sectors: stored, Layout: layout}, nil
}
