package cinepak

import (
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/trowel/trowel/internal/fault"
)

// Bits in the type of a strip's atoms.
const (
	atomCodebook = 0x20
	atomBlocks   = 0x30

	selective = 1 // flags say which entries or blocks are present
	onlyV1    = 2
	greyOnly  = 4
)

const blockBytes = 4 * 4 * 4

func isBlocks(kind byte) bool { return kind >= atomBlocks && kind <= atomBlocks|onlyV1 }

// eachAtom passes a strip's codebooks to visit, and last its blocks.
func eachAtom(atoms []byte, visit func(kind byte, data []byte) error) error {
	for len(atoms) >= 4 {
		next, err := atom(atoms)
		if err != nil {
			return err
		}
		if kind := next[0]; kind&^7 == atomCodebook || isBlocks(kind) {
			if err := visit(kind, next[4:]); err != nil || isBlocks(kind) {
				return err
			}
		}
		atoms = atoms[len(next):]
	}
	return nil
}

func checkStrip(atoms []byte, blocks int) error {
	return eachAtom(atoms, func(kind byte, data []byte) error {
		if isBlocks(kind) && !holdsBlocks(kind, data, blocks) {
			return fault.Damaged("a Cinepak strip ends before its last block")
		}
		return nil
	})
}

// holdsBlocks reports whether data lasts for count blocks. A word of flags is
// read at the moment a bit is needed, so flags and indices interleave.
func holdsBlocks(kind byte, data []byte, count int) bool {
	if kind&onlyV1 != 0 {
		return len(data) >= count
	}
	at, table := 0, flagBytes()
	var step flagStep
	for count > 0 {
		if at+4 > len(data) {
			return false
		}
		flags := binary.BigEndian.Uint32(data[at:])
		at += 4
		switch {
		case kind&selective == 0:
			used := min(count, 32)
			at, count = at+used+3*bits.OnesCount32(flags>>(32-used)), count-used
		case count >= 32:
			for range 4 {
				step, flags = table[step.midway&1][flags>>24], flags<<8
				at, count = at+int(step.indices), count-int(step.blocks)
			}
		default:
			for n := 0; n < 32 && count > 0; n, flags = n+1, flags<<1 {
				step = flagStep{midway: step.midway}.then(uint8(flags >> 31))
				at, count = at+int(step.indices), count-int(step.blocks)
			}
		}
	}
	return at <= len(data)
}

// A flagStep is what some flags of selective blocks amount to. midway is 1 if they end between a block's two bits.
type flagStep struct{ blocks, indices, midway, _ uint8 }

func (s flagStep) then(bit uint8) flagStep {
	if s.midway == 1 {
		return flagStep{blocks: s.blocks + 1, indices: s.indices + 1 + 3*bit}
	}
	return flagStep{blocks: s.blocks + 1 - bit, indices: s.indices, midway: bit}
}

var flagBytes = sync.OnceValue(func() *[2][256]flagStep {
	table := new([2][256]flagStep)
	for midway := range table {
		for flags := range table[midway] {
			step := flagStep{midway: uint8(midway)}
			for n := 7; n >= 0; n-- {
				step = step.then(uint8(flags >> n & 1))
			}
			table[midway][flags] = step
		}
	}
	return table
})
