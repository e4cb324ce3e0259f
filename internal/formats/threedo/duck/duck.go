// Package duck reads Duck TrueMotion S movies, each of which is four files with one stem.
package duck

import (
	"encoding/binary"
	"strings"

	"github.com/trowel/trowel/internal/codec/truemotion"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is any of a movie's four files. The .duk claims the others, so that the movie is converted once.
var Format = &format.Format{
	ID:       "duck",
	Title:    "Duck TrueMotion S movie",
	Kind:     media.KindMovie,
	Evidence: format.Verified,
	Probe:    probe,
	Describe: describe,
	Parts:    parts,
	Claims: &format.Claims{Endings: []string{dataFile}, Files: func(src *format.Source) (pieces []format.Place) {
		for _, ending := range []string{indexFile, headerFile, tableFile} {
			if piece := src.Beside(src.Stem() + ending); piece != nil {
				pieces = append(pieces, piece)
			}
		}
		return pieces
	}},
}

// The endings of the four files.
const (
	dataFile   = ".duk"
	indexFile  = ".frm"
	headerFile = ".hdr"
	tableFile  = ".tbl"
)

const headerSize = 48

func probe(src *format.Source) format.Match {
	if src.Has(8, soundMagic) {
		if first := readRecord(src.BigEndian(), 0); first.soundErr != nil || first.videoErr != nil {
			if !src.HasEnding(dataFile) {
				return format.NearMiss("%v", fault.Join(first.soundErr, first.videoErr))
			}
			return format.Match{Score: format.Likely}
		}
		return format.Match{Score: format.Certain}
	}
	// The other three have no magic number, and their endings are common ones.
	var shaped bool
	switch head := src.Head(); {
	case len(head) == headerSize && src.Has(0, "\x00\x00\x00") && src.HasEnding(headerFile):
		h, err := readHeader(src)
		shaped = err == nil && (h.layout == 1 || h.layout == 3)
	case src.Size() == truemotion.TableSize && src.HasEnding(tableFile):
		_, err := truemotion.ParseTable(head)
		shaped = err == nil
	case src.Size()%4 == 0 && src.Has(0, "\x00\x00\x00\x00") && src.HasEnding(indexFile):
		shaped = rises(head) && src.Beside(src.Stem()+headerFile) != nil || src.Beside(src.Stem()+dataFile) != nil
	case hasDataEnding(src.Name()): // its first record is damaged
		return format.MatchIf(src.Beside(src.Stem()+indexFile) != nil, format.Guess)
	}
	return format.MatchIf(shaped, format.Likely)
}

// hasDataEnding is HasEnding without its cost, as every file gets here.
func hasDataEnding(name string) bool {
	return strings.EqualFold(name[max(len(name)-len(dataFile), 0):], dataFile)
}

func rises(offsets []byte) bool {
	for ; len(offsets) >= 8; offsets = offsets[4:] {
		if next := binary.BigEndian.Uint32(offsets[4:]); next <= binary.BigEndian.Uint32(offsets) || next%4 != 0 {
			return false
		}
	}
	return true
}

// piece finds one of the movie's files. src stands for the data unless it has another's ending.
func piece(src *format.Source, ending, holds string) (*format.Source, error) {
	if src.HasEnding(ending) || ending == dataFile && !src.HasEnding(indexFile, headerFile, tableFile) {
		return src, nil
	}
	name := src.Stem() + ending
	if own := strings.TrimPrefix(src.Name(), src.Stem()); own != strings.ToLower(own) {
		name = src.Stem() + strings.ToUpper(ending)
	}
	if place := src.Find(name); place != nil {
		return place.Source(), nil
	}
	return nil, fault.Damaged("%s, which holds %s, is missing", name, holds)
}

type header struct {
	layout        uint32
	width, height int
	deltas        truemotion.Deltas
}

func readHeader(src *format.Source) (h header, err error) {
	r := src.BigEndian()
	h.layout = r.U32("layout")
	r.U32("left")
	r.U32("top")
	h.width, h.height = 4*int(r.U16("blocks across")), 4*int(r.U16("blocks down"))
	r.Check(h.width > 0 && h.height > 0, "the picture is %d x %d", h.width, h.height)
	for i := range h.deltas.Luma {
		h.deltas.Luma[i] = r.S16("luma delta")
	}
	for i := range h.deltas.Chroma {
		h.deltas.Chroma[i] = r.S16("chroma delta")
	}
	return h, r.Err()
}

func describe(src *format.Source) (format.Facts, error) {
	m, err := open(src)
	switch {
	case m == nil:
		return nil, err
	case m.table == nil:
		return format.Facts{}.AddSound(m.sound()), err
	}
	return format.Facts{"layout": int(m.layout)}.AddMovie(m.media()), err
}

func parts(src *format.Source) ([]format.Part, error) {
	m, err := open(src)
	if m == nil {
		return nil, err
	}
	part := format.NewPart("", func() (*media.Movie, error) { return m.media(), nil })
	part.Stored = m.data.Size()
	if m.table == nil {
		part.Kind, part.Decode = media.KindSound, func() (media.Media, error) { return m.sound(), nil }
	}
	return []format.Part{part}, err
}
