package cels

import (
	"context"
	"encoding/binary"
	"iter"
	"math/bits"
)

// A search is the work on one window of a file. Its positions count bytes from the window's start.
type search struct {
	ctx    context.Context
	data   []byte // with padding
	size   int
	origin int64

	claimed   wordSet
	preambles wordSet // the words that could be a PRE0

	// work is what the present stage may still spend, in about nanoseconds.
	work      int
	exhausted bool
}

const (
	// padding lets a read of bits run past the last byte.
	padding = 8
	nowhere = -1 << 30

	// What a stage may spend for each byte.
	scanWork    = 100
	paletteWork = 600
	// smallestAllowance is the size that a shorter file counts as.
	smallestAllowance = 64 << 10
)

func newSearch(ctx context.Context, data []byte, origin int64) *search {
	size := len(data) - padding
	s := &search{ctx: ctx, data: data, size: size, origin: origin}
	s.claimed, s.preambles = s.newWordSet(), s.newWordSet()
	return s
}

// allow starts a stage.
func (s *search) allow(perByte int) { s.allowFor(s.size, perByte) }

func (s *search) allowFor(bytes, perByte int) {
	s.work = perByte * max(bytes, smallestAllowance)
	if s.ctx.Err() != nil {
		s.work = 0
	}
}

// spend reports whether the stage can afford some work.
func (s *search) spend(work int) bool {
	s.work -= work
	s.exhausted = s.exhausted || s.work < 0
	return s.work >= 0
}

// word returns 0 outside the window.
func (s *search) word(at int) uint32 {
	if at < 0 || at+4 > s.size {
		return 0
	}
	return binary.BigEndian.Uint32(s.data[at:])
}

func (s *search) half(at int) uint16 {
	if at < 0 || at+2 > s.size {
		return 0
	}
	return binary.BigEndian.Uint16(s.data[at:])
}

func (s *search) rangeOf(from, to int) Range { return Range{s.origin + int64(from), int64(to - from)} }

func (s *search) exclude(ranges []Range) {
	for _, r := range ranges {
		from, to := max(r.Offset-s.origin, 0), min(r.Offset+r.Size-s.origin, int64(s.size))
		if from < to {
			s.claim(int(from), int(to))
		}
	}
}

func (s *search) claim(from, to int) {
	for at := max(from, 0) &^ 3; at < min(to, s.size); at += 4 {
		s.claimed.add(at)
	}
}

func (s *search) release(from, to int) {
	for at := from; at < to; at += 4 {
		s.claimed.remove(at)
	}
}

// free reports whether a range lies in the window, and nothing has claimed any of it.
func (s *search) free(from, to int) bool {
	return from >= 0 && to <= s.size && s.claimed.next(from, to) >= to
}

// edge reports whether the word at a position is claimed or outside the file.
func (s *search) edge(at int) bool { return !s.free(at, at+4) }

// freeNear gives the positions of up to count unclaimed words, the nearest to a range first.
func (s *search) freeNear(from, to, count int) iter.Seq[int] {
	const block, farthest = 256, 4 << 20
	return func(yield func(int) bool) {
		left := count
		visit := func(start, end int) bool {
			if start >= 0 && start < s.size && start%block == 0 && s.claimed[start/block] == 1<<64-1 {
				return true
			}
			for at := max(start, 0); at < min(end, s.size-3) && left > 0; at += 4 {
				if !s.claimed.has(at) {
					left--
					if !yield(at) {
						return false
					}
				}
			}
			return left > 0
		}
		first, last := from&^(block-1), to&^(block-1)
		for step := 0; step < farthest && (first-step >= 0 || last+step < s.size); step += block {
			if !s.spend(10) || !visit(last+step, last+step+block) || first-step != last && !visit(first-step, first-step+block) {
				return
			}
		}
		for at := first + block; at < last && visit(at, at+block); {
			at += block
		}
	}
}

// A wordSet holds a bit for each word of a window, so each of its elements covers 256 bytes.
type wordSet []uint64

func (s *search) newWordSet() wordSet { return make(wordSet, s.size/256+2) }

func (w wordSet) remove(at int) { w[at>>8] &^= 1 << (at >> 2 & 63) }

func (w wordSet) add(at int) { w[at>>8] |= 1 << (at >> 2 & 63) }

func (w wordSet) has(at int) bool { return at >= 0 && at>>8 < len(w) && w[at>>8]&(1<<(at>>2&63)) != 0 }

// next returns the first member from a position on, or limit if there is none before that.
func (w wordSet) next(from, limit int) int {
	for at := from &^ 3; at < limit; at = at&^255 + 256 {
		if rest := w[at>>8] >> (at >> 2 & 63); rest != 0 {
			return min(at+4*bits.TrailingZeros64(rest), limit)
		}
	}
	return limit
}
