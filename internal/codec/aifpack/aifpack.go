// Package aifpack packs and unpacks the 3DO's compressed executables, in which three tables predict each byte from the one before.
package aifpack

import (
	"encoding/binary"

	"github.com/trowel/trowel/internal/fault"
)

// Decode unpacks a stream. With an error, it returns what was unpacked until then.
func Decode(data []byte) ([]byte, error) {
	if len(data) < 4 {
		return nil, fault.Damaged("the packed stream has no size")
	}
	size := 4 * int64(binary.BigEndian.Uint32(data))
	in := input{data: data, at: 4}
	tables := in.tables()
	out := make([]byte, 0, min(size, 4*int64(len(data))))
	var last byte
	for int64(len(out)) < size {
		codes := in.next() // two bits for each byte of a word: 0 if it is stored, or the table that predicts it
		for range 4 {
			if code := int(codes & 3); code == 0 {
				last = in.next()
			} else {
				last = tables[(code-1)<<8|int(last)]
			}
			out = append(out, last)
			codes >>= 2
		}
		if in.at > len(data) {
			return out[:len(out)-4], fault.Damaged("the packed stream ends after %d of %d bytes", len(out)-4, size)
		}
	}
	return out, nil
}

// An input gives zeros after its end.
type input struct {
	data []byte
	at   int
}

func (in *input) next() (b byte) {
	if in.at < len(in.data) {
		b = in.data[in.at]
	}
	in.at++
	return b
}

// tables reads the entries eight at a time. A byte before them has a bit for each that is 0, and so left out.
func (in *input) tables() (tables Tables) {
	var zeros byte
	for i := range tables {
		if i%8 == 0 {
			zeros = in.next()
		}
		if zeros>>(i%8)&1 == 0 {
			tables[i] = in.next()
		}
	}
	return tables
}
