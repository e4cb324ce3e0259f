package binio

import "encoding/binary"

// Bits reads a bit stream, most significant bit first. Past the end it gives
// zeros, so that inner loops need no check; ask Overrun afterwards.
type Bits struct {
	data []byte
	pos  int
}

// NewBits starts at the first bit of data.
func NewBits(data []byte) Bits { return Bits{data: data} }

// Read returns the next n bits, at most 32.
func (b *Bits) Read(n int) uint32 {
	v := b.Peek(n)
	b.pos += n
	return v
}

// Peek returns the next n bits, at most 32, without moving.
func (b *Bits) Peek(n int) uint32 {
	at := b.pos >> 3
	var word uint64
	if at+8 <= len(b.data) {
		word = binary.BigEndian.Uint64(b.data[at:])
	} else if at < len(b.data) {
		var tail [8]byte
		copy(tail[:], b.data[at:])
		word = binary.BigEndian.Uint64(tail[:])
	}
	return uint32(word << (b.pos & 7) >> (64 - n))
}

// Pos returns how many bits lie before the next one.
func (b *Bits) Pos() int { return b.pos }

// Goto moves to a bit position.
func (b *Bits) Goto(pos int) { b.pos = pos }

// Overrun reports whether a read has gone past the end.
func (b *Bits) Overrun() bool { return b.pos > 8*len(b.data) }

// A BitWriter builds a bit stream, most significant bit first. The zero value is empty.
type BitWriter struct {
	data []byte
	bits int
}

// Write appends the low n bits of v.
func (w *BitWriter) Write(v uint32, n int) {
	for n > 0 {
		if w.bits&7 == 0 {
			w.data = append(w.data, 0)
		}
		room := 8 - w.bits&7
		step := min(room, n)
		n -= step
		w.data[len(w.data)-1] |= byte(v>>n) & (1<<step - 1) << (room - step)
		w.bits += step
	}
}

// Len returns how many bits were written.
func (w *BitWriter) Len() int { return w.bits }

// Data returns the stream, its last byte filled with zeros.
func (w *BitWriter) Data() []byte { return w.data }
