package table

import "slices"

// A baseKind says why offsets might count from a place.
type baseKind int

const (
	fromFile     baseKind = iota
	fromTableEnd          // rounded up, perhaps
	fromTable
	fromWord
	fromLength // a word gives the length of the table, with whatever belongs to it
	fromHeader // so that the first member meets the table
	fromEnd    // so that the last member meets the table or the file's end
	fromGap    // offsets point at a header before each member
	fromChunk  // the table is followed by a header that gives the length of all the members
)

type base struct {
	at   int64
	kind baseKind
	word word
}

// bases returns what offsets might count from, the likeliest first.
func (s *search) bases(r *reading) []base {
	list := s.baseList[:0]
	add := func(at int64, kind baseKind, w word) {
		fits := at >= 0 && at+r.high <= s.data.size && (r.unit == 1 || at%min(max(r.unit, r.align), 512) == 0)
		if fits && !slices.ContainsFunc(list, func(b base) bool { return b.at == at }) {
			list = append(list, base{at, kind, w})
		}
	}
	add(0, fromFile, word{})
	if r.gap > 1 {
		add(r.gap, fromGap, word{})
	}
	if s.apart() {
		return list
	}
	end := r.endWithSizes()
	if length := s.chunkLength(end, r.big()); length.present() && r.low == 0 && r.offset.present() {
		add(length.at+4, fromChunk, word{})
	}
	for _, align := range [...]int64{1, r.align, r.unit, 4, 16, 2048} {
		add(roundUp(end, align), fromTableEnd, word{})
	}
	if r.offset.present() {
		add(r.start, fromTable, word{})
	}
	for _, w := range s.words {
		usable := w.kind.big == r.big() && w.likely() && w.at < min(r.start, 128) && len(list) < 14
		if usable && r.low == 0 && (w.kind.width == 4 || w.at < 8) && (w.value >= end || w.value > w.at && w.value+r.high <= r.start) {
			add(w.value, fromWord, w)
		}
		if at := r.top() + w.value; usable && r.low == 0 && w.kind.width == 4 && at >= end-int64(r.rows.stride) && at < 4*end {
			add(at, fromLength, w)
		}
	}
	for _, b := range list {
		if r.gap > 1 && b.kind != fromGap {
			add(b.at+r.gap, b.kind, b.word)
		}
	}
	if r.low > 0 && end-r.low <= r.start {
		add(end-r.low, fromHeader, word{})
	}
	if r.size.present() {
		for _, limit := range [...]int64{s.data.size, r.start, r.start - 4} {
			add(limit-roundUp(r.high, r.align), fromEnd, word{})
			add(limit-r.high, fromEnd, word{})
		}
	}
	s.baseList = list
	return list
}
