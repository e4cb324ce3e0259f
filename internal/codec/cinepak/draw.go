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
			r := (*[256]uint32)(table[0][(256+2*v)&511:])
			g := (*[256]uint32)(table[1][(256-v-u/2)&511:])
			b := (*[256]uint32)(table[2][(256+2*u)&511:])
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

// runBytes is the width of the 32 blocks that a word of flags can describe.
// A picture has this much spare capacity, so that a run's rows are arrays and need no bounds checks.
const runBytes = 32 * 16

// draw takes data that holdsBlocks has passed.
func (c *codebooks) draw(kind byte, data, pix []byte, stride int) {
	if kind&selective != 0 {
		c.drawChanged(data, pix, stride)
		return
	}
	var flags uint64 // the next is the lowest
	left := 0
	for ; len(pix) >= 4*stride; pix = pix[4*stride:] {
		for x := 0; x < stride; {
			if left == 0 {
				left = 32
				if kind&onlyV1 == 0 {
					flags, data = uint64(bits.Reverse32(binary.BigEndian.Uint32(data))), data[4:]
				}
			}
			n := min(left, (stride-x)/16)
			all := uint64(1)<<n - 1
			row := func(y int) *[runBytes]byte { return (*[runBytes]byte)(pix[y*stride+x:][:runBytes]) }
			r0, r1, r2, r3 := row(0), row(1), row(2), row(3)
			// One kind after the other, as a branch on each flag is a toss of a coin.
			c.drawV1(uint32(all&^flags), data, r0, r1, r2, r3)
			c.drawV4(uint32(all&flags), data, r0, r1, r2, r3)
			data = data[n+3*bits.OnesCount64(all&flags):]
			flags, left, x = flags>>n, left-n, x+16*n
		}
	}
}

func blockAt(row *[runBytes]byte, n int) *[16]byte { return (*[16]byte)(row[n&31*16:]) }

// drawV1 draws the blocks of a run whose bits are set. The others have four indices each.
func (c *codebooks) drawV1(blocks uint32, indices []byte, r0, r1, r2, r3 *[runBytes]byte) {
	for done := 0; blocks != 0; blocks, done = blocks&(blocks-1), done+1 {
		n := bits.TrailingZeros32(blocks)
		entry := &c.v1[indices[4*n-3*done]]
		top, bottom := entry[0], entry[1]
		*blockAt(r0, n), *blockAt(r1, n), *blockAt(r2, n), *blockAt(r3, n) = top, top, bottom, bottom
	}
}

// drawV4 draws the blocks of a run whose bits are set. The others have one index each.
func (c *codebooks) drawV4(blocks uint32, indices []byte, r0, r1, r2, r3 *[runBytes]byte) {
	_, _, _, _, _ = &c.v4[0], r0[0], r1[0], r2[0], r3[0] // keeps the nil checks out of the loop
	for extra := 0; blocks != 0; blocks, extra = blocks&(blocks-1), extra+3 {
		n := bits.TrailingZeros32(blocks)
		four := (*[4]byte)(indices[n+extra : n+extra+4])
		putQuarters(blockAt(r0, n), blockAt(r1, n), &c.v4[four[0]], &c.v4[four[1]])
		putQuarters(blockAt(r2, n), blockAt(r3, n), &c.v4[four[2]], &c.v4[four[3]])
	}
}

func (c *codebooks) drawChanged(data, pix []byte, stride int) {
	// The flags still unread stand on top, with a 1 after them.
	const spent = 1 << 63
	flags, at := uint64(spent), 0
	refill := func() {
		if flags == spent {
			flags, at = uint64(binary.BigEndian.Uint32(data[at:at+4:at+4]))<<32|1<<31, at+4
		}
	}
	for ; len(pix) >= 4*stride; pix = pix[4*stride:] {
		row0, row1 := pix[:stride:stride], pix[stride:][:stride:stride]
		row2, row3 := pix[2*stride:][:stride:stride], pix[3*stride:][:stride:stride]
		for x := 0; x >= 0 && x <= stride-16; x += 16 {
			refill()
			if int64(flags) >= 0 { // a run of blocks that stay as they are
				kept := min(bits.LeadingZeros64(flags), (stride-x)>>4)
				flags, x = flags<<(kept&63), x+16*(kept-1)
				continue
			}
			flags <<= 1
			refill()
			isV4 := int64(flags) < 0
			flags <<= 1
			end := x + 16
			p0, p1 := (*[16]byte)(row0[x:end:end]), (*[16]byte)(row1[x:end:end])
			p2, p3 := (*[16]byte)(row2[x:end:end]), (*[16]byte)(row3[x:end:end])
			if !isV4 {
				entry := &c.v1[data[at]]
				*p0, *p1, *p2, *p3 = entry[0], entry[0], entry[1], entry[1]
				at++
				continue
			}
			four := (*[4]byte)(data[at : at+4])
			putQuarters(p0, p1, &c.v4[four[0]], &c.v4[four[1]])
			putQuarters(p2, p3, &c.v4[four[2]], &c.v4[four[3]])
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
