package table

import "slices"

// A nameKind is how a name of varying length is stored.
type nameKind struct {
	// lengthBack is how far before the name the low byte of its length stands, or 0 if a zero ends it.
	lengthBack int
	pad        int64 // it is padded to a multiple of this
}

// nameEnd returns where the name at a position ends, or 0 if there is none.
func (s *search) nameEnd(at int64, kind nameKind) int64 {
	text := s.index.bytes(at, 260)
	if kind.lengthBack == 0 {
		length := printable(text)
		s.work -= int64(length / 4)
		if length == 0 || length == len(text) || text[length] != 0 {
			return 0
		}
		return at + roundUp(int64(length)+1, kind.pad)
	}
	stated := s.index.number(at-int64(kind.lengthBack), field{width: 1})
	if stated == 0 || stated > int64(len(text)) {
		return 0
	}
	// The length may count a closing zero, or padding.
	length := printable(text[:stated])
	s.work -= int64(length / 4)
	if length == 0 || stated-int64(length) > 4 || slices.ContainsFunc(text[length:stated], func(b byte) bool { return b != 0 }) {
		return 0
	}
	return at + roundUp(stated, kind.pad)
}

// eachName calls try with every way in which a name could start in a range.
func (s *search) eachName(from, to int64, try func(at int64, kind nameKind)) {
	for at := from; at < min(to, s.index.size) && !s.stopped(); at++ {
		text := s.index.bytes(at, 24)
		if text = text[:printable(text)]; weighName(text) < 0 {
			continue
		}
		// The numbers before a name may be printable, but hardly four bytes of them.
		if printable(s.index.bytes(at-4, 4)) == 4 && printable(s.index.bytes(at-8, 4)) == 4 && at > from+16 {
			continue
		}
		for back := range 17 {
			for _, pad := range [...]int64{1, 2, 4, 8} {
				if kind := (nameKind{back, pad}); s.nameEnd(at, kind) == 0 {
					break
				} else if back <= 4 || pad == 1 {
					try(at, kind)
				}
			}
		}
	}
}

// namedWindows returns a window for each row of evenly spaced names near the start or where a word points, as those show a record's length.
func (s *search) namedWindows() (found []window) {
	const run, most = 5, 4
	startsName := func(at int64) bool {
		text := s.index.bytes(at-1, 5)
		return len(text) == 5 && isNameByte(text[1]) && isNameByte(text[2]) && printable(text[1:]) >= 3 && !isNameByte(text[0])
	}
	for _, from := range s.starts(8) {
		reach := int64(80)
		if from == 0 {
			reach = 2400
		}
		for at := from; at < min(from+reach, s.index.size) && len(found) < most; at++ {
			if !startsName(at) {
				continue
			}
			for stride := 8; stride < 320 && at+int64((run-1)*stride) < s.index.size; stride++ {
				names := 1
				for names < run && startsName(at+int64(names*stride)) {
					names++
				}
				if names == run {
					found = append(found, window{span: span{at, at}, strides: cut{stride, stride + 1}, records: 2, share: 1})
					at = from + reach
					break
				}
			}
		}
	}
	return found
}

// varyingRecords tries records in which a name takes only the room that it needs. The longest rows of names go first.
func (s *search) varyingRecords() {
	const mostTried = 20
	if !s.alone {
		s.varying = s.rowsOfNames(0, 400)
		for _, at := range s.targets {
			if !slices.ContainsFunc(s.varying, func(r *rows) bool { return r.passes(at) }) {
				s.varying = append(s.varying, s.rowsOfNames(at, at+80)...)
			}
		}
		slices.SortStableFunc(s.varying, longestFirst)
	}
	for i, r := range s.varying[:min(len(s.varying), mostTried)] {
		s.stage(min(float64(len(r.origins))/32, 0.5), func() { s.columnsOf(r, i < 5) })
	}
}

func longestFirst(a, b *rows) int { return len(b.origins) - len(a.origins) }

// passes reports whether a position lies among the later records of a long row of names.
func (r *rows) passes(at int64) bool {
	return len(r.origins) >= 8 && at > r.origins[2].from && at < r.origins[len(r.origins)-1].to
}

