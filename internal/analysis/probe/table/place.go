package table

import (
	"fmt"
	"slices"
)

// A reading is a guess at a table, filled in as it is tested.
type reading struct {
	rows
	big, hops      bool
	offset, size   field
	unit, sizeUnit int64
	extents        []extent

	// How the members follow each other.
	low, high, filled int64
	align             int64
	hole              extent // the widest gap
	links, distinct   int
	linkBits          float64

	// Where the table lies. Its records reach from lead bytes before their origin.
	lead       int
	start, end int64
	base       int64
	members    int // the records, less one that only marks the end
	name       nameField

	share, bits float64
	notes       *[]string // nil until the reading is reported
}

func (r *reading) resembles(other *reading) bool {
	return r.start < other.end && other.start < r.end
}

// explains reports whether r has offsets and sizes that agree, where the other has only one of the two.
func (r *reading) explains(other *reading) bool {
	return r.links >= 2 && other.links == 0 && max(r.members-other.members, other.members-r.members) <= 1 && r.stride == other.stride
}

func (r *reading) earn(bits float64, note string, values ...int64) {
	r.bits += bits
	if r.notes != nil && note != "" {
		args := make([]any, len(values))
		for i, value := range values {
			args[i] = value
		}
		*r.notes = append(*r.notes, fmt.Sprintf(note, args...))
	}
}

// place settles what the columns leave open: how many records there are, where each starts, and what offsets count from.
func (s *search) place(r reading) {
	if r.linkBits+5*s.sureBits+nameBits(len(r.extents)) < s.bar() {
		return
	}
	first, last := r.span()
	var best reading
	for _, count := range s.counts(&r) {
		cut := r
		cut.extents = r.extents[:count]
		names := s.findNames(&cut, first, last)
		for cut.lead = -first; cut.lead <= cut.stride-last; cut.lead++ {
			cut.start, cut.end = cut.startWith(cut.lead), cut.at(count-1, cut.stride-cut.lead)
			if cut.before != nil && (cut.lead < 0 || cut.lead > cut.stride) || cut.start < 0 || cut.end > s.size {
				continue
			}
			cut.name = names.within(-cut.lead, cut.stride-cut.lead)
			for _, base := range s.bases(&cut) {
				if weighed := s.weigh(cut, base); weighed.bits > best.bits {
					best = weighed
				}
			}
		}
	}
	if best.bits >= s.bar() {
		best.extents = slices.Clone(best.extents)
		s.keep(&best)
	}
}

// span returns the part of a record that the numbers take.
func (r *reading) span() (first, last int) {
	switch {
	case r.offset.width == 0:
		return r.size.at, r.size.end()
	case r.size.width == 0:
		return r.offset.at, r.offset.end()
	}
	return min(r.offset.at, r.size.at), max(r.offset.end(), r.size.end())
}

// counts returns the numbers of records worth trying, since what follows a table may pass for a few more.
func (s *search) counts(r *reading) []int {
	most := len(r.extents)
	if r.offset.width == 0 {
		return []int{most}
	}
	least := max(most-2, 2)
	if r.size.width > 0 {
		for least = most; r.extents[least-1].size == 0; {
			least--
		}
	}
	var counts []int
	for n := least; n <= most; n++ {
		if n == least || n >= most-2 || s.words[int64(n)] != nil {
			counts = append(counts, n)
		}
	}
	return counts
}

func (s *search) bases(r *reading) []int64 {
	bases := make([]int64, 0, 6)
	if r.offset.width > 0 {
		bases = append(bases, 0)
	}
	for _, base := range [...]int64{r.end, roundUp(r.end, r.align), r.start, r.end - r.low, r.start - r.high, r.start - roundUp(r.high, r.align), s.size - r.high} {
		if base > 0 && !slices.Contains(bases, base) && (r.size.width > 0 || base == r.end || base == r.start || base == roundUp(r.end, r.align)) {
			bases = append(bases, base)
		}
	}
	return bases
}

