package format

import (
	"cmp"
	"slices"
	"sort"
)

// A Splicer writes the original with some ranges replaced, and tells where everything lands. So a table
// can be written in three steps: splice in a blank one, splice the members, and fill in their offsets.
type Splicer struct {
	original *Source
	splices  []*Splice
	settled  bool
}

// A Splice is new pieces in place of a range of the original.
type Splice struct {
	of         *Splicer
	start, end int64 // in the original
	pieces     []Member
	newStart   int64
	newEnd     int64
}

// NewSplicer returns a Splicer that changes nothing yet.
func NewSplicer(original *Source) *Splicer { return &Splicer{original: original} }

// Replace puts pieces in place of size bytes at an offset. Ranges must not overlap.
// Of several insertions at one offset, the earlier comes first.
func (s *Splicer) Replace(offset, size int64, pieces ...Member) *Splice {
	splice := &Splice{of: s, start: offset, end: offset + size, pieces: pieces}
	s.splices, s.settled = append(s.splices, splice), false
	return splice
}

func (s *Splicer) settle() {
	if s.settled {
		return
	}
	slices.SortStableFunc(s.splices, func(a, b *Splice) int {
		return cmp.Or(cmp.Compare(a.start, b.start), cmp.Compare(a.end, b.end))
	})
	var shift int64
	for _, splice := range s.splices {
		splice.newStart = splice.start + shift
		splice.newEnd = splice.newStart
		for _, piece := range splice.pieces {
			splice.newEnd += piece.Size
		}
		shift = splice.newEnd - splice.end
	}
	s.settled = true
}

// Offset returns where the splice's first piece lands.
func (s *Splice) Offset() int64 {
	s.of.settle()
	return s.newStart
}

// Moved returns where an offset of the original lands.
func (s *Splicer) Moved(offset int64) int64 {
	s.settle()
	before := sort.Search(len(s.splices), func(i int) bool { return s.splices[i].end > offset })
	if before == 0 {
		return offset
	}
	last := s.splices[before-1]
	return last.newEnd + offset - last.end
}

// Size returns the length of the new file.
func (s *Splicer) Size() int64 { return s.Moved(s.original.Size()) }

// Write writes the new file.
func (s *Splicer) Write(w *Writing) error {
	s.settle()
	var done int64
	for _, splice := range s.splices {
		if err := w.Copy(w, s.original, done, splice.start-done); err != nil {
			return err
		}
		for _, piece := range splice.pieces {
			if err := piece.CopyTo(w); err != nil {
				return err
			}
		}
		done = splice.end
	}
	return w.Copy(w, s.original, done, s.original.Size()-done)
}

// Padding returns a piece of so many zeros.
func Padding(size int64) Member { return MemberOf("", make([]byte, size)) }
