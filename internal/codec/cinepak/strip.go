package cinepak

import (
	"encoding/binary"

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

// codebooks hold entries as they are drawn: two RGBA pixels a word.
type codebooks struct {
	v4 [256][2]uint64 // the top and bottom row of a quarter
	v1 [256][4]uint64 // each quarter's doubled pixel
}

func (c *codebooks) decodeStrip(atoms, pix []byte, stride int) error {
	for len(atoms) >= 4 {
		next, err := atom(atoms)
		if err != nil {
			return err
		}
		switch kind := next[0]; {
		case kind&^7 == atomCodebook:
			c.load(kind, next[4:])
		case kind >= atomBlocks && kind <= atomBlocks|onlyV1:
			if !c.draw(kind, next[4:], pix, stride) {
				return fault.Damaged("a Cinepak strip ends before its last block")
			}
			return nil
		}
		atoms = atoms[len(next):]
	}
	return nil
}

func (c *codebooks) load(kind byte, data []byte) {
	size, flags := 6, ^uint32(0)
	if kind&greyOnly != 0 {
		size = 4
	}
	for n := range len(c.v4) {
		if kind&selective != 0 && n%32 == 0 {
			if len(data) < 4 {
				return
			}
			flags, data = binary.BigEndian.Uint32(data), data[4:]
		}
		if flags<<(n%32)>>31 == 0 {
			continue
		}
		if len(data) < size {
			return
		}
		var u, v int
		if size == 6 {
			u, v = int(int8(data[4])), int(int8(data[5]))
		}
		r, g, b := 2*v, -v-u/2, 2*u
		p0, p1, p2, p3 := pixel(data[0], r, g, b), pixel(data[1], r, g, b), pixel(data[2], r, g, b), pixel(data[3], r, g, b)
		if data = data[size:]; kind&onlyV1 != 0 {
			c.v1[n] = [4]uint64{p0<<32 | p0, p1<<32 | p1, p2<<32 | p2, p3<<32 | p3}
		} else {
			c.v4[n] = [2]uint64{p1<<32 | p0, p3<<32 | p2}
		}
	}
}

func pixel(y byte, r, g, b int) uint64 {
	limit := func(offset int) uint64 { return uint64(min(max(int(y)+offset, 0), 255)) }
	return limit(r) | limit(g)<<8 | limit(b)<<16 | 0xFF<<24
}

// draw reports whether data held every block. A word of flags is read at the moment a bit is needed, so flags and indices interleave.
func (c *codebooks) draw(kind byte, data, pix []byte, stride int) bool {
	var flags uint32
	var left int
	bit := func() bool {
		if left == 0 && len(data) >= 4 {
			flags, left, data = binary.BigEndian.Uint32(data), 32, data[4:]
		}
		set := flags>>31 != 0
		flags, left = flags<<1, left-1
		return set
	}
	for ; len(pix) >= 4*stride && left >= 0; pix = pix[4*stride:] {
		for x := 0; x < stride; x += 16 {
			if kind&selective != 0 && !bit() {
				continue
			}
			block := pix[x:]
			if kind&onlyV1 == 0 && bit() {
				if len(data) < 4 {
					return false
				}
				a, b, e, f := &c.v4[data[0]], &c.v4[data[1]], &c.v4[data[2]], &c.v4[data[3]]
				putRow(block, a[0], b[0])
				putRow(block[stride:], a[1], b[1])
				putRow(block[2*stride:], e[0], f[0])
				putRow(block[3*stride:], e[1], f[1])
				data = data[4:]
				continue
			}
			if len(data) < 1 {
				return false
			}
			entry := &c.v1[data[0]]
			putRow(block, entry[0], entry[1])
			putRow(block[stride:], entry[0], entry[1])
			putRow(block[2*stride:], entry[2], entry[3])
			putRow(block[3*stride:], entry[2], entry[3])
			data = data[1:]
		}
	}
	return left >= 0
}

func putRow(dst []byte, left, right uint64) {
	binary.LittleEndian.PutUint64(dst[8:16], right)
	binary.LittleEndian.PutUint64(dst, left)
}
