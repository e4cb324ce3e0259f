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

// Any data has many candidates, so each must pay this much of its evidence. One that ends in a zero is rarer, and pays less.
const (
	terminatedDoubt = 4
	looseDoubt      = 14
)

// farthest is how many bytes may part two strings that are neighbours.
const farthest = 256

// mostWaiting bounds the undecided candidates. A pattern that repeats keeps the evidence level for as long as it goes on.
const mostWaiting = 1 << 15

// add weighs a candidate together with those that wait before it.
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
	recent := c.waiting[max(len(c.waiting)-remembered, 0):]
	if slices.ContainsFunc(recent, func(w candidate) bool { return w.Text == next.Text }) {
		own = min(own, 0)
	}
	if len(c.waiting) == mostWaiting {
		c.waiting = slices.Delete(c.waiting, 0, mostWaiting/2)
	}
	c.evidence += own
	c.last = next
	c.waiting = append(c.waiting, next)
	followsString := touches && len(c.waiting) == 1
	if c.evidence >= c.needed || followsString && c.evidence >= c.needed/2 {
		c.accepted = append(c.accepted, c.waiting...)
		c.waiting = c.waiting[:0]
		c.evidence = c.needed
	}
}

// accept takes a candidate that is known to be a string, and those that wait right before it.
func (c *chain) accept(next candidate) {
	if next.Offset <= c.last.Offset+int64(c.last.Size+c.last.zeros) {
		c.accepted = append(c.accepted, c.waiting...)
	}
	c.accepted = append(c.accepted, next)
	c.waiting = c.waiting[:0]
	c.evidence = c.needed
	c.last = next
}
