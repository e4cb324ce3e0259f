// Package chd reads CDs and DVDs in version 5 of MAME's compressed disc format.
package chd

import (
	"bytes"
	"io"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/media"
)

const magic = "MComprHD"

// Format is a CHD file.
var Format = &format.Format{
	ID:       "chd",
	Title:    "Compressed disc image (CHD)",
	Kind:     media.KindArchive,
	Evidence: format.Verified,
	Probe:    func(src *format.Source) format.Match { return format.MatchIf(src.Has(0, magic), format.Certain) },
	Describe: func(src *format.Source) (format.Facts, error) {
		h, tracks, err := open(src)
		if err != nil {
			return nil, err
		}
		facts, err := cd.Describe(src, tracks)
		facts["codecs"], facts["hunks"] = h.codecNames(), h.hunks
		if h.cut {
			err = fault.Join(fault.Damaged("the file is cut short, and lacks some of its hunks"), err)
		}
		return facts, err
	},
	Members: func(src *format.Source) ([]format.Member, error) {
		h, tracks, err := open(src)
		if err != nil {
			return nil, err
		}
		members, err := cd.Members(src, tracks)
		for i := range members {
			members[i].Slow = h.compressed()
		}
		return members, err
	},
	Verify:  format.Checks{Whole: verify, Dumps: dumps},
	Options: []format.Option{subcodeOption},
	Endings: []string{".chd"},
	Write:   format.Writers{Container: rebuild, Shape: format.Sheet, SheetName: cd.SheetName, Track: changedTrack},
}

type header struct {
	codecs              [4]string
	size                int64 // of the frames, unpacked
	mapAt, metadataAt   int64
	hunkSize, unit      int64
	hunks               int
	framesSum, wholeSum []byte
	cut                 bool // the file ends before some hunks
}

const (
	noCodec     = "\x00\x00\x00\x00"
	maxHunkSize = 4 << 20
	maxFrames   = 1 << 20 // a CD has under half as many, and this bounds the map
	maxTracks   = 99
	maxDVDSize  = 10 << 30
	hunkMemory  = 16 // in the map
)

// isCD is false of one plain image, as chdman packs a DVD or a hard disk.
func (h header) isCD() bool { return h.unit == cdsector.FrameSize }

func (h header) compressed() bool { return h.codecs[0] != noCodec }

func (h header) codecNames() []string {
	list := []string{}
	for _, codec := range h.codecs {
		if codec != noCodec {
			list = append(list, codec)
		}
	}
	return list
}

func readHeader(file *binio.Reader) (h header, err error) {
	file.Magic("magic", magic)
	file.U32("header size")
	if version := file.U32("version"); file.Err() == nil && version != 5 {
		return h, fault.Unsupported("CHD version %d; `chdman copy -i OLD.chd -o NEW.chd` converts it to version 5", version)
	}
	for i := range h.codecs {
		h.codecs[i] = file.Tag("codec")
	}
	size := file.U64("logical size")
	h.mapAt, h.metadataAt = int64(file.U64("map offset")), int64(file.U64("metadata offset"))
	h.hunkSize = int64(file.U32("hunk size"))
	h.unit = int64(file.U32("unit size"))
	file.Check(h.unit > 0 && h.hunkSize > 0 && h.hunkSize <= maxHunkSize && h.hunkSize%h.unit == 0, "hunks of %d bytes cannot hold whole units", h.hunkSize)
	h.framesSum = file.Bytes("SHA-1 of the frames", 20)
	h.wholeSum = file.Bytes("SHA-1 with the metadata", 20)
	if parent := file.Bytes("SHA-1 of the parent", 20); len(bytes.Trim(parent, "\x00")) > 0 {
		return h, fault.Unsupported("a CHD that needs a parent; `chdman copy -i CHILD.chd -ip PARENT.chd -o WHOLE.chd` makes it whole")
	}
	if file.Err() != nil {
		return h, file.Err()
	}
	if h.isCD() && size > maxFrames*cdsector.FrameSize {
		return h, fault.DamagedAt("logical size", 32, "%d bytes are more than any CD holds", size)
	} else if size > maxDVDSize {
		return h, fault.Unsupported("a CHD of %d bytes holds more than any DVD", size)
	}
	h.size = int64(size)
	hunks := binio.RoundUp(h.size, h.hunkSize) / h.hunkSize
	if hunks > max(maxFrames, file.Size()/hunkMemory) {
		return h, fault.Unsupported("%d hunks are too many for a CHD of %d bytes", hunks, file.Size())
	}
	h.hunks = int(hunks)
	return h, nil
}

