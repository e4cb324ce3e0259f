package table

import (
	"cmp"
	"slices"
)

// A field lies at an offset from its record's origin. One of no width is absent.
type field struct{ at, width int }

func (f field) end() int { return f.at + f.width }

// An extent is a member as its record gives it, before any base is added.
type extent struct {
	start, size int64
	record      int32
}

func (e extent) end() int64 { return e.start + e.size }

var (
	units      = []int64{1, 2048, 512, 16, 256, 4, 1024, 128, 4096, 32, 2}
	alignments = []int64{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096}
)

// column tries a column as sizes alone, as offsets alone, and as offsets with each other column as sizes.
func (s *search) column(r *rows, f field, big bool) {
	second := s.number(r.at(1, f.at), f.width, big)
	if second > s.size || s.work <= 0 {
		return
	}
	largest, varied := s.glance(r, f, big)
	if !varied {
		return
	}
	s.sizesAlone(&reading{rows: *r, big: big, size: f, unit: 1, sizeUnit: 1})
	for _, unit := range units {
		// Larger units are for what bytes cannot reach, and are rare in long records.
		if unit > 1 && unit < 512 && f.width == 2 && s.size < 1<<16 || largest*unit > s.size {
			continue
		}
		if f.width == 2 && s.size/unit > 1<<17 || s.size/unit < 4 {
			continue
		}
		s.offsetsAlone(&reading{rows: *r, big: big, offset: f, unit: unit})
	}
	s.pairs(r, f, big, largest)
}

// glance looks at a column's first values. Neither offsets nor sizes keep repeating, as most other data does.
func (s *search) glance(r *rows, f field, big bool) (largest int64, varied bool) {
	var values [6]int64
	n, repeats, letters := 0, 0, 0
	for ; n < len(values); n++ {
		values[n] = s.number(r.at(n, f.at), f.width, big)
		if values[n] > s.size {
			break
		}
		if slices.Contains(values[:n], values[n]) {
			repeats++
		}
		if f.width == 2 && printable([]byte{byte(values[n] >> 8), byte(values[n])}) == 2 {
			letters++
		}
	}
	return max(values[0], values[1]), n >= 2 && repeats <= 3 && n-repeats >= 2 && letters < min(n, 4)
}

// pairs finds the columns that could be the sizes: those with which the first members leave each other room.
func (s *search) pairs(r *rows, offset field, big bool, largest int64) {
	const reach = 72
	for at := offset.at - min(r.stride, reach); at < offset.at+min(r.stride, reach); at++ {
		for _, width := range []int{4, 2} {
			size := field{at, width}
			if size == offset || !r.holds(offset, size) || width != offset.width && max(at-offset.at, offset.at-at) > 4 {
				continue
			}
			first, second := s.number(r.at(0, at), width, big), s.number(r.at(1, at), width, big)
			if first+second > s.size || first+second == 0 && s.number(r.at(2, at), width, big) == 0 || s.work <= 0 {
				continue
			}
			for _, unit := range units {
				if largest*unit > s.size || offset.width == 2 && s.size/unit > 1<<17 || s.work <= 0 {
					continue
				}
				for _, sizeUnit := range []int64{1, unit}[:min(unit, 2)] {
					candidate := reading{rows: *r, big: big, offset: offset, size: size, unit: unit, sizeUnit: sizeUnit}
					if s.walkPairs(&candidate) {
						s.tile(candidate)
					}
				}
			}
		}
	}
}

const (
	maxEmptyRun = 32
	// longestLead is how far into the file a lone column may start, if its table comes first.
	longestLead = 400
)

