package literals

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/charset"
)

// longest bounds one string, in bytes. Longer text is taken line by line.
const longest = 4096

// mostZeros is how many zeros are counted after a string.
const mostZeros = 512

// A candidate is bytes that could be a string.
type candidate struct {
	Literal
	evidence float32
	zeros    int // after it, as far as they were counted
}

// A scanner finds the candidates in some bytes.
type scanner struct {
	characters *charset.Table
	data       []byte
	base       int64 // of data in its file
	// used, if not nil, tells the offsets at which a program reads a string.
	used  func(at int) bool
	found func(candidate)

	text    []rune
	offsets []int // of each character, and of the end
	costs   []float32
}

// scan takes the runs of characters that start in a range, and returns where the last of them ends.
func (s *scanner) scan(at, end int) int {
	for at < end {
		if s.data[at] < '\t' {
			at++
			continue
		}
		start := at
		s.text, s.offsets = s.text[:0], s.offsets[:0]
		for at < len(s.data) && at-start < longest {
			r, size := s.characters.Next(s.data[at:])
			if size == 0 || at > start && s.used != nil && s.used(at) {
				break
			}
			s.text = append(s.text, r)
			s.offsets = append(s.offsets, at)
			at += size
		}
		s.offsets = append(s.offsets, at)
		if at-start >= 2 {
			at = s.takeRun()
		}
		at = max(at, start+1)
	}
	return at
}

func (s *scanner) isZero(at int) bool { return at < len(s.data) && s.data[at] == 0 }

// takeRun takes a string that ends in a zero whole, and other text line by line. It returns where to go on.
func (s *scanner) takeRun() int {
	count := len(s.text)
	end := s.offsets[count]
	if s.isZero(end) {
		s.take(0, count)
		return end
	}
	first := 0
	for i, r := range s.text {
		if r == '\n' || r == '\r' {
			s.take(first, i)
			first = i + 1
		}
	}
	if first > 0 && end-s.offsets[0] >= longest {
		return s.offsets[first] // the last line may go on
	}
	s.take(first, count)
	return end
}

// take judges some characters of the run, without the stray ones at their ends.
func (s *scanner) take(first, end int) {
	start := s.offsets[first]
	terminated := s.isZero(s.offsets[end])
	used := s.used != nil && s.used(start)
	afterZero := start == 0 || s.isZero(start-1) || s.used != nil && s.data[start-1] == hidden
	if size := s.offsets[end] - start; size < 2 || size < 4 && !(terminated && (afterZero || used)) {
		return
	}
	s.costs = slices.Grow(s.costs[:0], len(s.text))[:len(s.text)]
	var earlier, last rune
	for i := first; i < end; i++ {
		s.costs[i] = costOf(earlier, last, s.text[i])
		earlier, last = last, s.text[i]
	}
	if !used {
		first = s.trimStart(first, end, afterZero)
	}
	if !terminated {
		end = s.trimEnd(first, end)
	}
	bytes := s.data[s.offsets[first]:s.offsets[end]]
	var cost float32
	for _, c := range s.costs[first:end] {
		cost += c
	}
	if !used && cost >= float32(8*len(bytes)) || !hasWords(s.text[first:end]) {
		return
	}
	c := candidate{Literal: Bare(s.data, s.offsets[first], len(bytes)), evidence: smoothCost(bytes) - cost}
	c.Offset, c.Text = c.Offset+s.base, string(s.text[first:end])
	for c.zeros < mostZeros && s.isZero(s.offsets[end]+c.zeros) {
		c.zeros++
	}
	s.found(c)
}

// gain returns the bits that a character saves as language, against the eight that each of its bytes takes as data.
func (s *scanner) gain(i int) float32 { return float32(8*(s.offsets[i+1]-s.offsets[i])) - s.costs[i] }

// trimStart returns the character from which the rest is most like language.
func (s *scanner) trimStart(first, end int, afterZero bool) int {
	for s.used == nil && s.text[first] < ' ' && first+1 < end { // in data, it is more likely a number
		first++
		s.costs[first] = costOf(0, 0, s.text[first])
	}
	if afterZero && s.isZero(s.offsets[end]) {
		return first
	}
	best := first
	bestGain := float32(0)
	bestCost := s.costs[first]
	var dropped float32
	for i := first + 1; i < end; i++ {
		dropped += s.gain(i - 1)
		const reluctance = 2
		asFirst := costOf(0, 0, s.text[i])
		if gain := s.costs[i] - asFirst - dropped - reluctance; gain > bestGain {
			best, bestGain, bestCost = i, gain, asFirst
		}
	}
	s.costs[best] = bestCost
	return best
}

// trimEnd returns the end up to which the text is most like language.
func (s *scanner) trimEnd(first, end int) int {
	best, bestGain := end, float32(0)
	var dropped float32
	for i := end - 1; i > first; i-- {
		dropped += s.gain(i)
		if -dropped > bestGain {
			best, bestGain = i, -dropped
		}
	}
	return best
}
