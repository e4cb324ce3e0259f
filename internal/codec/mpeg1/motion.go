package mpeg1

import (
	"encoding/binary"
	"image"
)

const eachByte = 0x0101010101010101

// predict copies a macroblock from another picture, moved by half pixels. With blend, it is averaged with what is there.
func predict(out, from *image.YCbCr, column, row, x, y int, blend bool) {
	predictSquare(out.Y, from.Y, out.YStride, 16, 16*column, 16*row, x, y, blend)
	predictSquare(out.Cb, from.Cb, out.CStride, 8, 8*column, 8*row, x/2, y/2, blend)
	predictSquare(out.Cr, from.Cr, out.CStride, 8, 8*column, 8*row, x/2, y/2, blend)
}

func predictSquare(out, from []byte, stride, size, left, top, x, y int, blend bool) {
	out = out[top*stride+left:]
	left, top, x, y = left+x>>1, top+y>>1, x&1, y&1
	fromStride := stride
	if left >= 0 && top >= 0 && left+size+x <= stride && (top+size+y)*stride <= len(from) {
		from = from[top*stride+left:]
	} else { // the standard forbids a vector past the edge, but some encoders let one slip
		var square [17 * 17]byte
		for i := range square {
			square[i] = from[min(max(top+i/17, 0), len(from)/stride-1)*stride+min(max(left+i%17, 0), stride-1)]
		}
		from, fromStride = square[:], 17
	}
	for half := 0; half < size; half += 8 {
		switch to, from := out[half:], from[half:]; x + y {
		case 0:
			copyColumn(to, from, stride, fromStride, size, blend)
		case 1:
			meanOfTwo(to, from, stride, fromStride, size, x+y*fromStride, blend)
		default:
			meanOfFour(to, from, stride, fromStride, size, blend)
		}
	}
}

// These three draw a column 8 pixels wide, each row as one word.

func copyColumn(to, from []byte, toStride, fromStride, rows int, blend bool) {
	for t, f := 0, 0; rows > 0; t, f, rows = t+toStride, f+fromStride, rows-1 {
		store(to, t, load(from, f), blend)
	}
}

func meanOfTwo(to, from []byte, toStride, fromStride, rows, other int, blend bool) {
	for t, f := 0, 0; rows > 0; t, f, rows = t+toStride, f+fromStride, rows-1 {
		store(to, t, mean(load(from, f), load(from, f+other)), blend)
	}
}

func meanOfFour(to, from []byte, toStride, fromStride, rows int, blend bool) {
	// The low two bits of each pixel are added apart, so that no sum leaves its byte.
	const lowBits = 3 * eachByte
	a, b := load(from, 0), load(from, 1)
	low, high := a&lowBits+b&lowBits, a&^lowBits>>2+b&^lowBits>>2
	for t, f := 0, fromStride; rows > 0; t, f, rows = t+toStride, f+fromStride, rows-1 {
		a, b = load(from, f), load(from, f+1)
		nextLow, nextHigh := a&lowBits+b&lowBits, a&^lowBits>>2+b&^lowBits>>2
		store(to, t, high+nextHigh+(low+nextLow+2*eachByte)>>2&lowBits, blend)
		low, high = nextLow, nextHigh
	}
}

// mean rounds up.
func mean(a, b uint64) uint64 { return (a | b) - (a^b)&^eachByte>>1 }

func load(pix []byte, at int) uint64 { return binary.LittleEndian.Uint64(pix[at : at+8 : at+8]) }

func store(pix []byte, at int, v uint64, blend bool) {
	pix = pix[at : at+8 : at+8]
	if blend {
		v = mean(v, binary.LittleEndian.Uint64(pix))
	}
	binary.LittleEndian.PutUint64(pix, v)
}
