package adpcm

import "github.com/trowel/trowel/internal/codec/beam"

// Expander serves a search for one channel's nibbles, by the standard arithmetic or the console's.
func Expander(samples []int16, console bool) beam.Expander {
	return func(tried []beam.Step, from int32, n int, _ bool) []beam.Step {
		state := State{Sample: int16(from), Index: int8(from >> 16)}
		// The 16 nibbles are levels from -8 to 7, a quarter of a step apart.
		miss := 4 * (int32(samples[n]) - int32(state.Sample))
		level := miss / steps[state.Index]
		if miss < 0 {
			level--
		}
		level = min(max(level, -7), 6)
		for l := level - 1; l <= level+1; l++ {
			nibble := byte(l)
			if l < 0 {
				nibble = byte(8 | ^l)
			}
			next := state.Next(nibble)
			if console {
				next = state.NextOnConsole(nibble)
			}
			tried = append(tried, beam.Step{State: int32(next.Index)<<16 | int32(uint16(next.Sample)), Code: nibble})
		}
		return tried
	}
}
