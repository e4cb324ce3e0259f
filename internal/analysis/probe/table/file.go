package table

import (
	"encoding/binary"
	"io"
	"math"
)

// A file reads through a cache, and counts the work.
type file struct {
	data io.ReaderAt
	size int64
	// work is what the present stage of the search may still spend, in about the cost of reading a number.
	work int64

	block   []byte
	blockAt int64
	blocks  map[int64][]byte
}

const (
	wholeUpTo = 8 << 20
	blockSize = 16 << 10
	overlap   = 512 // so that no record straddles blocks
	maxBlocks = 2048
)

// from returns the bytes from a position on: at least overlap of them, unless the file ends.
func (f *file) from(at int64) []byte {
	if at < 0 || at >= f.size {
		return nil
	}
	if in := at - f.blockAt; f.block == nil || f.size > wholeUpTo && (in < 0 || in >= blockSize) {
		f.load(at)
	}
	return f.block[at-f.blockAt:]
}

func (f *file) load(at int64) {
	size := f.size
	if size > wholeUpTo {
		f.blockAt = at - at%blockSize
		size = min(blockSize+overlap, f.size-f.blockAt)
	}
	f.work -= 4
	if f.blocks[f.blockAt] == nil {
		if f.blocks == nil || len(f.blocks) == maxBlocks {
			f.blocks = make(map[int64][]byte)
		}
		f.blocks[f.blockAt] = make([]byte, size)
		f.data.ReadAt(f.blocks[f.blockAt], f.blockAt) // what cannot be read stays zero, and fits no table
		f.work -= 1000
	}
	f.block = f.blocks[f.blockAt]
}

// outside is what number gives beyond the file. It is too large for any offset or size, even in sectors.
const outside = 1 << 40

func (f *file) number(at int64, width int, big bool) int64 {
	f.work--
	switch b := f.from(at); {
	case len(b) < width:
		return outside
	case width == 4 && big:
		return int64(binary.BigEndian.Uint32(b))
	case width == 4:
		return int64(binary.LittleEndian.Uint32(b))
	case width == 1:
		return int64(b[0])
	case big:
		return int64(binary.BigEndian.Uint16(b))
	default:
		return int64(binary.LittleEndian.Uint16(b))
	}
}

// blank reports whether a range of at most 64 KB is all zeros.
func (f *file) blank(from, to int64) bool {
	for at := from; at < to && to-from <= 64<<10; at++ {
		if f.number(at, 1, false) != 0 {
			return false
		}
	}
	return to-from <= 64<<10
}

func log2[T int | int64](n T) float64 { return math.Log2(float64(max(n, 1))) }

func roundUp(n, unit int64) int64 { return (n + unit - 1) &^ (unit - 1) }

// A word is a number in the header or the trailer, which may be a count or point at the table.
type word struct {
	at    int64
	width int
	big   bool
}

func (s *search) readWords() {
	const header, alignedHeader, trailer = 64, 320, 32
	s.words = make(map[int64][]word)
	add := func(at int64) {
		for _, w := range []word{{at, 4, false}, {at, 4, true}, {at, 2, false}, {at, 2, true}} {
			if value := s.number(at, w.width, w.big); value > 1 && value <= s.size {
				s.words[value] = append(s.words[value], w)
			}
		}
	}
	for at := range min(s.size, alignedHeader) {
		if at < header || at%4 == 0 {
			add(at)
		}
	}
	for at := max(s.size-trailer, header); at < s.size; at++ {
		add(at)
	}
}

// declared returns a word of that value which lies before or after both the table and the members.
func (s *search) declared(value int64, r *reading) (word, bool) {
	for _, w := range s.words[value] {
		if w.big == r.big && (w.at+int64(w.width) <= min(r.start, r.low) || w.at >= max(r.end, r.high)) {
			return w, true
		}
	}
	return word{}, false
}

// fullOfSmallNumbers reports whether most 32-bit words that are not zero could be an offset, as in a map or a list of numbers.
func (f *file) fullOfSmallNumbers() bool {
	const samples = 128
	tried, small := 0, 0
	for i := range int64(samples) {
		at := f.size * i / samples &^ 3
		if value := min(f.number(at, 4, false), f.number(at, 4, true)); value > 0 {
			tried++
			if value <= max(f.size, 1<<16) && value < 1<<20 {
				small++
			}
		}
	}
	return 3*small > 2*tried
}
