// Package lzss packs and unpacks the two dialects of the consoles' compression folios.
//
// A token is a literal byte, or a match: an absolute position in a window of 4096 bytes, and a
// length. Writing starts at position 1, and a match at position 0 ends the stream.
package lzss

import (
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// A Dialect is a way to store the tokens. Neither has a header.
type Dialect int

// The dialects.
const (
	ThreeDO Dialect = iota // one bit stream
	M2                     // a control byte before every eight tokens
)

const (
	windowSize    = 4096
	shortestMatch = 3
	wordSize      = 4
)

// Decode unpacks data, to at most limit bytes rounded up to whole words. The SDK's compressors emit
// two bytes too many, so a last partial word is dropped, as the consoles drop it.
// With an error, it returns what was unpacked until then.
func Decode(dialect Dialect, data []byte, limit int) ([]byte, error) {
	out, err := DecodeAll(dialect, data, limit)
	return out[:len(out)/wordSize*wordSize], err
}

// DecodeAll is Decode that keeps a last partial word, for data whose size is known.
func DecodeAll(dialect Dialect, data []byte, limit int) ([]byte, error) {
	const densest = 9 // 18 bytes of 17 bits
	room := binio.RoundUp(max(min(limit, densest*len(data)), 0), wordSize) + wordSize - 1
	out := make([]byte, 0, min(room, 3*len(data)))
	bits := binio.NewBits(data)
	var control uint32
	for token := 0; ; token++ {
		if dialect == ThreeDO {
			control = bits.Read(1) << 7
		} else if token%8 == 0 {
			control = bits.Read(8)
		} else {
			control <<= 1
		}
		before := len(out)
		if control&0x80 != 0 {
			out = append(out, byte(bits.Read(8)))
		} else if position := int(bits.Read(12)); position != 0 {
			// The output serves as the window: byte n of it lies at position n + 1.
			distance := (len(out)-position)&(windowSize-1) + 1
			if distance > len(out) {
				return out, fault.Damaged("the LZSS data refers to byte %d when only %d are unpacked", position, len(out))
			}
			for range bits.Read(4) + shortestMatch {
				out = append(out, out[len(out)-distance])
			}
		} else if !bits.Overrun() {
			return out, nil
		}
		if bits.Overrun() {
			return out[:before], fault.Damaged("the LZSS data has no end mark in its %d bytes", len(data))
		}
		if len(out) > room {
			return out[:room], fault.Damaged("the LZSS data unpacks to more than %d bytes", limit)
		}
	}
}
