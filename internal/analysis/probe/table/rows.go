package table

import (
	"cmp"
	"maps"
	"slices"
)

const (
	maxStride  = 320
	maxRecords = 1 << 18
	// stageWork is the allowance for each place where a table may start.
	stageWork = 4_000_000
	// shortStride bounds the records that are tried without a sign of names.
	shortStride = 32
)

// rows places records around an origin in each, since where a record starts shows only later.
// In records of varying length the origin is the name, which counts as having no length.
type rows struct {
	first  int64
	stride int
	// before and after hold where each name starts and ends, or for hops where each size lies.
	before, after []int64
	prefix        int // bytes that give the name's length; 0 where a zero ends it
}

func (r *rows) at(record, offset int) int64 {
	switch {
	case r.before == nil:
		return r.first + int64(record*r.stride+offset)
	case record >= len(r.before):
		return outside
	case offset < 0:
		return r.before[record] + int64(offset)
	}
	return r.after[record] + int64(offset)
}

// startWith returns where the table starts if that many bytes of a record come before its origin.
func (r *rows) startWith(lead int) int64 {
	if r.before != nil {
		return r.before[0] - int64(lead)
	}
	return r.first - int64(lead)
}

// stage runs one part of the search on its own allowance.
func (s *search) stage(work int64, run func()) {
	s.work = work
	if !s.decided() {
		run()
		s.exhausted = s.exhausted || s.work <= 0
	}
}

// pointers returns where header and trailer words point, as tables at the end are found that way.
func (s *search) pointers() (targets []int64) {
	for _, value := range slices.Backward(slices.Sorted(maps.Keys(s.words))) {
		points := func(w word) bool { return w.width == 4 || s.width == 2 && s.size < 1<<16 && w.at < 8 }
		// A table of 16-bit numbers that is not first is last.
		if value > 32 && value < s.size-4 && (s.width == 4 || value > s.size/2) && slices.ContainsFunc(s.words[value], points) {
			targets = append(targets, value)
		}
	}
	return targets[:min(len(targets), 16)]
}

func (s *search) fixedRecords() {
	const usualHeader, longHeader = 48, 2100
	s.stage(stageWork, func() { s.besideNames(0, longHeader) })
	s.stage(stageWork, func() { s.startsFrom(0, usualHeader) })
	for _, target := range s.pointers() {
		s.stage(stageWork/4, func() {
			s.besideNames(target, maxStride)
			s.startsFrom(target, 8)
		})
	}
	s.stage(stageWork, s.startsFromTheEnd)
	for _, header := range []int64{64, 128, 256, 512, 1024, 2048}[:s.width/4*6] {
		s.stage(stageWork/8, func() { s.startsFrom(header, 8) })
	}
	s.stage(stageWork/4, s.longRecords)
}

// startsFrom tries the tables of short records that start within some bytes of a position.
func (s *search) startsFrom(from int64, within int) {
	for lead := range within + shortStride {
		for stride := max(lead-within, 2); stride <= shortStride; stride++ {
			s.startsAt(from+int64(lead), stride)
		}
	}
}

func (s *search) startsAt(at int64, stride int) {
	if stride >= s.width && s.work > 0 && !s.settled(at) {
		s.column(&rows{first: at, stride: stride}, field{0, s.width}, false)
		s.column(&rows{first: at, stride: stride}, field{0, s.width}, true)
	}
}

// besideNames tries the tables whose records show by their names, which are what makes a record long.
func (s *search) besideNames(from int64, within int) {
	const longestRun = 5
	named := make([]bool, within+longestRun*maxStride)
	for i := range named {
		named[i] = s.isName(from + int64(i))
	}
	type column struct{ first, stride, run int }
	var columns []column
	for first := range within {
		for stride := 4; stride <= maxStride && named[first]; stride++ {
			run := 1
			for run < longestRun && named[first+run*stride] {
				run++
			}
			// A name's later letters pass for names too, and so do a column's later records.
			inside := first > 0 && named[first-1] && named[first+stride-1] || first >= stride+64 && named[first-stride]
			if !inside && (run > 2 || run == 2 && first < 64) {
				columns = append(columns, column{first, stride, run})
			}
		}
	}
	slices.SortStableFunc(columns, func(a, b column) int { return cmp.Or(b.run-a.run, a.stride-b.stride) })
	for _, c := range columns {
		for lead := max(c.first-c.stride+2, 0); lead < c.first+c.stride && s.work > 0; lead++ {
			s.startsAt(from+int64(lead), c.stride)
		}
	}
}

// isName reports whether something like a name, ended by a zero, starts at a position.
func (s *search) isName(at int64) bool {
	end := s.nameEnd(at, nameKind{pad: 1})
	return end > 0 && weighName(s.from(at)[:end-at-1]) > 0
}