// weigh returns the reading with a base, and with its evidence. That is 0 if it is impossible.
func (s *search) weigh(r reading, base int64) reading {
	s.work -= 6
	r.base, r.members, r.bits = base, len(r.extents), 0
	r.low, r.high = r.low+base, r.high+base
	sure := s.sureBits
	if r.unit > 1 {
		sure = max(sure-log2(r.unit), 8)
		r.earn(-2, "offsets count in units of %d bytes", r.unit)
	}
	if r.size.width == 0 && !s.closeOffsets(&r, sure) {
		return reading{}
	}
	inHole := r.start >= r.hole.start+base && r.end <= r.hole.end()+base
	r.share = float64(r.filled+r.end-r.start) / float64(s.size)
	if r.high > s.size || r.share < 0.5 || r.low < r.end && r.high > r.start && !inHole {
		return reading{}
	}
	if r.links > 0 {
		r.earn(r.linkBits, "%d of %d members end where the next starts, and none overlap", int64(r.links), int64(r.distinct-1))
	} else {
		r.earn(r.linkBits, "")
	}
	r.earn(-log2(r.stride)-20*max(1-r.share, 0), "")
	anchored := s.weighEdges(&r, sure)
	counted := s.weighHeader(&r, sure)
	if r.name.count > 0 {
		r.earn(r.name.bits, "%d records have a name", int64(r.name.count))
	}
	// One column alone is weak evidence, so it needs the support of the file's layout, and of a count or names.
	switch named := r.name.count > 0; {
	case r.unit > 1 && r.offset.width == 2 && r.links < 3 && (r.base > 0 || r.start%2 == 1), r.links > 0 && r.links < 4 && 2*r.distinct < r.members:
		return reading{} // with so many freedoms, names alone would carry any numbers
	case r.links == 0 && !named && r.low < r.start && s.size-r.end > 32 && !s.blank(r.end, s.size):
		return reading{}
	case r.size.width == 0 && (anchored == 0 && !(counted && r.low == r.base) || !named && !counted && r.linkBits < 8):
		return reading{}
	case r.offset.width == 0 && (anchored == 0 || !named && (!counted || !mostlyDistinct(r.extents))):
		return reading{}
	case r.links == 0 && r.low >= r.end && r.start > 80 && !named, r.links == 0 && r.stride > 80 && r.members < 8 && !counted:
		return reading{}
	case r.offset.width == 0:
		padding := s.weighPadding(r.extents, base, r.align)
		r.earn(padding, "")
		if padding < -4 && r.align > 16 {
			return reading{} // rounded up that far, almost any sizes add up
		}
	}
	return r
}

// weighPadding tells alignments apart where no offsets show them: padding is zeros as a rule.
func (s *search) weighPadding(members []extent, base, align int64) (bits float64) {
	for _, e := range members[:min(len(members)-1, 8)] {
		from, to := base+e.end(), base+e.start+roundUp(e.size, align)
		if s.blank(from, to) {
			bits += float64(min(to-from, 4)) / 4
		} else {
			bits -= 2
		}
	}
	return bits
}

// closeOffsets ends the last member of a table that has no sizes.
func (s *search) closeOffsets(r *reading, sure float64) bool {
	last := r.extents[len(r.extents)-1].start + r.base
	r.high = s.size
	if r.low < r.start {
		r.high = r.start
	}
	r.filled = r.high - r.low
	if last == r.high && (r.name.count == 0 || len(s.nameOf(r, r.members-1)) == 0) {
		r.members--
		r.earn(sure, "the last offset marks the end of the members")
	} else if rest := last - r.low; rest > 0 {
		// A last member that dwarfs the others is a sign that the numbers stop short of the file.
		r.earn(-2*max(log2((r.high-last)*int64(r.members)/rest)-3, 0), "")
	}
	return last <= r.high && r.members >= 2
}

