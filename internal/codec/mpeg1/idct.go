package mpeg1

import (
	"encoding/binary"
	"math/bits"
)

// cN is cos(Nπ/16) × √2 × 2¹⁴.
const (
	c1, c2, c3, c4, c5, c6, c7 = 22725, 21407, 19266, 16384, 12873, 8867, 4520

	rowShift    = 11
	columnShift = 20
)

// addBlock adds the inverse cosine transform of block to 8 x 8 pixels, or replaces them, and clears block.
// rows has a bit for each row that is not all zeros.
func addBlock(pix []byte, stride int, block *[64]int32, rows uint8, replace bool) {
	for left := rows; left != 0; left &= left - 1 {
		transformRow((*[8]int32)(block[8*bits.TrailingZeros8(left):]))
	}
	if !addColumnsQuickly(pix, stride, block, replace) {
		addColumns(pix, stride, block, rows, replace)
	}
}

// addColumns finishes addBlock once the rows are transformed.
func addColumns(pix []byte, stride int, block *[64]int32, rows uint8, replace bool) {
	var out [8][8]int32
	for x := range 8 {
		v0, v1, v2, v3 := c4*block[x]+1<<(columnShift-1), block[8+x], block[16+x], block[24+x]
		e0, e1, e2, e3 := v0+c2*v2, v0+c6*v2, v0-c6*v2, v0-c2*v2
		o0, o1, o2, o3 := c1*v1+c3*v3, c3*v1-c7*v3, c5*v1-c1*v3, c7*v1-c5*v3
		if rows > 0x0F {
			v4, v5, v6, v7 := c4*block[32+x], block[40+x], block[48+x], block[56+x]
			e0, e1, e2, e3 = e0+v4+c6*v6, e1-v4-c2*v6, e2-v4+c2*v6, e3+v4-c6*v6
			o0, o1, o2, o3 = o0+c5*v5+c7*v7, o1-c1*v5-c5*v7, o2+c7*v5+c3*v7, o3+c3*v5-c1*v7
		}
		out[0][x], out[1][x], out[2][x], out[3][x] = e0+o0, e1+o1, e2+o2, e3+o3
		out[7][x], out[6][x], out[5][x], out[4][x] = e0-o0, e1-o1, e2-o2, e3-o3
	}
	*block = [64]int32{}
	for y := range out {
		p, v := (*[8]byte)(pix[y*stride:]), &out[y]
		if replace {
			*p = [8]byte{}
		}
		p[0], p[1], p[2], p[3] = add(p[0], v[0]), add(p[1], v[1]), add(p[2], v[2]), add(p[3], v[3])
		p[4], p[5], p[6], p[7] = add(p[4], v[4]), add(p[5], v[5]), add(p[6], v[6]), add(p[7], v[7])
	}
}

func add(pixel byte, change int32) byte { return limit(int32(pixel) + change>>columnShift) }

func limit(v int32) byte {
	if uint32(v) > 255 {
		return byte(^v >> 31)
	}
	return byte(v)
}

func transformRow(v *[8]int32) {
	v0 := c4*v[0] + 1<<(rowShift-1)
	e0, e1, e2, e3 := v0+c2*v[2], v0+c6*v[2], v0-c6*v[2], v0-c2*v[2]
	o0, o1, o2, o3 := c1*v[1]+c3*v[3], c3*v[1]-c7*v[3], c5*v[1]-c1*v[3], c7*v[1]-c5*v[3]
	if v[4]|v[5]|v[6]|v[7] != 0 {
		v4 := c4 * v[4]
		e0, e1, e2, e3 = e0+v4+c6*v[6], e1-v4-c2*v[6], e2-v4+c2*v[6], e3+v4-c6*v[6]
		o0, o1, o2, o3 = o0+c5*v[5]+c7*v[7], o1-c1*v[5]-c5*v[7], o2+c7*v[5]+c3*v[7], o3+c3*v[5]-c1*v[7]
	}
	v[0], v[1], v[2], v[3] = (e0+o0)>>rowShift, (e1+o1)>>rowShift, (e2+o2)>>rowShift, (e3+o3)>>rowShift
	v[7], v[6], v[5], v[4] = (e0-o0)>>rowShift, (e1-o1)>>rowShift, (e2-o2)>>rowShift, (e3-o3)>>rowShift
}

// addFlat is addBlock for a block of one level, on eight pixels at once.
func addFlat(pix []byte, stride, level int, replace bool) {
	const high = 0x80 * eachByte
	var flip uint64 // subtracting is adding to the complement
	if level < 0 {
		level, flip = -level, ^flip
	}
	change := uint64(min(level, 255)) * eachByte
	for y := range 8 {
		row, old := pix[y*stride:], flip
		if !replace {
			old ^= binary.LittleEndian.Uint64(row)
		}
		low := old&^high + change&^high
		overflow := (old&change | (old|change)&low) & high
		binary.LittleEndian.PutUint64(row, (low^(old^change)&high|overflow>>7*0xFF)^flip)
	}
}
