package table

import (
	"bytes"
	"math/bits"
	"slices"
)

// A testimony is what the members' own bytes say of a reading.
type testimony struct {
	heard, alike, known, padded int
	exact, cut                  int // members of known formats that have their whole length and no more, and those that have less
	shift                       int // one of a known format has the right length, but starts so many bytes later
	// lastLength is what the last member's own format says of its length, or 0.
	lastLength int64
	inner      innerSize
	bits       float64
}

// An innerSize is a size that stands before each member, where the table gives none or only a rough one.
type innerSize struct {
	size   field
	header int64 // the member starts this far in
	less   int64 // the size counts this much of the header
}

// A witness hears a sample of a draft's members, once for each base.
type witness struct {
	s      *search
	c      *columns
	sample []extent
	heard  map[int64]testimony
}

const (
	sampleSize = 24
	// witnessBits is the least testimony that counts as the members' word for a reading.
	witnessBits = 14
)

func newWitness(s *search, d *draft) *witness {
	members := d.sorted
	if !d.size.present() {
		// The first and the last numbers may be no part of the table.
		members = roomsOf(members)
		outer := min(len(members)/6, 2)
		members = members[outer : len(members)-outer]
	}
	outer := func(e extent) bool { return e.record < d.core.lo || e.record >= d.core.hi || e.size < 4 }
	sample := slices.DeleteFunc(slices.Clone(spread(members, sampleSize)), outer)
	sample = slices.CompactFunc(sample, func(a, b extent) bool { return a.start == b.start })
	return &witness{s: s, c: &d.columns, sample: sample}
}

func (w *witness) hear(base int64) testimony {
	t, heard := w.heard[base]
	if !heard {
		members := slices.Clone(w.sample)
		for i := range members {
			members[i].start += base
		}
		if w.heard == nil {
			w.heard = make(map[int64]testimony)
		}
		t = w.s.testify(w.c, members)
		w.heard[base] = t
	}
	return t
}

func (s *search) testify(c *columns, members []extent) (t testimony) {
	s.work -= int64(20 + len(members)*len(members))
	t.heard = len(members)
	starts, alike, tagged := s.likeness(members, func(e extent) int64 { return e.start })
	inside, _, taggedInside := s.likeness(members, func(e extent) int64 { return e.start + max(e.size/2&^15, e.size/2&^3&15) })
	before, _, _ := s.likeness(members, func(e extent) int64 { return e.start - 4 })
	if starts > inside {
		t.alike = alike
	}
	if c.gap > 0 {
		before = 0
	}
	t.bits = taper(max(starts-inside-before/4, 0), 12) + min(float64(max(tagged-taggedInside, 0)), 12)
	for _, e := range members {
		if s.startsKnown(e.start) {
			t.known++
		}
	}
	t.bits += min(4*float64(t.known), 16) + s.weighPadding(c, members, &t) + s.weighGaps(c, members)
	if !c.chain && (!c.size.present() || c.sizeUnit > 1) && len(members) >= 4 {
		var worth float64
		t.inner, worth = s.findInnerSize(members)
		t.bits += worth
	} else if !c.chain && c.gap == 0 {
		t.bits += s.weighOwnSizes(members)
	}
	return t
}

// weighOwnSizes counts the members that state their own size near their start, as files of many formats do.
func (s *search) weighOwnSizes(members []extent) float64 {
	var stating []extent
	for _, e := range members {
		for at := int64(0); at <= 12; at += 2 {
			little, big := s.data.number(e.start+at, field{width: 4}), s.data.number(e.start+at, field{width: 4, big: true})
			if e.size > 64 && (little <= e.size && little >= e.size-at-4 || big <= e.size && big >= e.size-at-4) {
				stating = append(stating, e)
				break
			}
		}
	}
	return min(4*float64(distinctSizes(stating)), 20)
}

// likeness weighs how much the four bytes at some place of each member are like those of another.
// It also counts the members that are alike in two bytes or more, and those among them that have a tag of letters there.
func (s *search) likeness(members []extent, offsetOf func(extent) int64) (total float64, alike, tagged int) {
	var heads [sampleSize]uint32
	for i, e := range members {
		heads[i] = uint32(s.data.number(offsetOf(e), field{width: 4, big: true}))
	}
	for i, head := range heads[:len(members)] {
		if head == head>>24*0x01010101 {
			continue
		}
		common := 0
		for j, other := range heads[:len(members)] {
			if j != i {
				common = max(common, bits.LeadingZeros32(head^other)/8)
			}
		}
		worth, letters := -1.0, 0
		for k := range common {
			b := byte(head >> (24 - 8*k))
			worth += 0.5
			if b != 0 && b != 0xFF {
				worth += 1.25
			}
			if letters == k && (b >= 'A' && b <= 'Z' || k > 0 && isNameByte(b)) {
				letters++
			}
		}
		if worth > 1 {
			total, alike = total+worth, alike+1
		}
		if letters >= 3 {
			tagged++
		}
	}
	return total, alike, tagged
}

func (s *search) startsKnown(at int64) bool {
	head := s.data.bytes(at, 32)
	return slices.ContainsFunc(s.known, func(k Known) bool {
		return len(k.Magic) >= 3 && len(head) >= len(k.Magic) && head[0] == k.Magic[0] && string(head[:len(k.Magic)]) == k.Magic
	})
}

