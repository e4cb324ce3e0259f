package hpilz

import (
	"encoding/binary"
	"math/bits"
)

// How far a group may write and read, with what is copied in vain.
const (
	reach       = 8*longest + 32
	packedReach = 32
)

// decodeGroups is the fast way, for whole groups of eight items that are far from every end.
// It may write past what it decodes. It stops before a group that holds the end mark, or a match before the start.
func decodeGroups(out []byte, done int, packed []byte) (newDone, taken int) {
	for done+reach < len(out) && taken+packedReach < len(packed) {
		at, next := done, taken+1
		for flags := uint(packed[taken]) | 0x100; ; flags >>= 1 {
			literals := bits.TrailingZeros(flags)
			*(*[8]byte)(out[at:]) = [8]byte(packed[next:])
			at, next = at+literals, next+literals
			flags >>= literals
			if flags == 1 {
				break
			}
			match := int(binary.LittleEndian.Uint16(packed[next:]))
			next += 2
			from, end := at-(at-match>>4)&(ringSize-1)-1, at+match&15+shortest
			if match>>4 == 0 || from < 0 {
				return done, taken
			}
			if at-from >= end-at {
				*(*[16]byte)(out[at:]) = [16]byte(out[from:])
				out[at+16], at = out[from+16], end
			}
			for ; at < end; at, from = at+1, from+1 {
				out[at] = out[from]
			}
		}
		done, taken = at, next
	}
	return done, taken
}
