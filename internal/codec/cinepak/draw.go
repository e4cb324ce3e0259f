package cinepak

import (
	"encoding/binary"
	"math/bits"
	"sync"
)

// codebooks hold entries as they are drawn, in RGBA.
type codebooks struct {
	v4 [256][2][8]byte  // the top and bottom row of a quarter
	v1 [256][2][16]byte // the rows of the top and bottom half
}

// levels holds, for red, green and blue, each sum from -256 on, limited to a byte and in its place in a pixel.
var levels = sync.OnceValue(func() *[3][1024]uint32 {
	table := new([3][1024]uint32)
	for n := range table[0] {
		level := uint32(min(max(n-256, 0), 255))
		table[0][n], table[1][n], table[2][n] = level, level<<8, level<<16|0xFF<<24
	}
	return table
})

func (c *codebooks) load(kind byte, data []byte) {
	size, table := 6, levels()
	if kind&greyOnly != 0 {
		size = 4
	}
	for first := 0; first < len(c.v4); first += 32 {
		flags := ^uint32(0)
		if kind&selective != 0 {
			if len(data) < 4 {
				return
			}
			flags, data = bits.Reverse32(binary.BigEndian.Uint32(data)), data[4:]
		}
		for ; flags != 0; flags, data = flags&(flags-1), data[size:] {
			if len(data) < size || len(data) < 4 {
				return
			}
			var u, v int
			if size == 6 {
				u, v = int(int8(data[4])), int(int8(data[5]))
			}
			r, g, b := (*[256]uint32)(table[0][(256+2*v)&511:]), (*[256]uint32)(table[1][(256-v-u/2)&511:]), (*[256]uint32)(table[2][(256+2*u)&511:])
			pixel := func(y byte) uint64 { return uint64(r[y] | g[y] | b[y]) }
			p0, p1, p2, p3 := pixel(data[0]), pixel(data[1]), pixel(data[2]), pixel(data[3])
			if n := uint8(first + bits.TrailingZeros32(flags)); kind&onlyV1 != 0 {
				entry := &c.v1[n]
				putPair(entry[0][:], p0, p0)
				putPair(entry[0][8:], p1, p1)
				putPair(entry[1][:], p2, p2)
				putPair(entry[1][8:], p3, p3)
			} else {
				putPair(c.v4[n][0][:], p0, p1)
				putPair(c.v4[n][1][:], p2, p3)
			}
		}
	}
}

func putPair(dst []byte, left, right uint64) { binary.LittleEndian.PutUint64(dst, right<<32|left) }

// draw takes data that holdsBlocks has passed.
func (c *codebooks) draw(kind byte, data, pix []byte, stride int) {
	// The flags still unread stand on top, with a 1 after them.
	const spent = 1 << 63
	flags, at := uint64(spent), 0
	refill := func() {
		if flags == spent {
			flags, at = uint64(binary.BigEndian.Uint32(data[at:at+4:at+4]))<<32|1<<31, at+4
		}
	}
	for ; len(pix) >= 4*stride; pix = pix[4*stride:] {
		row0, row1, row2, row3 := pix[:stride:stride], pix[stride:][:stride:stride], pix[2*stride:][:stride:stride], pix[3*stride:][:stride:stride]
		for x := 0; x >= 0 && x <= stride-16; x += 16 {
			if kind&selective != 0 {
				if refill(); int64(flags) >= 0 {
					kept := min(bits.LeadingZeros64(flags), (stride-x)>>4)
					flags, x = flags<<(kept&63), x+16*(kept-1)
					continue
				}
				flags <<= 1
			}
			isV4 := false
			if kind&onlyV1 == 0 {
				refill()
				isV4, flags = int64(flags) < 0, flags<<1
			}
			end := x + 16
			p0, p1, p2, p3 := (*[16]byte)(row0[x:end:end]), (*[16]byte)(row1[x:end:end]), (*[16]byte)(row2[x:end:end]), (*[16]byte)(row3[x:end:end])
			if !isV4 {
				entry := &c.v1[data[at]]
				*p0, *p1, *p2, *p3, at = entry[0], entry[0], entry[1], entry[1], at+1
				continue
			}
			indices := binary.LittleEndian.Uint32(data[at : at+4 : at+4])
			putQuarters(p0, p1, &c.v4[uint8(indices)], &c.v4[uint8(indices>>8)])
			putQuarters(p2, p3, &c.v4[uint8(indices>>16)], &c.v4[indices>>24])
			at += 4
		}
	}
}

func putQuarters(top, bottom *[16]byte, left, right *[2][8]byte) {
	*(*[8]byte)(top[:]) = left[0]
	*(*[8]byte)(top[8:]) = right[0]
	*(*[8]byte)(bottom[:]) = left[1]
	*(*[8]byte)(bottom[8:]) = right[1]
}
