package table

import "slices"

// hops tries archives with no table, in which each member follows a header that gives its size.
func (s *search) hops() {
	// Without a name, a header is short, and its size is of 32 bits.
	reach, longest := int64(96), shortStride*(s.width/4)
	for at := range reach {
		if text := s.from(at); printable(text[:min(len(text), 4)]) == 4 {
			reach, longest = maxStride, maxStride
			if s.width == 2 {
				reach, longest = 96, 64
			}
		}
	}
	s.stage(stageWork/2, func() {
		for at := int64(0); at < reach && s.work > 0; at++ {
			for _, big := range []bool{false, true} {
				size := s.number(at, s.width, big)
				for header := max(s.width, int(at)-64); header <= longest && size > 0 && size < s.size; header++ {
					for _, align := range []int64{1, 2, 4, 16} {
						s.hop(reading{rows: rows{stride: header}, hops: true, big: big, size: field{0, s.width}, unit: 1, align: align}, at)
					}
				}
			}
		}
	})
}

// hop goes from one size to the next. How much of a header lies after its size shows at the end of the file.
func (s *search) hop(r reading, at int64) {
	s.extents = s.extents[:0]
	varied, tiny := 0, 0
	var last int64
	for len(s.extents) < maxRecords && s.work > 0 && tiny <= 4+varied/2 {
		size := s.number(at, r.size.width, r.big)
		if at+size > s.size {
			return
		}
		if size >= 16 && size != last {
			varied++
		} else if size < 16 || len(s.extents) < 4 {
			tiny++
		}
		s.extents, last = append(s.extents, extent{start: at, size: size}), size
		for _, padded := range slices.Compact([]int64{size, roundUp(size, r.align)}) {
			if after := s.size - at - padded; after >= int64(r.size.width) && after <= int64(r.stride) && varied >= 2 {
				r.lead = r.stride - int(after)
				s.weighHops(r, varied)
			}
		}
		at += roundUp(size, r.align) + int64(r.stride)
	}
}

func (s *search) weighHops(r reading, varied int) {
	count := len(s.extents)
	r.start = s.extents[0].start - int64(r.lead)
	if r.start < 0 {
		return
	}
	s.work -= int64(4 * count)
	for _, e := range s.extents {
		r.before = append(r.before, e.start)
		r.extents = append(r.extents, extent{start: e.start - int64(r.lead) + int64(r.stride), size: e.size})
	}
	r.after, r.members, r.end, r.low, r.high, r.share = r.before, count, r.start+int64(r.stride), r.start, s.size, 1
	r.name = s.findNames(&r, 0, r.size.width).within(-r.lead, r.stride-r.lead)
	if r.name.count == 0 && (r.size.width == 2 || r.stride > 32 || !mostlyDistinct(r.extents)) {
		return
	}
	// Landing in the last header's length of the file is the less likely the longer the hops are.
	r.linkBits = log2(s.size/int64(count*r.stride)) + float64(min(varied, 12)*r.size.width) - log2(r.align) - log2(r.stride)/2 - 1.5*log2(1+r.start/4)
	s.hopEvidence(&r)
	if r.bits >= s.bar() {
		s.keep(&r)
	}
}

func (s *search) hopEvidence(r *reading) {
	r.bits = 0
	r.earn(r.linkBits, "%d hops over a header and its member end exactly with the file", int64(r.members))
	r.earn(s.weighPadding(r.extents, 0, r.align), "")
	if r.name.count == 0 && r.start > 64 {
		r.earn(-Threshold, "")
	}
	if w, found := s.declared(int64(r.members), r); found {
		r.earn(7, "the word at %d is the count, %d", w.at, int64(r.members))
	}
	if r.name.count > 0 {
		r.earn(r.name.bits, "%d headers have a name", int64(r.name.count))
	}
}
