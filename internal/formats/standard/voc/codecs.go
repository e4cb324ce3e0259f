package voc

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/trowel/trowel/internal/codec/sbadpcm"
	"github.com/trowel/trowel/internal/fault"
)

// A codec has either one sample in each byte or two, or is ADPCM.
type codec struct {
	name   string
	number uint16
	bits   uint8
	expand func(byte) int16 // of a byte; nil for 16 bits
	adpcm  *sbadpcm.Codec
}

var (
	unsigned8 = &codec{"u8", 0, 8, fromUnsigned, nil}
	signed16  = &codec{"s16", 4, 16, nil, nil}
	codecs    = []*codec{
		unsigned8,
		{"adpcm4", 1, 4, fromUnsigned, sbadpcm.Four},
		{"adpcm3", 2, 3, fromUnsigned, sbadpcm.TwoAndAHalf},
		{"adpcm2", 3, 2, fromUnsigned, sbadpcm.Two},
		signed16,
		{"alaw", 6, 8, fromALaw, nil},
		{"mulaw", 7, 8, fromMuLaw, nil},
	}
)

func codecOf(number uint16) (*codec, error) {
	for _, c := range codecs {
		if c.number == number {
			return c, nil
		}
	}
	return nil, fault.Unsupported("codec %#x", number)
}

func fromUnsigned(b byte) int16 { return int16(b^0x80) << 8 }

func fromALaw(b byte) int16 {
	b ^= 0x55
	v := int16(b&15)<<4 + 8
	if segment := b >> 4 & 7; segment > 0 {
		v = (v + 0x100) << (segment - 1)
	}
	if b < 0x80 {
		return -v
	}
	return v
}

func fromMuLaw(b byte) int16 {
	const bias = 0x84
	v := (int16(^b&15)<<3+bias)<<(^b>>4&7) - bias
	if b < 0x80 {
		return -v
	}
	return v
}

// frames returns the run's length at its own rate.
func (r *run) frames() int64 {
	size := int64(len(r.data))
	switch {
	case r.codec == nil:
		return r.silent
	case r.codec.adpcm == nil:
		return size / int64(r.channels*int(r.codec.bits)/8)
	case r.continues || size == 0:
		return size * int64(r.codec.adpcm.PerByte())
	}
	return 1 + (size-1)*int64(r.codec.adpcm.PerByte())
}

// decode returns the run's samples, or nil for silence.
func (r *run) decode(state *sbadpcm.State) []int16 {
	data := r.data
	if len(data) == 0 {
		return nil
	}
	if adpcm := r.codec.adpcm; adpcm != nil {
		plain := make([]byte, 0, r.frames())
		if !r.continues {
			*state = sbadpcm.State{Sample: data[0]}
			plain, data = append(plain, data[0]), data[1:]
		}
		data = adpcm.Decode(plain, data, state)
	}
	samples := make([]int16, r.frames()*int64(r.channels))
	for i := range samples {
		if r.codec == signed16 {
			samples[i] = int16(data[2*i]) | int16(data[2*i+1])<<8
		} else {
			samples[i] = r.codec.expand(data[i])
		}
	}
	return samples
}

// encode is the reverse of a run's decode.
func (c *codec) encode(samples []int16) []byte {
	if c == signed16 {
		data, _ := binary.Append(nil, binary.LittleEndian, samples)
		return data
	}
	var rising [256]byte
	for i := range rising {
		rising[i] = byte(i)
	}
	slices.SortFunc(rising[:], func(a, b byte) int { return cmp.Compare(c.expand(a), c.expand(b)) })
	var midpoints [255]int
	for i := range midpoints {
		midpoints[i] = (int(c.expand(rising[i])) + int(c.expand(rising[i+1]))) >> 1
	}
	data := make([]byte, len(samples))
	for i, sample := range samples {
		nearest, _ := slices.BinarySearch(midpoints[:], int(sample))
		data[i] = rising[nearest]
	}
	if c.adpcm == nil {
		return data
	}
	return c.adpcm.Encode([]byte{data[0]}, data[1:], &sbadpcm.State{Sample: data[0]})
}

// offsetOf returns where a frame starts in what encode gives. If that is inside a byte of ADPCM, it returns the next byte.
func (s settings) offsetOf(frame int64) (offset int64, exact bool) {
	if s.codec.adpcm == nil || frame == 0 {
		return frame * int64(s.channels) * int64(s.codec.bits) / 8, true
	}
	coded, perByte := frame-1, int64(s.codec.adpcm.PerByte()) // the first sample has a byte to itself
	return 1 + (coded+perByte-1)/perByte, coded%perByte == 0
}
