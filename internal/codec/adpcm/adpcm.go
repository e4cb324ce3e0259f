// Package adpcm implements IMA ADPCM with no blocks and the high nibble first: the 3DO's ADP4. It also reads Apple's ima4.
// It is our own because the encoder's search needs single steps, also in the console's own arithmetic.
package adpcm

import "math"

var steps = [89]int32{
	7, 8, 9, 10, 11, 12, 13, 14, 16, 17, 19, 21, 23, 25, 28, 31, 34, 37, 41, 45, 50, 55, 60, 66, 73, 80, 88, 97, 107, 118,
	130, 143, 157, 173, 190, 209, 230, 253, 279, 307, 337, 371, 408, 449, 494, 544, 598, 658, 724, 796, 876, 963, 1060,
	1166, 1282, 1411, 1552, 1707, 1878, 2066, 2272, 2499, 2749, 3024, 3327, 3660, 4026, 4428, 4871, 5358, 5894, 6484,
	7132, 7845, 8630, 9493, 10442, 11487, 12635, 13899, 15289, 16818, 18500, 20350, 22385, 24623, 27086, 29794, 32767,
}

var moves = [8]int8{-1, -1, -1, -1, 2, 4, 6, 8}

// State is that of one channel. The zero value starts a sound.
type State struct {
	Sample int16
	Index  int8
}

// Next returns the state after one nibble.
func (s State) Next(nibble byte) State {
	step, n := steps[s.Index], int32(nibble)
	return s.moved(nibble, step>>3+step>>2*(n&1)+step>>1*(n>>1&1)+step*(n>>2&1))
}

// NextOnConsole is Next as the 3DO's DSP computes it, which is a unit or two away and never finds back.
func (s State) NextOnConsole(nibble byte) State {
	return s.moved(nibble, (2*int32(nibble&7)+1)*steps[s.Index]>>3)
}

func (s State) moved(nibble byte, change int32) State {
	if nibble&8 != 0 {
		change = -change
	}
	return State{
		Sample: int16(min(max(int32(s.Sample)+change, math.MinInt16), math.MaxInt16)),
		Index:  min(max(s.Index+moves[nibble&7], 0), int8(len(steps)-1)),
	}
}

// A Decoder holds the state of a run of interleaved channels.
type Decoder struct {
	states  []State
	channel int
}

// NewDecoder starts a run.
func NewDecoder(channels int) *Decoder { return &Decoder{states: make([]State, channels)} }

// Decode appends two samples for each byte.
func (d *Decoder) Decode(dst []int16, data []byte) []int16 {
	for _, b := range data {
		dst = append(dst, d.next(b>>4), d.next(b&15))
	}
	return dst
}

func (d *Decoder) next(nibble byte) int16 {
	state := d.states[d.channel].Next(nibble)
	d.states[d.channel] = state
	d.channel++
	if d.channel == len(d.states) {
		d.channel = 0
	}
	return state.Sample
}
