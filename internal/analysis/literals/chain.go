package literals

import (
	"math"
	"slices"
)

// A chain accepts candidates by their evidence. Strings stand together, so neighbours add theirs up: "No" counts beside "Are you sure?".
type chain struct {
	needed   float32
	accepted []candidate
	waiting  []candidate
	evidence float32 // of those that wait, and of the strings before them
	last     candidate
}

// What it takes away from a candidate's evidence that it is one of so many in any data.
const (
	terminatedDoubt = 4
	looseDoubt      = 14
)

// farthest is how many bytes may part two strings that are neighbours.
const farthest = 256

func (c *chain) add(next candidate) {
	own := next.evidence - terminatedDoubt
	if next.zeros == 0 {
		own = next.evidence - looseDoubt
	}
	gap := next.Offset - c.last.Offset - int64(c.last.Size)
	touches := c.last.Size > 0 && gap <= int64(c.last.zeros)
	if touches && !next.Padded {
		own += terminatedDoubt
	} else {
		// Zeros between two strings are to be expected, and other bytes are not.
		c.evidence -= 2 * float32(math.Log2(float64(1+max(gap-int64(c.last.zeros), 0))))
	}
	if c.evidence <= 0 || gap > farthest && !touches {
		c.evidence, c.waiting = 0, c.waiting[:0]
	}
	if own < -terminatedDoubt || own < 0 && !touches {
		return
	}
	// A pattern that repeats is no more like language for that.
	const remembered = 16
	if slices.ContainsFunc(c.waiting[max(len(c.waiting)-remembered, 0):], func(w candidate) bool { return w.Text == next.Text }) {
		own = min(own, 0)
	}
	c.evidence, c.last, c.waiting = c.evidence+own, next, append(c.waiting, next)
	if c.evidence >= c.needed || touches && len(c.waiting) == 1 && c.evidence >= c.needed/2 {
		c.accepted, c.waiting, c.evidence = append(c.accepted, c.waiting...), c.waiting[:0], c.needed
	}
}

// accept takes a candidate that is known to be a string, and those that wait right before it.
func (c *chain) accept(next candidate) {
	if next.Offset <= c.last.Offset+int64(c.last.Size+c.last.zeros) {
		c.accepted = append(c.accepted, c.waiting...)
	}
	c.accepted, c.waiting = append(c.accepted, next), c.waiting[:0]
	c.evidence, c.last = c.needed, next
}
