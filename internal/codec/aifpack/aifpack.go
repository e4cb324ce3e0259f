// Package aifpack unpacks the 3DO's compressed executables, in which three tables predict each byte from the one before.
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
	size, at := 4*int64(binary.BigEndian.Uint32(data)), 4
	next := func() (b byte) {
		if at < len(data) {
			b = data[at]
		}
		at++
		return b
	}
	var tables [3 * 256]byte
	var zeros byte
	for i := range tables {
		if i%8 == 0 {
			zeros = next()
		}
		if zeros>>(i%8)&1 == 0 {
			tables[i] = next()
		}
	}
	out := make([]byte, 0, min(size, 4*int64(len(data))))
	var last byte
	for int64(len(out)) < size {
		codes := next()
		for range 4 {
			if code := int(codes & 3); code == 0 {
				last = next()
			} else {
				last = tables[(code-1)<<8|int(last)]
			}
			out, codes = append(out, last), codes>>2
		}
		if at > len(data) {
			return out[:len(out)-4], fault.Damaged("the packed stream ends after %d of %d bytes", len(out)-4, size)
		}
	}
	return out, nil
}
