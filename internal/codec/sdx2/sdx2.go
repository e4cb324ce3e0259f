// Package sdx2 implements the 3DO's and M2's codecs of one byte a sample: SDX2, SQS2 and CBD2.
// An even byte sets the sample, and an odd one adds to the channel's previous sample.
package sdx2

import (
	"math"
	"slices"
)

// A Codec holds the amount that each byte sets or adds.
type Codec [256]int16

// The codecs.
var (
	SDX2 = table(square)
	SQS2 = table(func(n int) int {
		if n&1 != 0 {
			return square(n-1) / 4
		}
		return square(n)
	})
	CBD2 = table(func(n int) int { return n * n * n >> 6 }) // rounds down, as the DSP does
)

func square(n int) int { return 2 * n * max(n, -n) }

func table(amount func(n int) int) *Codec {
	c := new(Codec)
	for b := range c {
		c[b] = int16(amount(int(int8(b))))
	}
	return c
}

// Sum returns the sample that a byte gives after previous, before it is limited to 16 bits.
func (c *Codec) Sum(previous int16, b byte) int32 { return int32(c[b]) + int32(previous)&-int32(b&1) }

// A Decoder holds the state of a run of interleaved channels.
type Decoder struct {
	codec    *Codec
	previous []int16
	channel  int
}

// NewDecoder starts a run.
func (c *Codec) NewDecoder(channels int) *Decoder {
	return &Decoder{codec: c, previous: make([]int16, channels)}
}

// Decode appends a sample for each byte.
func (d *Decoder) Decode(dst []int16, data []byte) []int16 {
	start, channels := len(dst), len(d.previous)
	dst = slices.Grow(dst, len(data))[:start+len(data)]
	for first := range min(channels, len(data)) {
		previous := &d.previous[(d.channel+first)%channels]
		*previous = d.codec.decodeChannel(dst[start+first:], data[first:], channels, *previous)
	}
	d.channel = (d.channel + len(data)) % channels
	return dst
}

// decodeChannel decodes every step-th byte, and returns the last sample. One channel at a time keeps that in a register.
func (c *Codec) decodeChannel(dst []int16, data []byte, step int, sample int16) int16 {
	for i := 0; i < len(data); i += step {
		sum := c.Sum(sample, data[i])
		sample = int16(sum)
		if int32(sample) != sum {
			sample = int16(min(max(sum, math.MinInt16), math.MaxInt16))
		}
		dst[i] = sample
	}
	return sample
}