// weighPadding asks whether padding lies at the members' ends, and only there.
func (s *search) weighPadding(c *columns, members []extent, t *testimony) (worth float64) {
	for _, e := range members {
		end, next := e.end(), min(e.start+roundUp(e.size, c.align), s.data.size)
		switch {
		case !c.size.present() || c.sizeUnit > 1:
			if e.size >= 32 && s.data.blank(end-8, end) && !s.data.blank(e.start, e.start+8) && !s.data.blank(end-1, end+4) {
				t.padded++
				worth++
			}
			if s.data.blank(e.start-8, e.start+8) {
				worth--
			}
		case next <= end:
		case !s.data.blank(end, next) || next == end+1 && !isFiller(s.data.bytes(end, 1)):
			worth--
			if !c.offset.present() {
				worth -= 2
			}
		case !s.data.blank(end-1, next):
			t.padded++
			worth += min(float64(next-end), 3)
		case next-end >= 16 && !s.data.blank(next-1, next+4):
			worth++
		}
	}
	return min(max(worth, -16), taper(worth, 12))
}

func isFiller(b []byte) bool { return len(b) == 1 && (b[0] == 0 || b[0] == 0xFF || b[0] == '\n') }

// weighGaps asks whether the bytes that sizes leave out are a header, which tends to repeat the size, or a filler after the member.
func (s *search) weighGaps(c *columns, members []extent) (worth float64) {
	if c.gap == 0 || c.chain {
		return 0
	}
	repeatsSize := func(from int64, e extent) bool {
		for at := from; at+2 <= from+c.gap; at++ {
			if s.data.number(at, field{width: 2, big: c.big()}) == e.size&0xFFFF {
				return true
			}
		}
		return false
	}
	for _, e := range members {
		if repeatsSize(e.start-c.gap, e) {
			worth += 4
		} else if repeatsSize(e.start, e) {
			worth -= 4
		}
		if c.align <= 4 && s.data.blank(e.end(), e.end()+c.gap) && isFiller(s.data.bytes(e.end(), 1)) {
			worth += 2
		}
	}
	return min(max(worth, -32), 48)
}

// findInnerSize looks for a number near each member's start that says how much of its room it takes.
func (s *search) findInnerSize(rooms []extent) (best innerSize, worth float64) {
	grain := grainOf(rooms)
	s.work -= 200
	for _, width := range []int{4, 2} {
		for at := 0; at <= 64 && worth == 0; at += 2 {
			for _, big := range []bool{false, true} {
				if inner, bits := s.tryInnerSize(rooms, field{at: at, width: width, big: big}, grain); bits > worth {
					best, worth = inner, bits
				}
			}
		}
	}
	if worth == 0 {
		return best, 0
	}
	// A size that counts itself, or follows a tag that all members have, is the member's own.
	_, _, tagged := s.likeness(rooms, func(e extent) int64 { return e.start })
	if best.header < int64(best.size.end()) || 2*tagged > len(rooms) && best.size.at <= 8 || s.startsKnown(rooms[0].start) {
		return innerSize{}, worth
	}
	// A byte that names the packing may be counted in the size.
	if !slices.ContainsFunc(rooms, func(e extent) bool { return !startsZlib(s.data.bytes(e.start+best.header+1, 2)) }) {
		best.header, best.less = best.header+1, 1
	}
	return best, worth
}

func startsZlib(head []byte) bool {
	return len(head) == 2 && bytes.HasPrefix(head, []byte{0x78}) && (int(head[0])<<8|int(head[1]))%31 == 0
}

func (s *search) tryInnerSize(rooms []extent, f field, grain int64) (innerSize, float64) {
	if first := s.data.number(rooms[0].start+int64(f.at), f); first > rooms[0].size || first < rooms[0].size-grain-160 {
		return innerSize{}, 0
	}
	least, most := int64(outside), int64(0)
	var sizes [sampleSize]extent
	for i, e := range rooms {
		sizes[i].size = s.data.number(e.start+int64(f.at), f)
		slack := e.size - sizes[i].size
		least, most = min(least, slack), max(most, slack)
		if slack < 0 || most-least >= grain || least > grain+int64(f.end())+64 {
			return innerSize{}, 0
		}
	}
	distinct := distinctSizes(sizes[:len(rooms)])
	if distinct < 4 {
		return innerSize{}, 0
	}
	inner := innerSize{size: f, header: least}
	if grain > 1 && least >= int64(f.end()) {
		// The header is the shortest after which only padding is left.
		least = min(least, int64(f.end())+64)
		for inner.header = int64(f.end()); inner.header <= least; inner.header++ {
			clean := most-inner.header < grain
			for i, e := range rooms {
				clean = clean && s.data.blank(e.start+inner.header+sizes[i].size, e.end())
			}
			if clean {
				break
			}
		}
		if inner.header > least {
			inner.header = int64(f.end())
			if grain > 16 && (f.width == 2 || !slices.ContainsFunc(rooms, func(e extent) bool { return e.size > grain })) {
				return innerSize{}, 0
			}
		}
	}
	return inner, min(4*float64(distinct), 48)
}
