package table

// A span is a range of a file.
type span struct{ from, to int64 }

// rows places records around an origin in each, since where a record starts shows only later.
// A name of varying length is its record's origin, and counts as having no length.
type rows struct {
	first  int64
	stride int
	// origins holds each record's, where they are not evenly spaced.
	origins []span
	names   *nameKind // nil unless the origins are names
	loose   bool      // other things lie between the records
}

func (r *rows) origin(record int) span {
	if r.origins == nil {
		at := r.first + int64(record)*int64(r.stride)
		return span{at, at}
	}
	if record < 0 || record >= len(r.origins) {
		return span{-outside, -outside}
	}
	return r.origins[record]
}

func (r *rows) at(record, offset int) int64 {
	if offset < 0 {
		return r.origin(record).from + int64(offset)
	}
	return r.origin(record).to + int64(offset)
}

// holds reports whether two fields, or one given twice, fit in one record.
func (r *rows) holds(a, b field) bool {
	crossesName := func(f field) bool { return r.names != nil && f.at < 0 && f.end() > 0 }
	apart := a == b || a.end() <= b.at || b.end() <= a.at
	return apart && max(a.end(), b.end())-min(a.at, b.at) <= r.stride && !crossesName(a) && !crossesName(b)
}

// An extent is a member as its record gives it, before any base is added.
type extent struct {
	start, size int64
	record      int
	// stray marks a record that cannot be a member, such as a folder's.
	stray bool
}

func (e extent) end() int64 { return e.start + e.size }
func (e extent) full() bool { return e.size > 0 && !e.stray }

// columns says which numbers of a record place its member, and how.
type columns struct {
	rows         *rows
	chain        bool // each record stands before its member
	offset, size field
	sizeRows     *rows // where the sizes are an array of their own
	sizeIsEnd    bool
	spare        field // holds the size where the size is 0, as for members that are not packed
	unit         int64
	sizeUnit     int64
	// One member starts at another's start + roundUp(size + gap, align).
	align, gap int64
}

func (c *columns) big() bool { return c.offset.big || c.size.big }

// span returns the part of a record that the numbers take.
func (c *columns) span() (first, last int) {
	first, last = c.rows.stride, -c.rows.stride
	fields := []field{c.offset, c.size, c.spare}
	if c.sizeRows != nil {
		fields = fields[:1]
	}
	for _, f := range fields {
		if f.present() {
			first, last = min(first, f.at), max(last, f.end())
		}
	}
	if c.rows.names != nil {
		return min(first, -c.rows.names.lengthBack), max(last, 0)
	}
	return first, last
}

// A cut is the records from lo up to hi. It also serves for any other range of counts.
type cut struct{ lo, hi int }

func (c cut) count() int { return c.hi - c.lo }

// A tiling is how the members of a cut follow each other.
type tiling struct {
	low, high, filled int64
	hole              span // the widest gap
	distinct          int
	links, overlaps   int
	strays            int
	sorted            bool
	ends              cut // the first record that has a member, and the last
	lastStep          int64
	tilingBits        float64
}

// A reading is a guess at a table, filled in as it is tested.
type reading struct {
	*search
	columns
	cut
	tiling

	// The records reach from lead bytes before their origin, and all of them from start to end.
	lead       int
	start, end int64
	name       nameField
	frame      frame

	base       int64
	baseFrom   baseKind
	baseWord   word
	head, tail edge
	last       int64 // where the last member ends, if there are no sizes
	testimony  testimony

	share, bits float64
	extents     []extent // of the cut, with the base, once the reading is kept
	digest      uint64   // of the members

	// What only a reported reading looks for.
	nameList nameList
	stamp    *timeField
}

func (s *search) cell(r *rows, record int, f field) int64 {
	return s.index.number(r.at(record, f.at), f)
}

func (s *search) sizeCell(c *columns, record int) int64 {
	if c.sizeRows != nil {
		return s.cell(c.sizeRows, record, c.size)
	}
	return s.cell(c.rows, record, c.size)
}

// spread returns at most n of a list, evenly from its first to its last.
func spread[T any](list []T, n int) []T {
	if len(list) <= n {
		return list
	}
	some := make([]T, n)
	for i := range some {
		some[i] = list[i*(len(list)-1)/(n-1)]
	}
	return some
}
