// Package chd reads CDs and DVDs in version 5 of MAME's compressed disc format.
package chd

import (
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/cd"
	"github.com/trowel/trowel/media"
)

const (
	magic      = "MComprHD"
	lacksHunks = "the file is cut short, and lacks some of its hunks"
)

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
			err = fault.Join(fault.Damaged(lacksHunks), err)
		}
		return facts, err
	},
	Members: func(src *format.Source) ([]format.Member, error) {
		h, tracks, err := open(src)
		if err != nil {
			return nil, err
		}
		if h.cut {
			src.Warn(lacksHunks)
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
		for _, stored := range hunks {
			src.Explain("hunk", stored.offset, int64(stored.length))
		}
	}
	frames := &frames{file: src, header: h, hunks: hunks}
	src.OnRelease(frames.forget)
	for _, stored := range hunks {
		if stored.kind <= typeStored && stored.offset+int64(stored.length) > src.Size() {
			h.cut = true
		}
	}
	return h, frames, nil
}
