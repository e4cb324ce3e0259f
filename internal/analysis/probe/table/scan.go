package table

import (
	"cmp"
	"math/bits"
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
	records int // it reaches so many records further, or further back
	share   int64
}

// windows returns the likeliest first: the very start, where words point, and the very end.
func (s *search) windows() []window {
	size := s.index.size
	short, every := cut{2, shortStride + 1}, cut{2, maxStride}
	all := []window{{span{0, 340}, every, 1, 3}}
	for _, at := range s.targets {
		if at > 300 {
			all = append(all, window{span{at, at + 24}, cut{2, 400}, 1, 1})
		}
	}
	all = slices.Insert(all, min(len(all), 4), window{span{size - 40, size}, cut{2, 600}, -3, 2})
	all = append(all, window{span{340, headWindow}, cut{2, 2 * shortStride}, 0, 3})
	// A table may follow a long list of names, or another table, or have one after it.
	for at := int64(3 * headWindow / 2); at < min(size/4, 1<<20); at += at / 2 {
		all = append(all, window{span{at, at}, short, 1, 0})
	}
	for back := int64(160); back < min(size/4, 1<<16); back *= 2 {
		all = append(all, window{span{size - back, size - back}, short, 1, 0})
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
		if dull++; value == 0 || value == f.unset() {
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
	pointedAt := func(target int64) bool { return from >= target && from < target+2*step+16 }
	return len(list) >= anywhere || r.origins != nil || from < reach+2*step ||
		s.index.size-r.at(c.hi, 0) < 32 || slices.ContainsFunc(s.targets, pointedAt)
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
	if s.work -= int64(4 * len(sample)); 3*distinct >= 2*len(sample) && int64(len(list)) < 4096+s.work/16 && 2*highest >= int64(len(list)) {
		s.offsets(r, f, list, s.sortedByStart(list))
	}
}

// counted tries narrow numbers near the start, where being in range says nothing, for as many records as a word says.
func (s *search) counted(r *rows, f field) {
	whole := cut{0, min(maxRecords, int(s.index.size)/r.stride)}
	if r.origins != nil {
		whole.hi = len(r.origins)
	}
	if !s.varies(r, f, 0) {
		return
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

func byStart(a, b extent) int {
	return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.record, b.record))
}

func (s *search) sortedByStart(list []extent) []extent {
	s.work -= int64(len(list) * (2 + bits.Len(uint(len(list)))))
	sorted := slices.Clone(list)
	slices.SortFunc(sorted, byStart)
	return sorted
}

// offsets tries a column of offsets in each unit that would let it reach through the file, with sizes and without.
func (s *search) offsets(r *rows, f field, list, sorted []extent) {
	rooms := roomsOf(sorted)
	if len(rooms) == 0 || len(sorted) > 8 && 8*len(rooms) < len(sorted) {
		return
	}
	s.work -= int64(len(sorted))
	sample := spread(rooms, 12)
	for _, unit := range s.unitsFor(sorted, f) {
		c := columns{rows: r, offset: f, unit: unit, sizeUnit: 1, align: 1}
		if s.alone {
			s.offsetsAlone(c, list, rooms)
		} else {
			s.findSizes(c, cutOf(list), sample)
		}
	}
}

// roomsOf gives each offset but the last the distance to the next as its size.
func roomsOf(sorted []extent) []extent {
	rooms := make([]extent, 0, len(sorted))
	for i := 1; i < len(sorted); i++ {
		if e := sorted[i-1]; sorted[i].start > e.start {
			rooms = append(rooms, extent{start: e.start, size: sorted[i].start - e.start, record: e.record})
		}
	}
	return rooms
}

func (s *search) unitsFor(sorted []extent, f field) (units []int64) {
	// The last two numbers may be no part of the table.
	n := len(sorted)
	highest, high := sorted[n-1].start, sorted[n-1-min(n/6, 2)].start
	slack := int64(2 + 48/n)
	if highest*(2*slack) >= s.data.size {
		units = append(units, 1)
	}
	for unit := int64(2); unit <= 1<<16 && high*unit <= s.data.size && n >= 3; unit *= 2 {
		if high*unit*min(slack, 4) > s.data.size && (f.width != 3 || unit != 256) && (n >= 8 || unit == 2048 || unit == 512 || unit == 16) {
			units = append(units, unit)
		}
	}
	return units
}
