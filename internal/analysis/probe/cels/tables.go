package cels

import (
	"slices"

	"github.com/trowel/trowel/internal/codec/celpix"
)

// A table is headers that a file stores alike, apart from their rows.
type table struct {
	*search
	headers []*header
	records []int // the position from which each header's columns count
	stride  int   // 0 if they do not lie in an array
	weak    bool  // only its PRE0s speak for it
}

const (
	shortestTable = 3
	longestRecord = 32 * 4
)

// locateAll finds the rows of some tables, which can lie in so many bytes at most.
func (s *search) locateAll(tables []*table, bytes int) (groups []*group) {
	s.allowFor(bytes, 2*scanWork)
	// Every second record of a table makes a table too, so the longest goes first.
	slices.SortStableFunc(tables, func(a, b *table) int { return len(b.headers) - len(a.headers) })
	for _, t := range tables {
		if t.headers[0].signal == Table && s.claimed.has(t.records[len(t.records)/2]) {
			continue
		}
		if g := t.locate(t.readings()); g != nil {
			groups = append(groups, g)
		} else if !t.weak {
			t.dismiss()
		}
	}
	return groups
}

// dismiss keeps the headers of a table whose rows were not found from taking the records after them for pixels.
func (t *table) dismiss() {
	for _, h := range t.headers[:len(t.headers)-1] {
		if h.signal == Table && h.paired && h.unpackedSize() > t.stride && t.stride < 8*rowsOf(h.pre0) {
			t.claim(h.at, h.at+8)
		}
	}
}

// ccbArrays finds CCBs at a fixed stride.
func (s *search) ccbArrays(ccbs []*header) (arrays []*table) {
	for i := 0; i+1 < len(ccbs); {
		t := &table{search: s, stride: ccbs[i+1].flagsAt - ccbs[i].flagsAt}
		for first := ccbs[i].flagsAt; i < len(ccbs) && ccbs[i].flagsAt == first+len(t.headers)*t.stride; i++ {
			t.headers, t.records = append(t.headers, ccbs[i]), append(t.records, ccbs[i].flagsAt)
		}
		if t.stride <= longestRecord+4*4 && len(t.headers) >= shortestTable && !t.holdsItsRows() {
			arrays = append(arrays, t)
		} else {
			i--
		}
	}
	return arrays
}

// preambleArrays finds pairs of PRE0 and PRE1 at a fixed stride, or PRE0s with flags close by.
func (s *search) preambleArrays() (arrays []*table) {
	telling := func(at int) bool {
		return s.preambles.has(at) && !s.claimed.has(at) && (isTellingPair(s.word(at), s.word(at+4)) || looksLikeFlags(s.word(at-4)))
	}
	return s.arrays(telling, func(t *table, at int) bool {
		if flags := at + t.headers[0].flagsAt - t.records[0]; t.headers[0].hasFlags() {
			return looksLikeFlags(s.word(flags)) || telling(at)
		}
		return isPair(s.word(at), s.word(at+4)) && s.word(at+4) != 0
	})
}

// weakArrays finds arrays of PRE0s alone, which any small integers make, so only where there are rows to explain.
func (s *search) weakArrays(runs []run) []*table {
	inRun := s.newWordSet()
	for _, r := range runs {
		for at := r.rows[0]; at < r.rows[len(r.rows)-1]; at += 4 {
			inRun.add(at)
		}
	}
	possible := func(at int) bool { return s.preambles.has(at) && !s.claimed.has(at) && !inRun.has(at) }
	likely := func(at int) bool { return possible(at) && rowsOf(s.word(at)) >= 4 }
	arrays := s.arrays(likely, func(_ *table, at int) bool { return possible(at) })
	for _, t := range arrays {
		t.weak = true
	}
	return slices.DeleteFunc(arrays, func(t *table) bool { return len(t.headers) <= shortestTable })
}

