package table

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"strconv"
)

// A file reads through a cache, and counts the work.
type file struct {
	data io.ReaderAt
	size int64
	// work is what the present stage of the search may still spend, in about the cost of reading a number.
	work *int64

	block   []byte
	blockAt int64
	served  uint64 // the positions from blockAt on that block is used for; the rest of it is overlap
	blocks  map[int64][]byte
}

const (
	wholeUpTo = 8 << 20
	blockSize = 8 << 10
	overlap   = 512 // so that no name straddles blocks
	maxBlocks = 4096
)

// from returns the bytes from a position on: at least overlap of them, unless the file ends.
func (f *file) from(at int64) []byte {
	if in := uint64(at - f.blockAt); in < f.served {
		return f.block[in:]
	}
	return f.load(at)
}

// bytes returns n bytes, or fewer where the file ends. n is at most overlap.
func (f *file) bytes(at int64, n int) []byte {
	*f.work--
	data := f.from(at)
	return data[:min(len(data), n)]
}

// load is from, for a position outside the present block.
func (f *file) load(at int64) []byte {
	if at < 0 || at >= f.size {
		return nil
	}
	served := f.size
	if f.size > wholeUpTo {
		f.blockAt = at - at%blockSize
		served = min(blockSize, f.size-f.blockAt)
	}
	f.served, f.block = uint64(served), f.blocks[f.blockAt]
	*f.work -= 2
	if f.block == nil {
		if f.blocks == nil || len(f.blocks) == maxBlocks {
			f.blocks = make(map[int64][]byte)
		}
		f.block = make([]byte, min(served+overlap, f.size-f.blockAt))
		f.blocks[f.blockAt] = f.block
		f.data.ReadAt(f.block, f.blockAt) // what cannot be read stays zero, and fits no table
		*f.work -= 100
	}
	return f.block[at-f.blockAt:]
}

// A field is a number at an offset from its record's origin. One of no width is absent.
type field struct {
	at, width int
	big       bool
	radix     int // of a number that is written as text, or else 0
}

func (f field) end() int      { return f.at + f.width }
func (f field) present() bool { return f.width > 0 }

// unset is the value with all bits set, which marks an empty slot as often as 0 does.
func (f field) unset() int64 { return 1<<(8*min(f.width, 4)) - 1 }

// outside is what number gives beyond the file. It is too large for any offset or size, even in sectors.
const outside = 1 << 40

// number reads a number of a field's kind at a position.
func (f *file) number(at int64, kind field) int64 {
	*f.work--
	switch b := f.from(at); {
	case len(b) < kind.width:
		return outside
	case kind.radix != 0:
		return parseDigits(b[:kind.width], kind.radix)
	case kind.width == 4 && kind.big:
		return int64(binary.BigEndian.Uint32(b))
	case kind.width == 4:
		return int64(binary.LittleEndian.Uint32(b))
	case kind.width == 2 && kind.big:
		return int64(binary.BigEndian.Uint16(b))
	case kind.width == 2:
		return int64(binary.LittleEndian.Uint16(b))
	case kind.width == 1:
		return int64(b[0])
	case kind.big:
		return int64(b[0])<<16 | int64(b[1])<<8 | int64(b[2])
	default:
		return int64(b[2])<<16 | int64(b[1])<<8 | int64(b[0])
	}
}

func parseDigits(text []byte, radix int) int64 {
	text = bytes.Trim(text, " \x00")
	if len(text) == 0 || text[0] < '0' || text[0] > '9' {
		return outside
	}
	value, err := strconv.ParseUint(string(text), radix, 40)
	if err != nil {
		return outside
	}
	return int64(value)
}

// blank reports whether a range is one byte over and over, as padding is. Of a long range it takes samples.
func (f *file) blank(from, to int64) bool {
	first := f.bytes(from, 1)
	for at := from; at < to; at += max(64, (to-from)/16) {
		part := f.bytes(at, int(min(to-at, 64)))
		if len(part) == 0 || bytes.Count(part, first) != len(part) {
			return false
		}
	}
	return true
}

func log2[T int | int64](n T) float64 { return math.Log2(float64(max(n, 1))) }

// roundUp takes a unit that is a power of two.
func roundUp(n, unit int64) int64 { return (n + unit - 1) &^ (unit - 1) }

// taper leaves evidence as it is up to a knee, and lets it grow only slowly from there.
func taper(bits, knee float64) float64 {
	if bits <= knee {
		return bits
	}
	return knee + knee/4*math.Log2(bits/knee)
}