// walkPairs reads records into s.extents for as long as they could be members, and reports whether those could fill the file.
func (s *search) walkPairs(r *reading) bool {
	s.extents = s.extents[:0]
	var previous extent
	var total, high int64
	full, touching := 0, 0
	for n, empty := 0, 0; n < maxRecords && empty < maxEmptyRun; n++ {
		e := extent{s.number(r.at(n, r.offset.at), r.offset.width, r.big) * r.unit, s.number(r.at(n, r.size.at), r.size.width, r.big) * r.sizeUnit, int32(n)}
		repeat := e.start == previous.start && e.size == previous.size
		if e.end() > s.size || e.size > 0 && (!repeat && e.start < previous.end() && previous.start < e.end() || total > 2*s.size) {
			break
		}
		empty++
		if e.size > 0 && !repeat {
			if gap := e.start - previous.end(); gap >= 0 && gap < 4096 {
				touching++
			}
			previous, total, high, full, empty = e, total+e.size, max(high, e.end()), full+1, 0
		}
		// Members in no order soon overlap by chance, but many tiny ones do not.
		s.extents = append(s.extents, e)
		if full == 16 && touching < 4 && total < s.size>>14 {
			return false
		}
	}
	return full >= 2 && 2*high > s.size-int64(len(s.extents)*r.stride) && 2*(total+int64(full)*min(4096, high/int64(full)*7/8)) > high
}

// tile weighs how well the members of s.extents follow each other, once any records past the table's end are dropped.
func (s *search) tile(r reading) {
	s.work -= int64(8 * len(s.extents))
	sorted := s.sorted[:0]
	for _, e := range s.extents {
		if e.size > 0 {
			sorted = append(sorted, e)
		}
	}
	slices.SortFunc(sorted, func(a, b extent) int { return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.record, b.record)) })
	s.sorted = sorted
	sorted = slices.CompactFunc(sorted, func(a, b extent) bool { return a.start == b.start && a.size == b.size })
	count := int32(len(s.extents))
	for i, reach := 1, 0; i < len(sorted); i++ {
		if sorted[i].record >= count {
			continue
		}
		if sorted[reach].record < count && sorted[i].start < sorted[reach].end() {
			count = max(sorted[i].record, sorted[reach].record)
		}
		if sorted[i].record < count {
			reach = i
		}
	}
	// What follows a table may pass for members that overlap nothing. But those touch nothing either.
	for range 2 {
		sorted = slices.DeleteFunc(sorted, func(e extent) bool { return e.record >= count })
		if len(sorted) < 2 {
			return
		}
		cut := r
		cut.extents, cut.low, cut.high, cut.distinct = s.extents[:count], sorted[0].start, sorted[len(sorted)-1].end(), len(sorted)
		linked := cut.weighLinks(sorted)
		if cut.links > 0 && 2*cut.links >= len(sorted)-1 || len(sorted) > 8 && 10*cut.filled > 8*s.size {
			s.place(cut)
		}
		stray := slices.IndexFunc(s.extents[linked:count], func(e extent) bool { return e.size > 0 })
		count = linked + int32(stray)
		if stray < 0 || cut.links == 0 {
			return
		}
	}
}

// weighLinks finds the padding, or the constant gap, that lets most members start where another ends.
// It returns how many records there are up to the last such member.
func (r *reading) weighLinks(sorted []extent) (linked int32) {
	var ored int64
	for i, e := range sorted {
		ored |= e.start - sorted[0].start
		if i > 0 && e.start-sorted[i-1].end() > r.hole.size {
			r.hole = extent{start: sorted[i-1].end(), size: e.start - sorted[i-1].end()}
		}
		r.filled += e.size
	}
	r.align = 1
	bare := r.filled
	try := func(align, gap int64) {
		links, bits, filled, records := 0, -log2(align)/2-2*log2(1+gap), bare, int32(0)
		for i, e := range sorted[:len(sorted)-1] {
			if sorted[i+1].start == e.start+roundUp(e.size, align)+gap {
				worth := max(min(log2(e.size/max(align, r.sizeUnit)), 10), float64(r.offset.width+r.size.width)/2-1)
				if e.size%align != 0 { // round offsets beside sizes that are not
					worth += log2(align/r.unit) / 4
				}
				if i > 0 && e.size == sorted[i-1].size || i > 1 && e.size == sorted[i-2].size {
					worth = 0.25 // any row of equal things is like this
				}
				links, bits, filled = links+1, bits+worth, filled+sorted[i+1].start-e.end()
				records = max(records, e.record+1, sorted[i+1].record+1)
			}
		}
		if links > r.links || links == r.links && links > 0 && bits > r.linkBits {
			r.links, r.linkBits, r.filled, r.align, linked = links, bits, filled, align, records
		}
	}
	for _, align := range alignments {
		if ored&(align-1) == 0 {
			try(align, 0)
		}
	}
	if gap := sorted[1].start - sorted[0].end(); gap > 0 && gap <= 64 && len(sorted) > 3 {
		try(1, gap)
	}
	return linked
}

