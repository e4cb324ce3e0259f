// Package hpilz is the LZ77 of Total Annihilation's archives.
//
// A flag byte governs eight items, lowest bit first: a literal, or a match of 2 to 17 bytes at an
// absolute position in a ring of 4096. Output byte n lies at position n + 1, and position 0 ends the data.
package hpilz

import (
	"encoding/binary"

	"github.com/trowel/trowel/internal/fault"
)

const (
	ringSize = 4096
	shortest = 2
	longest  = 17
)

// Decode fills out from packed.
func Decode(out, packed []byte) error {
	done, flags := 0, 1
	for ; done < len(out); flags >>= 1 {
		if flags == 1 {
			var taken int
			done, taken = decodeQuickly(out, done, packed)
			packed = packed[taken:]
		}
		if flags == 1 && len(packed) > 0 {
			flags, packed = 0x100|int(packed[0]), packed[1:]
		}
		if len(packed) <= flags&1 {
			break
		}
		if flags&1 == 0 {
			out[done], packed = packed[0], packed[1:]
			done++
			continue
		}
		match := int(binary.LittleEndian.Uint16(packed))
		packed = packed[2:]
		if match>>4 == 0 {
			break
		}
		distance := (done-match>>4)&(ringSize-1) + 1
		for end := min(done+match&15+shortest, len(out)); done < end; done++ {
			if done >= distance {
				out[done] = out[done-distance]
			} else {
				out[done] = 0 // the ring starts out full of zeros
			}
		}
	}
	if done < len(out) {
		return fault.Damaged("the LZ77 data ends after %d bytes", done)
	}
	return nil
}

// Encode packs data, taking the longest match among the recent positions that start with the same two bytes.
func Encode(data []byte) []byte {
	var (
		out          = make([]byte, 0, len(data)/2+8)
		flagsAt, bit = 0, 8
		index        matchIndex
	)
	item := func(flag byte, content ...byte) {
		if bit == 8 {
			flagsAt, bit = len(out), 0
			out = append(out, 0)
		}
		out[flagsAt] |= flag << bit
		bit++
		out = append(out, content...)
	}
	for at := 0; at < len(data); {
		from, length := index.find(data, at)
		if length < shortest {
			length = 1
			item(0, data[at])
		} else {
			match := (from+1)%ringSize<<4 | (length - shortest)
			item(1, byte(match), byte(match>>8))
		}
		for end := at + length; at < end; at++ {
			index.add(data, at)
		}
	}
	item(1, 0, 0)
	return append(out, 0) // as the game's own packer does
}

// A matchIndex chains the positions whose first two bytes hash alike. It counts them from 1.
type matchIndex struct {
	latest, earlier [ringSize]int32
}

func hash(data []byte, at int) int { return (int(data[at])*61 ^ int(data[at+1])<<4) % ringSize }

func (m *matchIndex) add(data []byte, at int) {
	if at+shortest <= len(data) {
		h := hash(data, at)
		m.earlier[at%ringSize], m.latest[h] = m.latest[h], int32(at+1)
	}
}

func (m *matchIndex) find(data []byte, at int) (best, length int) {
	ahead := data[at:min(at+longest, len(data))]
	if len(ahead) < shortest {
		return 0, 0
	}
	from := int(m.latest[hash(data, at)]) - 1
	for tries := 32; tries > 0 && from >= 0 && at-from < ringSize && length < len(ahead); tries-- {
		n := 0
		for n < len(ahead) && data[from+n] == ahead[n] {
			n++
		}
		if n > length && (from+1)%ringSize != 0 { // a match at position 0 would end the data
			best, length = from, n
		}
		from = int(m.earlier[from%ringSize]) - 1
	}
	return best, length
}
