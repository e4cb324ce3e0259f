package cels

import (
	"cmp"
	"slices"

	"github.com/trowel/trowel/internal/codec/celpix"
)

// longestHeader is how far flags, a preamble and rows may lie apart: a palette, and a few words more.
const longestHeader = 28 * 4

// flagsBefore returns the positions of what could be the flags of a preamble, the nearest first.
func (s *search) flagsBefore(at int) (found []int) {
	s.work -= longestHeader
	for before := at - 4; before >= at-longestHeader && !s.edge(before); before -= 4 {
		if looksLikeFlags(s.word(before)) {
			found = append(found, before)
		}
	}
	return found
}

// flagged reports whether flags come before a preamble that say the same of its packing.
func (s *search) flagged(at int, packed bool) bool {
	return slices.ContainsFunc(s.flagsBefore(at), func(flags int) bool { return s.word(flags)&celpix.Packed != 0 == packed })
}

// findFlags gives cels the flags near their preambles. Colours can look like flags, so the commonest distance wins.
func (s *search) findFlags(cels []*cel) {
	candidates, votes := make([][]int, len(cels)), make(map[int]int)
	for i, c := range cels {
		if c.hasFlags() {
			continue
		}
		offsets := s.flagsBefore(c.at)
		for at := c.at + 4; at < c.start; at += 4 {
			offsets = append(offsets, at)
		}
		for _, at := range offsets {
			if flags := s.word(at); looksLikeFlags(flags) && flags&celpix.Packed != 0 == c.packed {
				candidates[i] = append(candidates[i], at-c.at)
				votes[at-c.at]++
			}
		}
	}
	for i, c := range cels {
		if len(candidates[i]) == 0 {
			continue
		}
		distance := slices.MaxFunc(candidates[i], func(a, b int) int { return cmp.Compare(votes[a], votes[b]) })
		natural := distance == -4 || distance == -4-c.paletteSize() || distance == -4-c.fullPaletteSize()
		if natural || 8*votes[distance] >= len(cels) {
			c.flagsAt, c.flags = c.at+distance, s.word(c.at+distance)
			s.claim(c.flagsAt, c.flagsAt+4)
		}
	}
	for _, c := range cels {
		for at := c.at - longestHeader; at < c.start && c.signal != WholeCCB && c.depth() >= 8; at += 4 {
			if w := s.word(at); looksShaded(w) && w&0xFF00 == 0x3F00 && !s.edge(at) {
				c.pixc = w
			}
		}
	}
}
