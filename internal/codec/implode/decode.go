package implode

import (
	"encoding/binary"

	"github.com/trowel/trowel/internal/fault"
)

// A table finds the symbol that the low bits of a number start with.
type table struct {
	quick [1 << quickBits]uint16 // symbol<<8 | length, or 0 for a longer code
	code  []word
}

func (t *table) read(stream []byte, name string, count int) (rest []byte, err error) {
	t.code, rest, err = readCode(stream, name, count)
	for symbol, w := range t.code {
		for i := int(w.bits); w.length <= quickBits && i < len(t.quick); i += 1 << w.length {
			t.quick[i] = uint16(symbol)<<8 | uint16(w.length)
		}
	}
	return rest, err
}

func (t *table) find(next uint64) (symbol int, length uint) {
	entry := t.quick[next%(1<<quickBits)]
	if entry == 0 {
		entry = t.search(uint16(next))
	}
	return int(entry >> 8), uint(entry & 31)
}

// search always succeeds, as the code is complete.
func (t *table) search(next uint16) uint16 {
	for symbol := 0; ; symbol++ {
		if w := t.code[symbol]; next&(1<<w.length-1) == w.bits {
			return uint16(symbol)<<8 | uint16(w.length)
		}
	}
}

// Decode fills dst from a stream. As there is neither an end mark nor a checksum,
// the one sign of damage is that the two do not end together.
func Decode(dst, stream []byte, flags Flags) (err error) {
	var literals, lengths, distances table
	if flags&CodedLiterals != 0 {
		stream, err = literals.read(stream, "literals", 256)
	}
	if err == nil {
		stream, err = lengths.read(stream, "lengths", symbols)
	}
	if err == nil {
		stream, err = distances.read(stream, "distances", symbols)
	}
	if err != nil {
		return err
	}
	lowBits, shortest, end := flags.lowBits(), flags.shortestMatch(), 8*uint(len(stream))
	n, pos := 0, uint(0)
	for n < len(dst) {
		next := peek(stream, pos) // enough for the longest match, of 48 bits
		if next&1 == 1 {
			literal, used := int(next>>1), uint(8)
			if flags&CodedLiterals != 0 {
				literal, used = literals.find(next >> 1)
			}
			pos += 1 + used
			if pos > end {
				break
			}
			dst[n] = byte(literal)
			n++
			continue
		}
		used := 1 + lowBits
		high, size := distances.find(next >> used)
		used += size
		length, size := lengths.find(next >> used)
		used += size
		if length == longLength {
			length += int(byte(next >> used))
			used += 8
		}
		pos += used
		if pos > end {
			break
		}
		distance := high<<lowBits + int(next>>1)&(1<<lowBits-1) + 1
		length += shortest
		if length > len(dst)-n {
			return fault.Damaged("the imploded data runs on past its %d bytes", len(dst))
		}
		n = repeat(dst[:n+length], n, distance)
	}
	if n < len(dst) {
		return fault.Damaged("the imploded data ends after %d of %d bytes", n, len(dst))
	}
	if spare := (end - pos) / 8; spare > 1 { // PKZIP may write one
		return fault.Damaged("%d bytes of the imploded data are left over", spare)
	}
	return nil
}

// peek returns at least 57 bits from a position, with zeros past the end.
func peek(stream []byte, pos uint) uint64 {
	rest := stream[pos/8:]
	if len(rest) >= 8 {
		return binary.LittleEndian.Uint64(rest) >> (pos % 8)
	}
	var tail [8]byte
	copy(tail[:], rest)
	return binary.LittleEndian.Uint64(tail[:]) >> (pos % 8)
}

// repeat fills dst from n on with the bytes a distance back. Those before the start are zeros.
func repeat(dst []byte, n, distance int) int {
	for ; n < len(dst) && n < distance; n++ {
		dst[n] = 0
	}
	for ; n < len(dst); n++ {
		dst[n] = dst[n-distance]
	}
	return n
}