// weighEdges looks at how the members meet the table and the file's ends, and returns how many meet exactly.
func (s *search) weighEdges(r *reading, sure float64) (exact int) {
	meets := func(end, start int64, worth float64, note string) bool {
		for i, align := range [...]int64{1, r.align, 4, 16, 512, 2048} {
			if start == roundUp(end, align) && (i < 2 || r.offset.width > 0) {
				r.earn(max(worth-log2(align/min(align, r.unit))-min(log2(align/min(align, r.align)), 2), 1), note)
				exact++
				return true
			}
		}
		return false
	}
	sized := r.size.width > 0
	if r.low < r.end {
		r.earn(4-1.5*log2(1+r.low/r.align/16)-log2(1+(s.size-r.end)), "")
		_, pointed := s.declared(r.start, r)
		switch {
		case r.base > 0: // chosen to make the last member meet the table, so that proves nothing
			r.earn(-log2(r.base), "")
			if r.base%r.align != 0 {
				r.earn(-3, "")
			}
			if r.low == r.base && r.base <= 64+r.align && (pointed || r.end == s.size && r.name.count > 0) {
				r.earn(6, "the members start right after a short header")
				exact++
			}
		case !sized:
			if r.low <= 64 && (pointed || s.size-r.end <= 8) {
				exact++
			}
		case meets(r.high, r.start, sure, "the last member ends where the table starts"):
		case r.start > r.high && r.start-r.high <= 8+r.align:
			r.earn(sure-5, "the last member ends just before the table")
		}
		return exact
	}
	r.earn(-1.5*log2(1+r.start/4), "")
	switch {
	case r.base > 0:
		if r.base != r.start && r.base != roundUp(r.end, r.align) && r.base != r.end {
			r.earn(-s.sureBits, "")
			if r.offset.width == 0 {
				return 0
			}
			if r.low == r.end && r.base < r.end {
				r.earn(sure-log2(r.base)-2, "the first member starts where the table ends")
			}
		} else if r.base%r.align != 0 {
			r.earn(-3, "")
		}
		if r.base == r.start {
			meets(r.end, r.low, sure-3, "the first member starts where the table ends")
		} else if r.low == r.base && r.offset.width > 0 {
			r.earn(3, "the first offset is 0")
		}
	case meets(r.end, r.low, sure, "the first member starts where the table ends"):
	case r.low-r.end <= int64(r.stride)+4:
		r.earn(sure-log2(r.stride)-2, "the first member starts just after the table")
		exact++
	case s.words[int64(r.members)] != nil && (r.low-r.end)%int64(r.members) == 0 && r.low-r.end <= 64*int64(r.members):
		r.earn(log2(r.members)+4, "a second table of %d bytes for each member lies before the first one", (r.low-r.end)/int64(r.members))
		exact++
	case s.blank(r.end, r.low):
		r.earn(6, "only zeros lie between the table and the first member")
	}
	if sized {
		if r.offset.width == 0 {
			exact = 0
		}
		meets(r.high, s.size, s.sureBits, "the last member ends with the file")
	}
	return exact
}

// weighHeader looks for the table's place, length and count among the words around it, and reports whether the count or the length is there.
func (s *search) weighHeader(r *reading, sure float64) (counted bool) {
	count := int64(r.members)
	worth := min(4+log2(count), 9)
	for _, width := range []int{4, 2} {
		if at := r.start - int64(width); !counted && s.number(at, width, r.big) == count {
			r.earn(worth+float64(width), "the word before the table is the count, %d", count)
			counted = true
		}
	}
	if w, found := s.declared(count, r); found && !counted {
		r.earn(worth+float64(w.width-2), "the word at %d is the count, %d", w.at, count)
		counted = true
	}
	for _, length := range [...]int64{r.end - r.start, r.end} {
		if w, found := s.declared(length, r); found && !counted && length != s.size {
			r.earn(worth+float64(w.width), "the word at %d is the table's length, %d", w.at, length)
			counted = true
		}
	}
	for _, before := range [...]int64{0, 2, 4, 8} {
		if w, found := s.declared(r.start-before, r); found && r.start > 8 && (before == 0 || counted) {
			r.earn(min(log2(r.start), sure)-min(float64(before), 2), "the word at %d points at the table", w.at)
			break
		}
	}
	return counted
}

// mostlyDistinct judges by the first sizes. A grid of small numbers can add up to anything, but it repeats them.
func mostlyDistinct(members []extent) bool {
	sizes := make([]int64, min(len(members), 48))
	for i := range sizes {
		sizes[i] = members[i].size
	}
	slices.Sort(sizes)
	return 4*len(slices.Compact(sizes)) >= 3*len(sizes)
}
