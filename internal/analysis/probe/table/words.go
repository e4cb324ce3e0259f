package table

import (
	"cmp"
	"slices"
)

// A word is a number in the header or the trailer, which may be a count or point at something.
type word struct {
	at    int64
	kind  field
	value int64
}

func (w word) present() bool { return w.kind.present() }

// likely reports whether the word stands where a programmer would have put one.
func (w word) likely() bool { return w.kind.width == 4 && w.at%4 == 0 || w.at <= 16 && w.at%2 == 0 }

func (s *search) readWords() {
	const header, alignedHeader, trailer = 64, 320, 48
	s.byValue = make(map[int64][]word)
	add := func(at int64, width int) {
		for _, big := range []bool{false, true} {
			w := word{at: at, kind: field{width: width, big: big}}
			if w.value = s.index.number(at, w.kind); w.value > 1 && w.value <= max(s.index.size, s.data.size) {
				s.words, s.byValue[w.value] = append(s.words, w), append(s.byValue[w.value], w)
			}
		}
	}
	var magic int64
	if printable(s.index.bytes(0, 3)) == 3 && !s.apart() {
		magic = 3
	}
	for _, width := range []int{4, 2} {
		for at := range min(s.index.size, alignedHeader) {
			if (at < header || at%4 == 0) && at >= magic {
				add(at, width)
			}
		}
		for at := max(s.index.size-trailer, header); at < s.index.size; at++ {
			add(at, width)
		}
	}
}

// declared returns a word of that value which lies outside both the table and the members.
func (s *search) declared(value int64, r *reading) (found word) {
	for _, w := range s.byValue[value] {
		if w.kind.big == r.big() && s.isFree(w, r) && (!found.present() || w.likely() && !found.likely()) {
			found = w
		}
	}
	return found
}

func (s *search) isFree(w word, r *reading) bool {
	end := w.at + int64(w.kind.width)
	inTable := end > r.start && w.at < r.end
	inMembers := !s.apart() && end > r.base+r.low && w.at < r.base+r.high
	return !inTable && !inMembers
}

// before returns a word of that value among the few bytes before a position.
func (s *search) before(at, value int64, big bool) word {
	for _, spot := range [...]struct{ back, width int }{{4, 4}, {2, 2}, {8, 4}, {4, 2}, {12, 4}, {16, 4}} {
		w := word{at: at - int64(spot.back), kind: field{width: spot.width, big: big}, value: value}
		if s.index.number(w.at, w.kind) == value {
			return w
		}
	}
	return word{}
}

// chunkLength returns the word at a position, or after a tag there, that gives the length of the rest of the file.
func (s *search) chunkLength(from int64, big bool) word {
	const padding = 16
	for at := from; at <= from+4; at += 4 {
		w := word{at: at, kind: field{width: 4, big: big}}
		w.value = s.index.number(at, w.kind)
		if rest := s.index.size - at - 4; w.value >= 256 && w.value > rest-padding && w.value <= s.index.size-from {
			return w
		}
	}
	return word{}
}

// pointers returns where header and trailer words point, from the start or back from the end.
func (s *search) pointers() (targets []int64) {
	const most = 24
	size := s.index.size
	words := slices.Clone(s.words)
	rank := func(w word) int64 {
		if w.likely() {
			return min(w.at, size-w.at)
		}
		return min(w.at, size-w.at) + 48
	}
	slices.SortStableFunc(words, func(a, b word) int { return cmp.Compare(rank(a), rank(b)) })
	add := func(at int64) {
		if at > 32 && at < size-8 && len(targets) < most && !slices.Contains(targets, at) {
			targets = append(targets, at)
		}
	}
	for _, w := range words {
		if w.kind.width == 4 || size < 1<<16 && w.at < 8 {
			add(w.value)
		}
		if w.kind.width == 4 && w.at >= size-16 && w.value > 16 {
			add(size - w.value - 16)
		}
		if w.kind.width == 4 && w.at < 16 && w.likely() && 2048*w.value > size/2 {
			add(2048 * w.value)
		}
	}
	return targets
}

// isPointedAt reports whether a word points at a position, or less than reach before it.
func (s *search) isPointedAt(at, reach int64) bool {
	return slices.ContainsFunc(s.targets, func(target int64) bool { return at >= target && at < target+reach })
}