func open(src *format.Source) (header, []cd.Track, error) {
	h, frames, err := openFrames(src)
	if err != nil {
		return h, nil, err
	}
	tracks, err := tracksIn(src, h, frames)
	return h, tracks, err
}

func openFrames(src *format.Source) (header, *frames, error) {
	file := src.BigEndian()
	h, err := readHeader(file)
	if err != nil {
		return h, nil, err
	}
	hunks, err := readMap(file, h)
	if err != nil {
		return h, nil, err
	}
	if src.Traced() {
		for _, h := range hunks {
			src.Explain("hunk", h.offset, int64(h.length))
		}
	}
	frames := newFrames(src, h, hunks)
	src.OnRelease(frames.forget)
	for _, stored := range hunks {
		if stored.kind <= typeStored && stored.offset+int64(stored.length) > src.Size() {
			h.cut = true
		}
	}
	return h, frames, nil
}

func tracksIn(src *format.Source, h header, frames io.ReaderAt) ([]cd.Track, error) {
	if !h.isCD() {
		layout, _ := opera.Layout(src.View(frames, h.size))
		track := cd.Track{Number: 1, Content: layout.Open(frames, h.size), Sectors: io.NewSectionReader(frames, 0, h.size), Layout: layout}
		return []cd.Track{track}, nil
	}
	return readTracks(src.BigEndian(), h, frames)
}

// dataOffsets gives the place of the 2048 data bytes by track type. A sector starts its frame, however short it is.
var dataOffsets = map[string]int64{
	"MODE1": 0, "MODE1/2048": 0, "MODE2_FORM1": 0, "MODE2/2048": 0, "MODE2": 8, "MODE2_FORM_MIX": 8, "MODE2/2336": 8,
	"MODE1_RAW": 16, "MODE1/2352": 16, "MODE2_RAW": 24, "MODE2/2352": 24,
}

func readTracks(file *binio.Reader, h header, frames io.ReaderAt) ([]cd.Track, error) {
	var tracks []cd.Track
	var first int64 // frame
	for at, entries := h.metadataAt, 0; at != 0 && file.Err() == nil; entries++ {
		file.Goto("metadata", at)
		var tag, text string
		file.Group("metadata", func() {
			tag = file.Tag("tag")
			file.U8("flags")
			length := int64(file.U24("length"))
			at = int64(file.U64("next entry"))
			file.Check(entries < 4*maxTracks, "the entries do not end")
			text = file.Padded("text", length)
		})
		if tag != "CHT2" && tag != "CHTR" && tag != "CHGD" {
			continue
		}
		info := parseTrack(text)
		if !file.Check(info.frames > 0 && info.storedGap >= 0 && info.storedGap <= info.frames && info.frames <= h.size/cdsector.FrameSize-first,
			"%q does not fit the disc's %d frames", text, h.size/cdsector.FrameSize) {
			break
		}
		track, err := info.open(frames, first)
		if err != nil {
			return nil, err
		}
		track.Metadata = text
		tracks = append(tracks, track)
		first += binio.RoundUp(info.frames, 4)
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

func parseTrack(text string) trackInfo {
	fields := make(map[string]string)
	for word := range strings.FieldsSeq(text) {
		key, value, _ := strings.Cut(word, ":")
		fields[key] = value
	}
	info := trackInfo{kind: fields["TYPE"], fields: fields}
	info.number, _ = strconv.Atoi(fields["TRACK"])
	info.frames, _ = strconv.ParseInt(fields["FRAMES"], 10, 64)
	if strings.HasPrefix(fields["PGTYPE"], "V") {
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
