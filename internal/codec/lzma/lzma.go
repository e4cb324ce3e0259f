// Package lzma decodes one block of LZMA whose size is known, with the usual properties lc=3, lp=0 and pb=2.
// A CHD holds thousands of small blocks. It is our own because general decoders spend most of their time there
// on set-up and on a window.
package lzma

import "errors"

// errDamaged is any fault in a block.
var errDamaged = errors.New("its LZMA data is damaged")

// A chance is that of a bit being 0, in 2048ths.
type chance = uint16

const (
	states    = 12
	positions = 4
	// States below this follow a literal.
	afterMatch       = 7
	afterRepeat      = 8
	afterShortRepeat = 9
)

type lengthModel struct {
	choice   [2]chance
	low, mid [positions][8]chance
	high     [256]chance
}

type model struct {
	literal              [8][0x300]chance
	isMatch, isLongRep   [states][positions]chance
	isRep                [4][states]chance
	slot                 [4][64]chance
	nearBits             [128]chance
	lowBits              [16]chance
	length, repeatLength lengthModel
}

var fresh = func() (m model) {
	even := func(lists ...[]chance) {
		for _, list := range lists {
			for i := range list {
				list[i] = 1024
			}
		}
	}
	even(m.nearBits[:], m.lowBits[:])
	for i := range states {
		even(m.literal[i%8][:], m.isMatch[i][:], m.isLongRep[i][:], m.isRep[i%4][:], m.slot[i%4][:])
		for _, l := range []*lengthModel{&m.length, &m.repeatLength} {
			even(l.choice[:], l.low[i%4][:], l.mid[i%4][:], l.high[:])
		}
	}
	return m
}()

var stateAfterLiteral = [states]uint8{0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5}

type decoder struct {
	rangeDecoder
	recent [4]uint32 // distances, less 1
	state  uint8
	model  model
}

// Decode fills dst.
func Decode(dst, packed []byte) error {
	d := decoder{rangeDecoder: newRangeDecoder(packed), model: fresh}
	done := d.decodeQuickly(dst)
	if done < 0 {
		return errDamaged
	}
	return d.decodeFrom(dst, done)
}

// decodeFrom is the twin in Go of the assembly. It finishes what that has begun, and on other processors does it all.
func (d *decoder) decodeFrom(dst []byte, at int) error {
	m, recent, state := &d.model, d.recent, d.state
	var previous byte
	if at > 0 {
		previous = dst[at-1]
	}
	for at < len(dst) {
		position := at % positions
		if d.bit(&m.isMatch[state][position]) == 0 {
			if chances := &m.literal[previous>>5]; state < afterMatch {
				previous = d.literal(chances)
			} else {
				previous = d.literalBeside(chances, dst[at-int(recent[0])-1])
			}
			dst[at], state = previous, stateAfterLiteral[state]
			at++
			continue
		}
		length, next := 1, uint8(afterShortRepeat)
		switch {
		case d.bit(&m.isRep[0][state]) == 0:
			length, next = d.length(&m.length, position), afterMatch
			recent = [4]uint32{d.distance(m, length), recent[0], recent[1], recent[2]}
		case d.bit(&m.isRep[1][state]) == 0:
			if d.bit(&m.isLongRep[state][position]) != 0 {
				length, next = d.length(&m.repeatLength, position), afterRepeat
			}
		default:
			which := 1 + d.bit(&m.isRep[2][state])
			if which == 2 {
				which += d.bit(&m.isRep[3][state])
			}
			for ; which > 0; which-- {
				recent[which], recent[which-1] = recent[which-1], recent[which]
			}
			length, next = d.length(&m.repeatLength, position), afterRepeat
		}
		if state >= afterMatch {
			next = min(next+3, states-1) // the states for a match that follows another
		}
		if uint64(recent[0]) >= uint64(at) || length > len(dst)-at {
			return errDamaged
		}
		for from, end := at-int(recent[0])-1, at+length; at < end; {
			at += copy(dst[at:end], dst[from:at])
		}
		previous, state = dst[at-1], next
	}
	if d.at > len(d.in) {
		return errDamaged
	}
	return nil
}

func (d *rangeDecoder) length(m *lengthModel, position int) int {
	switch {
	case d.bit(&m.choice[0]) == 0:
		return 2 + int(d.tree(m.low[position][:]))
	case d.bit(&m.choice[1]) == 0:
		return 10 + int(d.tree(m.mid[position][:]))
	}
	return 18 + int(d.tree(m.high[:]))
}

func (d *rangeDecoder) distance(m *model, length int) uint32 {
	slot := d.tree(m.slot[min(length-2, 3)][:])
	if slot < 4 {
		return slot
	}
	bits := slot/2 - 1
	base := (2 | slot&1) << bits
	if slot < 14 {
		return base + d.reversed(m.nearBits[base-slot:], bits)
	}
	base += d.even(bits-4) << 4
	return base + d.reversed(m.lowBits[:], 4)
}
