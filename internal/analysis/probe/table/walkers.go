package table

import (
	"slices"
)

// run returns the numbers around a record in the order of the records. It is valid until the next call.
func (s *search) run(r *rows, f field, seed int, inOrder func(earlier, later int64) bool) []extent {
	list := s.follow(s.column[:0], r, f, seed, -1, func(last, value int64) bool { return inOrder(value, last) })
	slices.Reverse(list)
	s.column = s.follow(list, r, f, seed+1, 1, inOrder)
	return s.column
}

func cutOf(list []extent) cut {
	if len(list) == 0 {
		return cut{}
	}
	return cut{list[0].record, list[len(list)-1].record + 1}
}

// enough reports whether a column is long enough for its place: a short one must be where a table is expected.
func (s *search) enough(r *rows, f field, list []extent) bool {
	least, anywhere, reach := 2, 6, int64(300)
	if f.width < 4 {
		least, anywhere, reach = 3, 10, 64
	}
	if r.stride > 2*shortStride {
		least++
	}
	c := cutOf(list)
	if len(list) < least || len(list) == least && s.cell(r, c.lo-1, f) != 0 || c.count() > len(list)*min(len(list), 64) {
		return false
	}
	from, step := r.at(c.lo, 0), int64(r.stride)
	return len(list) >= anywhere || r.origins != nil || from < reach+2*step ||
		s.index.size-r.at(c.hi, 0) < 32 || s.isPointedAt(from, 2*step+16)
}

// rising tries a column as offsets in the order of the members.
func (s *search) rising(r *rows, f field, seed int) cut {
	list := s.run(r, f, seed, func(earlier, later int64) bool { return earlier <= later })
	if len(list) >= s.lengths.lo && len(list) < s.lengths.hi && s.enough(r, f, list) && !s.cutShort(r, f, list) && !s.isCoarse(r, f, list) {
		s.offsets(r, f, list, list)
	}
	return cutOf(list)
}

// isCoarse reports whether a rising column is only every second or seventh number of a finer one.
// Starts and ends rise together too, so a record of just those is let through.
func (s *search) isCoarse(r *rows, f field, list []extent) bool {
	sample := spread(list[:len(list)-1], 8)
	for finer := f.width; 2*finer <= r.stride && r.origins == nil && r.stride > 2*f.width; finer++ {
		outOfStep := func(e extent) bool {
			last := e.start
			for at := finer; at <= r.stride; at += finer {
				value := s.index.number(r.at(e.record, f.at+at), f)
				if value < last {
					return true
				}
				last = value
			}
			return false
		}
		if r.stride%finer == 0 && !slices.ContainsFunc(sample, outOfStep) {
			return true
		}
	}
	return false
}

// cutShort reports whether narrow numbers are only the low bytes of 32-bit ones, which have been tried.
func (s *search) cutShort(r *rows, f field, list []extent) bool {
	if f.width == 4 || r.stride < 4 || r.origins != nil {
		return false
	}
	top := field{at: f.end(), width: 4 - f.width}
	if f.big {
		top.at = f.at - top.width
	}
	return !slices.ContainsFunc(spread(list, 8), func(e extent) bool { return s.cell(r, e.record, top) != 0 })
}

func anyOrder(_, _ int64) bool { return true }

// unordered tries a column as offsets in any order, and as sizes.
func (s *search) unordered(r *rows, f field, seed int) cut {
	if !s.varies(r, f, seed) {
		return cut{seed, seed + 4}
	}
	list := s.run(r, f, seed, anyOrder)
	whole := cutOf(list)
	if !s.enough(r, f, list) || s.cutShort(r, f, list) {
		return whole
	}
	if s.alone {
		s.sizesFrom(r, f, whole)
	}
	// What follows the table may be in range too, so the count is tried as well.
	for _, count := range s.countsFor(r, f, whole) {
		end, _ := slices.BinarySearchFunc(list, whole.lo+count, func(e extent, record int) int { return e.record - record })
		s.anyOffsets(r, f, list[:end])
	}
	return whole
}

func (s *search) anyOffsets(r *rows, f field, list []extent) {
	if len(list) < 3 || slices.IsSortedFunc(list, byStart) {
		return
	}
	// Sorting is costly, and numbers that repeat or stay small are not worth it.
	sample := spread(list, 24)
	distinct, highest := 0, int64(0)
	for i, e := range sample {
		if !slices.ContainsFunc(sample[:i], func(other extent) bool { return other.start == e.start }) {
			distinct, highest = distinct+1, max(highest, e.start)
		}
	}
	s.work -= int64(4 * len(sample))
	if 3*distinct >= 2*len(sample) && int64(len(list)) < 4096+s.work/16 && 2*highest >= int64(len(list)) {
		s.offsets(r, f, list, s.sortedByStart(list))
	}
}

// counted tries narrow numbers near the start, where being in range says nothing, for as many records as a word says.
func (s *search) counted(tried rows, f field) {
	if !s.varies(&tried, f, 0) {
		return
	}
	r := new(tried) // only now, as most columns have failed
	whole := cut{0, min(maxRecords, int(s.index.size)/r.stride)}
	if r.origins != nil {
		whole.hi = len(r.origins)
	}
	if s.alone {
		s.sizesAlone(r, f, whole)
	}
	for _, count := range s.countsFor(r, f, whole) {
		if count == whole.hi && r.origins == nil || count > 4096 {
			continue
		}
		list := s.column[:0]
		for n := range count {
			value := s.cell(r, n, f)
			if value > s.data.size {
				list = nil
				break
			}
			if value > 0 {
				list = append(list, extent{start: value, record: n})
			}
		}
		s.anyOffsets(r, f, list)
	}
}

// countsFor returns a run's own length, and the lesser ones that the first words of the file give.
func (s *search) countsFor(r *rows, f field, whole cut) []int {
	counts := []int{whole.count()}
	for _, w := range s.words {
		count := int(w.value)
		fits := count >= 4 && count < whole.count()-2 && w.at < 32
		if fits && w.kind.big == f.big && w.likely() && len(counts) < 4 && !slices.Contains(counts, count) {
			counts = append(counts, count)
		}
	}
	return counts
}

// varies looks at a column's next numbers. Neither offsets nor sizes keep repeating, as most other data does.
func (s *search) varies(r *rows, f field, seed int) bool {
	var values [10]int64
	n, repeats, letters := 0, 0, 0
	for record := seed; n < len(values) && record < seed+24; record++ {
		value := s.cell(r, record, f)
		if value == 0 || value == f.unset() {
			continue
		}
		if value > s.data.size {
			break
		}
		if slices.Contains(values[:n], value) {
			repeats++
		}
		if printable([]byte{byte(value >> 8), byte(value)}) == 2 && f.width == 2 {
			letters++
		}
		values[n], n = value, n+1
	}
	return n >= 2 && 2*repeats < n && 4*letters <= 3*n
}