// longRecords tries records whose names may be scrambled or in another alphabet, by their 32-bit numbers alone.
func (s *search) longRecords() {
	for stride := shortStride + 1; stride <= maxStride && len(s.found) == 0 && s.width == 4; stride++ {
		for at := range int64(stride + 16) {
			s.startsAt(at, stride)
		}
	}
}

// startsFromTheEnd tries the tables that end with the file, or nearly: by a count, or by how far back a column stays in range.
func (s *search) startsFromTheEnd() {
	const trailer, longest = 8, 136
	counts := slices.DeleteFunc(slices.Sorted(maps.Keys(s.words)), func(n int64) bool {
		return n > maxRecords || !slices.ContainsFunc(s.words[n], func(w word) bool { return w.at < 16 && w.at%2 == 0 || w.at >= s.size-4 })
	})
	for stride := 4; stride <= longest && s.work > 0; stride++ {
		for lead := -trailer; lead < stride; lead++ {
			for _, count := range counts {
				if at := s.size - count*int64(stride) + int64(lead); at > 0 && stride <= shortStride {
					s.startsAt(at, stride)
				}
			}
			for _, big := range []bool{false, true}[:s.width/4*2] {
				at, records := s.size+int64(lead), 0
				for s.number(at-int64(stride), 4, big) <= s.size && s.number(at-int64(stride), 4, big) != s.number(at-3*int64(stride), 4, big) && s.work > 0 {
					at, records = at-int64(stride), records+1
				}
				for skip := 0; skip < min(records-2, 3); skip++ {
					s.column(&rows{first: at + int64(skip*stride), stride: stride}, field{0, 4}, big)
				}
			}
		}
	}
}

// varyingRecords tries records in which a name takes only the room that it needs.
func (s *search) varyingRecords() {
	const mostFixed = 32
	for i, from := range append([]int64{0}, s.pointers()...) {
		s.stage(stageWork/int64(min(1+i, 2)), func() {
			for at := from; at < from+64 && s.work > 0; at++ {
				for _, kind := range []nameKind{{0, 1, false}, {0, 2, false}, {0, 4, false}, {1, 1, false}, {2, 1, false}, {2, 1, true}, {4, 1, false}, {4, 1, true}} {
					for fixed := 2; fixed <= mostFixed && s.nameEnd(at, kind) > 0 && !s.settled(at); fixed++ {
						s.namedRows(at, fixed, kind)
					}
				}
			}
		})
	}
}

// A nameKind is how a name of varying length is stored.
type nameKind struct {
	prefix int   // bytes of length before it, or 0 if a zero ends it
	pad    int64 // it is padded to a multiple of this
	big    bool
}

// nameEnd returns where the name at a position ends, or 0 if there is none.
func (s *search) nameEnd(at int64, kind nameKind) int64 {
	text := s.from(at + int64(kind.prefix))
	length := printable(text[:min(len(text), 256)])
	s.work -= int64(1 + length/4)
	if kind.prefix == 0 {
		if length < 2 || length == len(text) || text[length] != 0 {
			return 0
		}
		return at + roundUp(int64(length)+1, kind.pad)
	}
	stated := s.number(at, kind.prefix, kind.big)
	if stated < 2 || stated > int64(length) && (stated > int64(length)+1 || length == len(text) || text[length] != 0) {
		return 0
	}
	return at + int64(kind.prefix) + stated
}

func (s *search) namedRows(at int64, fixed int, kind nameKind) {
	r := &rows{stride: fixed, prefix: kind.prefix}
	for end := s.nameEnd(at, kind); end > 0 && len(r.before) < maxRecords && s.work > 0; end = s.nameEnd(at, kind) {
		r.before, r.after, at = append(r.before, at), append(r.after, end), end+int64(fixed)
	}
	// Names of one length make fixed records, and a longer record than the true one only loses their first letters.
	lengths := func(n int) int64 { return r.after[n] - r.before[n] }
	varies, cutsNames := false, kind.prefix == 0
	for n := 1; n < min(len(r.before), 32); n++ {
		varies = varies || lengths(n) != lengths(0)
		cutsNames = cutsNames && weighName(s.from(r.before[n] - 1)[:1]) == 0 && printable(s.from(r.before[n] - 1)[:1]) == 1
	}
	for offset := -fixed; offset < fixed && varies && (!cutsNames || len(r.before) < 5); offset++ {
		if f := (field{offset, s.width}); r.holds(f, f) {
			s.column(r, f, false)
			s.column(r, f, true)
		}
	}
}

// holds reports whether two fields, or one given twice, fit in one record.
func (r *rows) holds(a, b field) bool {
	crossesName := func(f field) bool { return r.before != nil && f.at < 0 && f.end() > 0 }
	return (a == b || a.end() <= b.at || b.end() <= a.at) && max(a.end(), b.end())-min(a.at, b.at) <= r.stride && !crossesName(a) && !crossesName(b)
}