// rowsOfNames returns the longest few that start in a range.
func (s *search) rowsOfNames(from, to int64) []*rows {
	const mostFixed, most = 64, 12
	var found []*rows
	s.stage(float64(to-from)/100, func() {
		s.eachName(from, to, func(at int64, kind nameKind) {
			if slices.ContainsFunc(found, func(r *rows) bool { return r.passes(at) }) {
				return
			}
			previous := 0
			for fixed := max(kind.lengthBack, 2); fixed <= mostFixed; fixed++ {
				names := s.namesFrom(at, fixed, kind)
				// A longer record than the true one only loses the first letters of its names.
				count := len(names)
				cutsNames := kind.lengthBack == 0 && previous+min(previous/4, 3) >= count
				previous = max(previous, count)
				if count == 0 || cutsNames {
					continue
				}
				r := &rows{stride: fixed, names: new(kind), origins: slices.Clone(names)}
				if s.areNames(r) && !slices.ContainsFunc(found, r.isLike) {
					found = append(found, r)
					s.allow(count / 4)
				}
			}
		})
	})
	if len(found) == 0 {
		return nil
	}
	slices.SortStableFunc(found, longestFirst)
	longest := len(found[0].origins)
	return slices.DeleteFunc(found[:min(len(found), most)], func(r *rows) bool { return 2*len(r.origins) <= longest })
}

// isLike reports whether two rows of names differ at most in how the first is cut, and that by more than the byte or two that is in doubt.
func (r *rows) isLike(other *rows) bool {
	shift := r.origins[0].from - other.origins[0].from
	return r.stride == other.stride && slices.Equal(r.origins[1:], other.origins[1:]) && (shift == 0 || shift > 4)
}

// namesFrom returns the names that follow each other with so many fixed bytes between, if there are three or more.
// The result is valid until the next call.
func (s *search) namesFrom(at int64, fixed int, kind nameKind) []span {
	s.origins = s.origins[:0]
	for end := s.nameEnd(at, kind); end > 0 && len(s.origins) < maxRecords; end = s.nameEnd(at, kind) {
		s.origins, at = append(s.origins, span{at, end}), end+int64(fixed)
	}
	if len(s.origins) < 3 {
		return nil
	}
	return s.origins
}

// areNames reports whether the origins look like names, and are not evenly spaced, as those of fixed records are.
func (s *search) areNames(r *rows) bool {
	var bits float64
	sample := min(len(r.origins), 16)
	for n := range sample {
		bits += weighName(s.varyingName(r, n))
	}
	for n := 2; n < len(r.origins); n++ {
		if r.origins[n].to-r.origins[n-1].to != r.origins[1].to-r.origins[0].to {
			return bits >= float64(sample)
		}
	}
	return false
}

// columnsOf tries each number of records whose places are known. In likely records, no wide column goes without an allowance.
func (s *search) columnsOf(r *rows, likely bool) {
	for _, width := range []int{4, 2} {
		for at := -r.stride; at < r.stride && !s.decided; at++ {
			for _, big := range []bool{false, true} {
				f := field{at: at, width: width, big: big}
				if likely && (width == 4 || at == -r.stride) {
					s.work = max(s.work, int64(400*min(len(r.origins), 100)+20*len(r.origins)))
				}
				if s.work <= 0 || !r.holds(f, f) || width == 2 && r.stride > 16 || s.cell(r, 1, f) > s.data.size {
					continue
				}
				if run := s.rising(r, f, 1); width == 4 {
					s.unordered(r, f, 1)
				} else if 2*run.count() <= len(r.origins) {
					s.counted(*r, f)
				}
			}
		}
	}
}

// looseRecords tries the numbers after every name of a region, for tables with folders or other lists between their records.
func (s *search) looseRecords(from int64) {
	const reach = 32
	for _, back := range []int{0, 1, 2, 4} {
		r := &rows{stride: reach, names: &nameKind{back, 1}, loose: true, origins: s.looseNames(from, nameKind{back, 1})}
		for at := 0; at <= reach-4 && len(r.origins) >= 6 && !s.stopped(); at++ {
			for _, big := range []bool{false, true} {
				f := field{at: at, width: 4, big: big}
				var list []extent
				for n := range r.origins {
					if value := s.cell(r, n, f); value > 0 && value <= s.data.size {
						list = append(list, extent{start: value, record: n})
					}
				}
				if len(list) >= 5 && 6*len(list) >= len(r.origins) {
					s.offsets(r, f, list, s.sortedByStart(list))
				}
			}
		}
	}
}

// looseNames returns the names from a position on, until there is none for a while.
func (s *search) looseNames(from int64, kind nameKind) (names []span) {
	const farthest = 400
	for at, last := from, from; at < min(last+farthest, s.index.size) && len(names) < maxRecords && s.work > 0; at++ {
		end := s.nameEnd(at, kind)
		if end == 0 || !isNameByte(s.index.bytes(at, 1)[0]) {
			continue
		}
		text := s.index.bytes(at, int(end-at))
		if worth := weighName(text[:printable(text)]); worth >= 1 {
			names = append(names, span{at, end})
			if worth >= 4 {
				last = end
			}
			at = end - 1
		}
	}
	return names
}
