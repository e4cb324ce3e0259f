package celpix

import (
	"encoding/binary"

	"github.com/trowel/trowel/internal/binio"
)

// A Pixel is a value as stored, or Clear.
type Pixel int32

// Clear marks what a packed row skips or does not reach.
const Clear Pixel = -1

// The packets of a packed row.
const (
	packetEnd = iota
	packetLiteral
	packetClear
	packetRepeat

	longestRun = 64
)

// Rows passes each row of stored pixels to visit, which must not keep it. data is the frame's, with any preamble.
func (l Layout) Rows(data []byte, visit func(y int, row []Pixel)) {
	data = data[l.Preamble:]
	row := make([]Pixel, l.skip+l.Width)
	for y := range l.Height {
		switch {
		case l.Packed:
			data = data[min(l.unpackRow(row, data), len(data)):]
		case l.LRForm:
			readWords(row, data[min(y/2*l.stride+y&1*2, len(data)):], 4)
		default:
			stored := data[min(y*l.stride, len(data)):]
			bits := binio.NewBits(stored)
			l.readPixels(row, &bits, stored)
		}
		visit(y, row[l.skip:])
	}
}

// readWords takes a pixel from every step bytes. Those beyond the data are 0.
func readWords(dst []Pixel, data []byte, step int) {
	for step == 2 && len(dst) >= 4 && len(data) >= 8 {
		four := binary.BigEndian.Uint64(data)
		dst[0], dst[1], dst[2], dst[3] = Pixel(four>>48), Pixel(uint16(four>>32)), Pixel(uint16(four>>16)), Pixel(uint16(four))
		dst, data = dst[4:], data[8:]
	}
	for x := range dst {
		if at := x * step; at+2 <= len(data) {
			dst[x] = Pixel(binary.BigEndian.Uint16(data[at:]))
		} else {
			dst[x] = 0
		}
	}
}

// readPixels reads from bits, a stream over data. Pixels of 16 bits always start on a byte.
func (l *Layout) readPixels(dst []Pixel, bits *binio.Bits, data []byte) {
	if l.Depth == 16 {
		readWords(dst, data[min(bits.Pos()/8, len(data)):], 2)
		bits.Goto(bits.Pos() + 16*len(dst))
		return
	}
	for x := range dst {
		dst[x] = Pixel(bits.Read(l.Depth))
	}
}

// unpackRow decodes the row at the start of data and returns its length.
// Reads are bounded by the data and not by the row, as a last packet may end in the next row.
func (l *Layout) unpackRow(row []Pixel, data []byte) int {
	bits := binio.NewBits(data)
	size := l.readRowSize(&bits)
	end := 8 * min(size, len(data))
	for len(row) > 0 && bits.Pos()+2 < end {
		packet := bits.Read(8)
		if packet>>6 == packetEnd {
			break
		}
		run := row[:min(int(packet&63)+1, len(row))]
		row = row[len(run):]
		switch packet >> 6 {
		case packetLiteral:
			l.readPixels(run, &bits, data)
		case packetClear:
			fill(run, Clear)
		case packetRepeat:
			fill(run, Pixel(bits.Read(l.Depth)))
		}
	}
	fill(row, Clear)
	return size
}

// readRowSize reads the field that opens a packed row, which counts its words less two, and returns the row's bytes.
func (l *Layout) readRowSize(bits *binio.Bits) int {
	return 4 * (int(bits.Read(l.lengthBits())&0x3FF) + 2)
}

func (l *Layout) lengthBits() int {
	if l.Depth < 8 {
		return 8
	}
	return 16
}

func fill(run []Pixel, value Pixel) {
	for ; len(run) >= 4; run = run[4:] {
		run[0], run[1], run[2], run[3] = value, value, value, value
	}
	for x := range run {
		run[x] = value
	}
}