// arrays finds words that open accepts at a fixed stride, and follows each array both ways for as long as belongs agrees.
func (s *search) arrays(opens func(at int) bool, belongs func(t *table, at int) bool) (arrays []*table) {
	s.allow(scanWork)
	listed := s.newWordSet()
	count := 0
	s.eachPreamble(func(first int) {
		if count > MaxCels {
			s.exhausted = true
			return
		}
		if listed.has(first) || !opens(first) || !s.spend(300) {
			return
		}
		var best *table
		for stride := 4; stride <= longestRecord; stride += 4 {
			if !opens(first+stride) || !opens(first+2*stride) || best != nil && stride%best.stride == 0 {
				continue
			}
			t := s.arrayOf(first, first+3*stride, stride)
			from, to := t.extent(first, -stride, belongs), t.extent(first, stride, belongs)
			if t = s.arrayOf(from, to+stride, stride); best == nil || len(t.headers) > len(best.headers) {
				best = t
			}
		}
		if best == nil {
			return
		}
		for _, at := range best.records {
			listed.add(at)
		}
		if len(best.headers) >= shortestTable && !best.holdsItsRows() {
			arrays, count = append(arrays, best), count+len(best.headers)
		}
	})
	return arrays
}

// extent returns the last record in one direction. It steps over a few that do not belong, if two in a row follow.
func (t *table) extent(first, step int, belongs func(*table, int) bool) int {
	const holes = 4
	last := first
	for at := first + step; at >= 0 && at < t.size && (at-last)/step <= holes+1 && !t.claimed.has(at) && t.spend(20); at += step {
		if belongs(t, at) && (at == last+step || belongs(t, at+step)) {
			last = at
		}
	}
	return last
}

// arrayOf reads the preambles of a range, and the flags and PIXC that go with them.
func (s *search) arrayOf(from, to, stride int) *table {
	t := &table{search: s, stride: stride}
	for at := from; at < to && len(t.headers) <= MaxCels && s.spend(200+stride); at += stride {
		t.headers, t.records = append(t.headers, s.headerAt(at, Table)), append(t.records, at)
	}
	if len(t.headers) == 0 {
		t.headers, t.records = []*header{s.headerAt(from, Table)}, []int{from}
	}
	s.readColumns(t.headers, t.records, stride)
	return t
}

// readColumns gives headers the flags and the PIXC of their records, if there are such columns.
func (s *search) readColumns(headers []*header, records []int, stride int) {
	flags, hasFlags := s.bestColumn(records, stride, looksLikeFlags)
	pixc, hasPIXC := s.bestColumn(records, stride, func(w uint32) bool { return looksShaded(w) || w == celpix.PlainPIXC })
	for i, h := range headers {
		if at := records[i] + flags; hasFlags && !h.hasFlags() && at >= 0 {
			h.flagsAt, h.flags = at, s.word(at)
		}
		if hasPIXC && h.signal != WholeCCB {
			h.pixc = s.word(records[i] + pixc)
		}
	}
}

// bestColumn returns the column in which most words pass a test, if half of them do.
func (s *search) bestColumn(records []int, stride int, test func(uint32) bool) (best int, found bool) {
	most := (len(records) - 1) / 2
	for column := 4 - stride; column < stride; column += 4 {
		count := 0
		for _, at := range records {
			if test(s.word(at + column)) {
				count++
			}
		}
		if count > most {
			best, most, found = column, count, true
		}
	}
	return best, found
}

// holdsItsRows finds small cels of one size that merely follow each other.
func (t *table) holdsItsRows() bool {
	count := 0
	for _, h := range t.headers {
		if h.paired && h.mayBeUnpacked() && h.unpackedSize()+8 <= t.stride {
			count++
		}
	}
	return count == len(t.headers)
}

// span returns where the table lies, as far as that is known.
func (t *table) span() (from, to int) {
	first, last := t.headers[0], t.headers[len(t.headers)-1]
	if first.hasFlags() {
		return min(first.at, first.flagsAt), max(last.after, last.flagsAt+4)
	}
	return first.at, last.after
}
