package table

import (
	"slices"
	"sort"
)

const (
	maxStride  = 1100
	maxRecords = 1 << 19
	// shortStride bounds the records that are tried anywhere in a window, and those of narrow numbers.
	shortStride = 48
	headWindow  = 4096
)

// A window is a place in which a record of the table may lie. A column that is met there is followed both ways.
type window struct {
	span
	strides cut
	records int   // it reaches so many records further, or further back
	share   int64 // of work, against that of other windows
}

// windows returns the likeliest first: the very start, where words point, and the very end.
func (s *search) windows() []window {
	size := s.index.size
	short, every := cut{2, shortStride + 1}, cut{2, maxStride}
	all := []window{{span: span{0, 340}, strides: every, records: 1, share: 3}}
	for _, at := range s.targets {
		if at > 300 {
			all = append(all, window{span: span{at, at + 24}, strides: cut{2, 400}, records: 1, share: 1})
		}
	}
	end := window{span: span{size - 40, size}, strides: cut{2, 600}, records: -3, share: 2}
	all = slices.Insert(all, min(len(all), 4), end)
	all = append(all, window{span: span{340, headWindow}, strides: cut{2, 2 * shortStride}, share: 3})
	// A table may follow a long list of names, or another table, or have one after it.
	for at := int64(3 * headWindow / 2); at < min(size/4, 1<<20); at += at / 2 {
		all = append(all, window{span: span{at, at}, strides: short, records: 1})
	}
	for back := int64(160); back < min(size/4, 1<<16); back *= 2 {
		all = append(all, window{span: span{size - back, size - back}, strides: short, records: 1})
	}
	return all
}

// reach returns the window for records of some length.
func (w window) reach(stride int) span {
	return span{w.from + int64(min(w.records, 0)*stride), w.to + int64(max(w.records, 0)*stride)}
}

// A walker follows a column from a record, tries it, and returns the records that it has dealt with.
type walker func(r *rows, f field, seed int) cut

// scan hands every column that has a number in a window to a walker, once.
func (s *search) scan(w window, width int, walk walker) {
	type seed struct {
		at  int64
		big bool
	}
	longest := min(w.strides.hi-1, int(s.index.size/3))
	if width < 4 {
		longest = min(longest, shortStride)
	}
	whole := w.reach(longest)
	whole = span{max(whole.from, 0), min(whole.to, s.index.size)}
	var seeds []seed
	for at := whole.from; at < whole.to; at++ {
		for _, big := range []bool{false, true} {
			if value := s.index.number(at, field{width: width, big: big}); value > 0 && value <= s.data.size {
				seeds = append(seeds, seed{at, big})
			}
		}
	}
	slot := func(at int64, big bool) int64 {
		if big {
			return 2*(at-whole.from) + 1
		}
		return 2 * (at - whole.from)
	}
	seenWith := make([]int16, 2*max(whole.to-whole.from, 0))
	for stride := max(width, w.strides.lo); stride <= longest && !s.stopped(); stride++ {
		step := int64(stride)
		reach := w.reach(stride)
		first := sort.Search(len(seeds), func(i int) bool { return seeds[i].at >= reach.from })
		for _, at := range seeds[first:] {
			if at.at >= reach.to || s.work <= 0 {
				break
			}
			f := field{width: width, big: at.big}
			if seenWith[slot(at.at, at.big)] == int16(stride) || !s.goesOn(at.at, step, f) {
				continue
			}
			done := walk(&rows{first: at.at, stride: stride}, f, 0)
			for n, next := 0, at.at; n < done.hi && next < whole.to; n, next = n+1, next+step {
				seenWith[slot(next, at.big)] = int16(stride)
			}
		}
	}
}

// goesOn is a quick test that the numbers after one could be of a column, and are not all alike.
func (s *search) goesOn(at, step int64, f field) bool {
	second := s.index.number(at+step, f)
	if second > s.data.size && second != f.unset() {
		return false
	}
	first, third := s.index.number(at, f), s.index.number(at+2*step, f)
	if third > s.data.size && third != f.unset() {
		return second > 0 && s.index.number(at-step, f) == 0
	}
	return second != first && second != 0 || third != first && third != 0
}

// mostEmpty is how many slots in a row may be empty or alike.
func mostEmpty(r *rows) int {
	if r.stride <= 8 && r.stride%2 == 0 {
		return 1024
	}
	return 40
}

// follow appends a column's numbers that are not empty, from a record on in one direction, for as long as they pass a test.
func (s *search) follow(list []extent, r *rows, f field, from, direction int, passes func(last, value int64) bool) []extent {
	var last, beforeLast int64
	if len(list) > 0 {
		last = list[len(list)-1].start
	}
	kept := len(list)
	for n, dull := from, 0; dull < mostEmpty(r) && len(list) < maxRecords && s.work > 0; n += direction {
		value := s.cell(r, n, f)
		dull++
		if value == 0 || value == f.unset() {
			continue
		}
		if value > s.data.size || last > 0 && !passes(last, value) {
			break
		}
		list = append(list, extent{start: value, record: n})
		if value != last && value != beforeLast {
			dull, kept = 0, len(list)
		}
		last, beforeLast = value, last
	}
	return list[:min(len(list), kept+2)]
}
