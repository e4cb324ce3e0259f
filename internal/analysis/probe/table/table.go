// Package table infers the directory of an archive that nobody has described. It knows no magic number.
//
// It tries columns of numbers near the start of the file, near its end and wherever a header word points,
// as offsets and sizes. Each reading earns bits for every coincidence that it explains, such as a member
// that ends where the next starts, and pays bits for every freedom that it takes.
package table

import (
	"cmp"
	"io"
	"slices"
	"time"
)

// A Table is one reading of a file as an archive.
type Table struct {
	Shape   string
	Members []Member
	// Bits weighs the evidence. A table is reported from Threshold on, and is hardly ever false from twice that.
	Bits     float64
	Evidence []string
	// Layout describes a record as a C struct.
	Layout string
}

// A Member lies inside the file. Name is as stored, or empty.
type Member struct {
	Name         string
	Offset, Size int64
	ModTime      time.Time
}

// Threshold is the least evidence that is reported.
const Threshold = 26

// Infer returns the readings that pass the threshold, best first.
// complete is false if the search ran out of its fixed allowance of work somewhere.
func Infer(data io.ReaderAt, size int64) (tables []Table, complete bool) {
	if size < 16 {
		return nil, true
	}
	s := newSearch(&file{data: data, size: size})
	// Most data passes for 16-bit numbers, so those are costly to try, and come last.
	for _, s.width = range []int{4, 2} {
		s.fixedRecords()
		s.varyingRecords()
		s.hops()
		if len(s.found) > 0 && s.found[0].bits > 2*Threshold {
			break
		}
	}
	slices.SortStableFunc(s.found, func(a, b *reading) int { return cmp.Compare(b.bits, a.bits) })
	for _, r := range s.found {
		if r.bits >= s.found[0].bits*0.8 {
			tables = append(tables, s.describe(r))
		}
	}
	return tables, !s.exhausted
}

type search struct {
	*file
	// sureBits is what it is worth when two positions in the file turn out equal.
	sureBits float64
	words    map[int64][]word // of the header and the trailer, by value
	width    int              // of the column that the search starts from
	numeric  bool             // the whole file is like a table, so coincidences come cheap
	found    []*reading

	exhausted bool
	extents   []extent // scratch
	sorted    []extent
}

func newSearch(f *file) *search {
	s := &search{file: f, sureBits: min(log2(f.size), 20)}
	s.readWords()
	s.numeric = s.fullOfSmallNumbers()
	return s
}

// keep holds the best few readings, and of those with the same members only the best.
func (s *search) keep(r *reading) {
	const kept = 3
	if s.numeric && r.name.count == 0 && r.bits < 2.5*Threshold {
		return
	}
	for i, other := range s.found {
		if other.resembles(r) {
			if r.explains(other) || r.bits > other.bits && !other.explains(r) {
				s.found[i] = r
			}
			return
		}
	}
	s.found = append(s.found, r)
	slices.SortStableFunc(s.found, func(a, b *reading) int { return cmp.Compare(b.bits, a.bits) })
	s.found = s.found[:min(len(s.found), kept)]
}

// bar returns the evidence that a further reading needs to be of interest.
func (s *search) bar() float64 {
	bar := float64(Threshold)
	for _, r := range s.found {
		bar = max(bar, 0.7*r.bits)
	}
	return bar
}

// decided reports whether a table leaves no doubt.
func (s *search) decided() bool {
	return len(s.found) > 0 && s.found[0].bits > 5*Threshold && s.found[0].share > 0.98 && s.found[0].size.width > 0
}

// settled reports whether a position lies past the start of a table that leaves no doubt.
func (s *search) settled(at int64) bool {
	return slices.ContainsFunc(s.found, func(r *reading) bool {
		return r.bits > 8*Threshold && r.share > 0.98 && r.size.width > 0 && at > r.start+4*int64(r.stride) && at < r.end
	})
}
