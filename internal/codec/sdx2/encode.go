package sdx2

import (
	"cmp"
	"slices"

	"github.com/trowel/trowel/internal/codec/beam"
)

// A ladder is the even or the odd bytes in order of their amounts, each amount once.
type ladder struct {
	codes   []byte
	amounts []int32
}

func (c *Codec) ladder(parity int) (l ladder) {
	for b := parity; b < len(c); b += 2 {
		l.codes = append(l.codes, byte(b))
	}
	slices.SortStableFunc(l.codes, func(a, b byte) int { return cmp.Compare(c[a], c[b]) })
	l.codes = slices.CompactFunc(l.codes, func(a, b byte) bool { return c[a] == c[b] })
	for _, code := range l.codes {
		l.amounts = append(l.amounts, int32(c[code]))
	}
	return l
}

// around appends the steps that land just below and just above want. None overflows, so decoders that wrap agree with those that saturate.
func (l *ladder) around(steps []beam.Step, from, want int32) []beam.Step {
	above, _ := slices.BinarySearch(l.amounts, want-from)
	for i := max(above-1, 0); i <= min(above, len(l.codes)-1); i++ {
		if sum := from + l.amounts[i]; sum == int32(int16(sum)) {
			steps = append(steps, beam.Step{State: sum, Code: l.codes[i]})
		}
	}
	return steps
}

// Expander serves a search for one channel's bytes. Those at the entries, where playing may start, are exact.
func (c *Codec) Expander(samples []int16, entries []bool) beam.Expander {
	exact, deltas := c.ladder(0), c.ladder(1)
	return func(steps []beam.Step, from int32, n int, best bool) []beam.Step {
		if best { // an exact byte forgets the path before it
			steps = exact.around(steps, 0, int32(samples[n]))
		}
		if entries[n] {
			return steps
		}
		return deltas.around(steps, from, int32(samples[n]))
	}
}
