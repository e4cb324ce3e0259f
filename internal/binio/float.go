package binio

import (
	"encoding/binary"
	"math"
	"strconv"
)

// F32 reads a 32-bit float. The field tree has it as text, since JSON has no number for some of them.
func (r *Reader) F32(name string) float32 {
	data := r.take(name, 4)
	if len(data) < 4 {
		return 0
	}
	bits := binary.BigEndian.Uint32(data)
	if r.order == LittleEndian {
		bits = binary.LittleEndian.Uint32(data)
	}
	value := math.Float32frombits(bits)
	if r.parent != nil {
		r.record(strconv.FormatFloat(float64(value), 'g', -1, 32))
	}
	return value
}