// offsetsAlone tries a rising column. Each member then reaches to the next.
func (s *search) offsetsAlone(r *reading) {
	s.extents = s.extents[:0]
	rises, lastStep, last := 0, int64(0), int64(0)
	for n, flat := 0, 0; n < maxRecords && flat < maxEmptyRun; n++ {
		start := s.number(r.at(n, r.offset.at), r.offset.width, r.big) * r.unit
		// A table that comes first ends before its first member, unless its offsets count from its own end.
		if start > s.size || start < last || n > 0 && s.extents[0].start > r.at(0, 0) && r.at(n, r.offset.at) >= s.extents[0].start {
			break
		}
		flat++
		if n > 0 && start > last {
			if step := start - last; step != lastStep && step >= max(16, r.unit) {
				rises++
			}
			lastStep, flat = start-last, 0
		}
		s.extents, last = append(s.extents, extent{start: start, record: int32(n)}), start
	}
	if n := len(s.extents); n < 2 || 2*rises < n-2 && rises < 16 || rises == 0 || last < s.size>>min(20/n+2, 8) {
		return
	}
	// Unless the table is last, its first offset is its own end, or counts from there.
	first, end := s.extents[0].start, r.at(len(s.extents)-1, 0)
	leads := r.at(0, 0) < longestLead && (first == 0 || first+r.at(0, 0)+int64(3*r.stride) >= end && first <= roundUp(end, 2048)+int64(2*r.stride))
	if !leads && (first > 64+r.unit || last > r.at(0, 0)) {
		return
	}
	r.extents, r.align, r.low, r.linkBits = s.extents, r.unit, s.extents[0].start, min(float64(rises*r.offset.width)/2, 24)
	s.place(*r)
}

// sizesAlone tries a column whose sum, with the table, is the file.
func (s *search) sizesAlone(r *reading) {
	paddings := [...]int64{1, 2, 4, 16, 512, 2048}
	var sums [len(paddings)]int64
	s.extents = s.extents[:0]
	varied, last := 0, int64(0)
	for n, dull := 0, 0; n < maxRecords && dull < 2*maxEmptyRun && sums[0] <= s.size; n++ {
		size := s.number(r.at(n, r.size.at), r.size.width, r.big)
		if size > s.size {
			return
		}
		dull++
		if size >= 16 && size != last {
			varied, dull = varied+1, 0
		}
		s.extents, last = append(s.extents, extent{size: size, record: int32(n)}), size
		for i, align := range paddings {
			total := sums[i] + size
			sums[i] += roundUp(size, align)
			// What the members leave must be the table and the header, give or take a record.
			tableEnd, left := r.at(n, r.size.end()), s.size-total
			first := (r.at(0, 0) < longestLead || align == 2048 && r.at(0, 0) < align+longestLead) && left >= tableEnd && left <= roundUp(tableEnd+int64(r.stride), align)+align-1
			header := r.at(0, r.size.at) - total
			if 2*varied > n && n > 0 && (first || header >= 0 && header <= 64+int64(r.stride)+2*align) && (i == 0 || sums[i] != sums[i-1]) {
				s.layOut(*r, align, varied)
			}
		}
	}
}

// layOut puts the sizes of s.extents end to end.
func (s *search) layOut(r reading, align int64, varied int) {
	s.work -= int64(len(s.extents))
	for i := range s.extents {
		s.extents[i].start = roundUp(r.high, align)
		r.high = s.extents[i].end()
	}
	r.extents, r.align, r.filled = s.extents, align, r.high
	if r.size.width == 4 {
		r.linkBits = min(2*float64(varied), 20)
	} else {
		r.linkBits = min(float64(varied), 6)
	}
	r.linkBits -= log2(align)
	s.place(r)
}
