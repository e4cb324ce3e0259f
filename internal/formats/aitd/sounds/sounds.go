// Package sounds reads and writes the sound catalogues of Alone in the Dark 2 on the 3DO.
package sounds

import (
	"encoding/binary"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/formats/threedo/aiff"
	"github.com/trowel/trowel/media"
)

// Format is AIFF files that each start a CD sector. Other sectors may lie between them.
var Format = &format.Format{
	ID:       "aitd-sounds",
	Title:    "Alone in the Dark sound catalogue",
	Kind:     media.KindArchive,
	Evidence: format.Documented,
	Probe:    probe,
	Members:  members,
	Write:    format.Writers{Container: format.PackOrRebuild(pack, rebuild), Packs: true},
}

const (
	sector     = 2048
	headerSize = 12
)

type sound struct {
	start, size int64
	ending      string
}

// soundAt returns the sound that opens with header, or one of no size.
func soundAt(start int64, header []byte) sound {
	if len(header) < headerSize || string(header[:4]) != "FORM" {
		return sound{}
	}
	switch size := int64(binary.BigEndian.Uint32(header[4:])) + 8; string(header[8:headerSize]) {
	case "AIFF":
		return sound{start, size, ".aiff"}
	case "AIFC":
		return sound{start, size, ".aifc"}
	}
	return sound{}
}

func probe(src *format.Source) format.Match {
	first := soundAt(0, src.Head())
	if first.size == 0 {
		return format.Match{}
	}
	later, _ := scan(src, binio.RoundUp(first.size, sector), 1)
	return format.MatchIf(len(later) > 0 && !aiff.Packed(src), format.Certain)
}

// scan looks at every sector, as a chain of sizes would stop at the first gap.
func scan(src *format.Source, from int64, most int) (sounds []sound, err error) {
	r, covered := src.BigEndian(), int64(0)
	for at := from; at+headerSize <= src.Size() && len(sounds) < most; at += sector {
		var header [headerSize]byte
		if err := binio.ReadFull(src, header[:], at); err != nil {
			return sounds, err
		}
		s := soundAt(at, header[:])
		isChance := at < covered && at+s.size > src.Size() // samples of the last sound that look like a header
		if s.size == 0 || isChance {
			continue
		}
		form := r.At("sound", at, min(s.size, src.Size()-at))
		form.Tag("tag")
		form.U32("size")
		form.Tag("type")
		sounds, covered = append(sounds, s), at+s.size
		r.Recover() // a sound too short for its header is its own reader's concern
	}
	return sounds, nil
}

func members(src *format.Source) ([]format.Member, error) {
	sounds, err := scan(src, 0, src.Limits().Members+1)
	if len(sounds) == 0 && err == nil {
		return nil, fault.Damaged("no sector starts with an AIFF sound")
	}
	list := make([]format.Member, len(sounds))
	for i, s := range sounds {
		list[i] = src.Stored([]string{game.EntryName(i, s.ending)}, s.start, s.size)
	}
	if len(sounds) > 0 && err == nil {
		last := sounds[len(sounds)-1]
		src.EndsAt(binio.RoundUp(last.start+last.size, sector))
	}
	return list, err
}
