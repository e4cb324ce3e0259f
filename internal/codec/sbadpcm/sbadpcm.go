// Package sbadpcm holds the three ADPCM codecs of the Sound Blaster, which work on unsigned 8-bit samples.
package sbadpcm

import "math"

// A Codec is one way to pack codes into a byte.
type Codec struct {
	widths  []int // of the codes in a byte, from the top. A narrower last one has lost its low bit
	large   int   // the least magnitude that raises the level
	highest int   // level
}

// The codecs, by their bits a sample.
var (
	Four        = &Codec{[]int{4, 4}, 5, 3}
	TwoAndAHalf = &Codec{[]int{3, 3, 2}, 3, 4}
	Two         = &Codec{[]int{2, 2, 2, 2}, 1, 5}
)

// PerByte returns how many samples a byte holds.
func (c *Codec) PerByte() int { return len(c.widths) }

// State is what one sample leaves for the next. A sound starts at a plain sample and level 0.
type State struct {
	Sample uint8
	level  int
}

// Decode appends the samples of data to dst.
func (c *Codec) Decode(dst, data []byte, s *State) []byte {
	for _, b := range data {
		for _, width := range c.widths {
			*s = c.next(*s, int(b>>(8-width)), width)
			dst = append(dst, s.Sample)
			b <<= width
		}
	}
	return dst
}

func (c *Codec) next(s State, code, width int) State {
	sign := 1 << (width - 1)
	magnitude := code &^ sign << (c.widths[0] - width)
	step := magnitude<<s.level + 1<<s.level>>1
	if c == TwoAndAHalf && s.level == c.highest {
		step = 10*magnitude + 5
	}
	if code&sign != 0 {
		step = -step
	}
	s.Sample = uint8(min(max(int(s.Sample)+step, 0), 255))
	if magnitude == 0 {
		s.level = max(s.level-1, 0)
	} else if magnitude >= c.large {
		s.level = min(s.level+1, c.highest)
	}
	return s
}

// Encode appends the codes of samples to dst, trying every byte. The last sample is repeated to fill the last byte.
func (c *Codec) Encode(dst, samples []byte, s *State) []byte {
	var decoded [4]byte
	for ; len(samples) > 0; samples = samples[min(c.PerByte(), len(samples)):] {
		best, least := byte(0), math.MaxInt
		for b := 0; b < 256 && least > 0; b++ {
			trial, cost := *s, 0
			for i, got := range c.Decode(decoded[:0], []byte{byte(b)}, &trial) {
				miss := int(got) - int(samples[min(i, len(samples)-1)])
				cost += miss * miss
			}
			if cost < least {
				best, least = byte(b), cost
			}
		}
		dst = append(dst, best)
		c.Decode(decoded[:0], dst[len(dst)-1:], s)
	}
	return dst
}
