package table

import (
	"bytes"
	"fmt"
	"math"
	"slices"
)

// leastConfidence is that of the faintest lead that is reported.
const leastConfidence = 0.25

// leavesNoDoubt reports whether the search may stop at this reading.
func (r *reading) leavesNoDoubt() bool {
	tight := r.head >= edgeNear && r.tail >= edgeNear && r.share > 0.9 && r.overlaps+r.strays == 0
	exact := r.size.present() && r.sizeUnit == 1 && r.size.width >= r.offset.width && !r.chain && !r.rows.loose
	return tight && exact && r.bits > 100 && (r.frame.count.present() || r.head == edgeExact && r.tail == edgeExact && r.isSeamless())
}

func (r *reading) isSeamless() bool { return r.links == r.distinct-1 }

// isStrong reports whether no reading of a rarer shape could outweigh this one.
func (r *reading) isStrong() bool {
	whole := r.head >= edgeNear && r.tail >= edgeNear && r.isSeamless() || r.frame.count.present()
	return whole && r.bits > 130 && r.share > 0.95 && r.overlaps == 0 && r.size.present()
}

// measureMembers has members of known formats measured, which is too slow for any but the last few readings.
func (r *reading) measureMembers() {
	for _, e := range spread(r.extents, sampleSize) {
		for _, known := range r.known {
			at := bytes.Index(r.data.bytes(e.start, 96), []byte(known.Magic))
			if !e.full() || at < 0 || at > 0 && len(known.Magic) < 3 {
				continue
			}
			if length := known.Length(e.start + int64(at)); at > 0 {
				if length == e.size {
					r.testimony.shift = at
				}
			} else if length == e.size {
				r.testimony.exact++
			} else if length > e.size && len(known.Magic) >= 4 {
				r.testimony.cut++
			}
		}
	}
	for _, known := range r.known {
		if last := r.base + r.high; !r.size.present() && bytes.HasPrefix(r.data.bytes(last, 32), []byte(known.Magic)) {
			r.testimony.lastLength = max(r.testimony.lastLength, known.Length(last))
		}
	}
	r.bits += min(4*float64(r.testimony.exact), 24) - min(4*float64(r.testimony.cut), 24)
}

func (r *reading) overlapsTable(other span) bool { return r.start < other.to && other.from < r.end }

func odds(bits, scale float64) float64 { return 1 / (1 + math.Exp2(-bits/scale)) }

// confidence is the chance that a reading is exact: that it is sound, and that no rival is right.
func (r *reading) confidence() (float64, []string) {
	confidence, doubts := r.soundness()
	for _, rival := range r.found {
		if rival != r {
			factor := odds(r.bits-rival.bits, 1.2)
			if factor < 0.95 {
				doubts = append(doubts, "another reading, with other members, fits about as well")
			}
			return confidence * factor, doubts
		}
	}
	return confidence, doubts
}

// A verdict is a confidence, with what has lowered it.
type verdict struct {
	confidence float64
	doubts     []string
}

// doubt lowers the confidence by a factor, if the doubt applies. A slight one is not put into words.
func (v *verdict) doubt(applies bool, factor float64, why string) {
	if applies {
		v.confidence *= factor
		if factor < 0.95 {
			v.doubts = append(v.doubts, why)
		}
	}
}

// What speaks for a reading, apart from its numbers.
func (r *reading) isCounted() bool   { return r.frame.count.present() }
func (r *reading) isNamed() bool     { return r.name.count > 0 }
func (r *reading) isWitnessed() bool { return r.testimony.bits >= witnessBits }

// isUnannounced reports whether the table follows the members, and neither a word nor the file's end leads to it.
func (r *reading) isUnannounced() bool {
	return r.last <= r.start && !r.apart() && !r.frame.pointer.present() && r.index.size-r.end > 48
}

// soundness is the chance that a reading is no accident, and that what it leaves open changes no member.
// The factors are estimates, which the tests hold to generated and real archives.
func (r *reading) soundness() (confidence float64, doubts []string) {
	v := &verdict{confidence: 0.99}
	r.doubtAnyShape(v)
	switch {
	case r.chain:
		r.doubtChain(v)
	case !r.offset.present():
		r.doubtSizesAlone(v)
	case !r.size.present():
		r.doubtOffsetsAlone(v)
		r.doubtLastMember(v)
	default:
		r.doubtPairs(v)
	}
	return v.confidence, v.doubts
}

func (r *reading) doubtAnyShape(v *verdict) {
	t := r.testimony
	v.doubt(true, odds(r.bits-32, 2.5), "so few coincidences could be chance")
	v.doubt(r.bits-r.name.bits < 24, 0.6, "the names show records whose numbers prove little")
	v.doubt(r.isUnannounced() && !r.isCounted() && r.tail < edgeNear, 0.6, "nothing leads to the table, so it may be a member's own")
	v.doubt(r.share < 0.5, 0.5, "most of the file is not explained")
	v.doubt(r.tail != edgeExact && slices.ContainsFunc(r.foreign, r.overlapsTable), 0.2,
		"the records go on past the file's end, so they are the index of another")
	v.doubt(r.overlaps > 0, 0.6, "some members overlap")
	v.doubt(r.strays > 0, 0.9-0.4*float64(r.strays)/float64(r.count()), "some records are not of members")
	v.doubt(t.cut > t.exact && 3*t.cut > t.heard, 0.5, "members of known formats are cut short")
	if t.shift > 0 && t.exact == 0 {
		v.doubt(true, 0.5, fmt.Sprintf("a member of a known format starts %d bytes later than this reading says", t.shift))
	}
	if r.count() > maxRecords-maxRecords/100 && !r.isCounted() {
		v.doubt(true, 0.8, fmt.Sprintf("the table may go on, and the search reads only %d records", maxRecords))
	}
	if r.apart() {
		smallPart := 4*(r.end-r.start) < r.index.size && !r.index.blank(r.end+int64(r.rows.stride), r.index.size)
		v.doubt(smallPart || r.share < 0.9, 0.4, "the index and this file explain too little of each other")
	}
}

func (r *reading) doubtChain(v *verdict) {
	v.doubt(r.tail == edgeOpen, 0.6, "the headers stop before the file does")
	v.doubt(r.testimony.bits < -4, 0.6, "what should be padding is not")
	v.doubt(r.tail == edgeNear, 0.92, "something follows the last member")
	v.doubt(!r.isNamed() && r.start > 32 && !r.isCounted(), 0.6, "nothing explains the bytes before the first header")
	v.doubt(!r.isNamed() && r.count() < 5, 0.7, "so few headers could be the parts of one file")
}

func (r *reading) doubtSizesAlone(v *verdict) {
	counted, named, witnessed := r.isCounted(), r.isNamed(), r.isWitnessed()
	closed := r.head >= edgeNear && r.tail >= edgeNear || counted && r.head == edgeDeclared && r.tail == edgeExact
	v.doubt(!counted && !named, 0.3, "neither a count nor names bear the sizes out")
	v.doubt(!closed && !witnessed, 0.6, "the sizes do not add up to the file, so where the members start is a guess")
	// One wrong size would put all later members out of step, so members that start alike vouch for the sizes.
	vouched := counted && witnessed && r.head == edgeExact && r.share > 0.95
	v.doubt(!closed && !named && !vouched, 0.8, "some bytes belong to no member")
	v.doubt(!closed && !named && vouched, 0.92, "something follows the last member")
}

func (r *reading) doubtOffsetsAlone(v *verdict) {
	counted, named, witnessed := r.isCounted(), r.isNamed(), r.isWitnessed()
	t := r.testimony
	sized, openHead := t.inner.size.present(), r.head < edgeNear
	anchored := r.head == edgeExact && r.baseFrom != fromTableEnd && r.baseFrom != fromHeader && !r.apart() || r.tail == edgeExact
	v.doubt(!anchored && !witnessed && (!counted || openHead), 0.4, "nothing shows that the offsets count from there")
	v.doubt(!anchored && !witnessed && !named, 0.75, "the members do not start alike")
	v.doubt(!counted && openHead && !sized, 0.6, "the table may have more records")
	v.doubt(openHead && !sized && t.bits < 24, 0.8, "something unknown lies before the first member")
	v.doubt(openHead && r.tail == edgeExact && r.frame.counts == countRecords && counted, 0.7, "the numbers may be where the members end")
	skipsData := r.baseFrom == fromTableEnd && r.base > r.end && !r.data.blank(r.end, r.base)
	v.doubt(skipsData && !anchored && !witnessed, 0.6, "what should be padding after the table is not")
	v.doubt(r.base > 0 && (r.unit > 1 || r.baseFrom == fromHeader && !sized), 0.6, "offsets seldom count from there")
	v.doubt(r.isUnannounced() && counted && r.tail < edgeNear && !sized, 0.6, "nothing shows where the last member ends")
	v.doubt(!r.sorted && t.bits < 24 && !(anchored && r.base == 0 && (counted || named)), 0.4, "the offsets are in no order")
	v.doubt(!sized && 2*t.padded > t.heard && r.hasRoomForSizes(), 0.7,
		"the members end in padding, so their sizes may be stored somewhere")
	v.doubt(!counted && !named && !witnessed && r.distinct < 8, 0.7, "a few rising numbers could be anything")
	v.doubt(!named && r.distinct < 5, 0.7, "so few members could be the parts of one file")
	v.doubt(r.filled < 16*int64(r.distinct), 0.5, "the members are too small to be files")
}

// doubtLastMember is for offsets alone, whose last member takes in any trailer that the file has.
func (r *reading) doubtLastMember(v *verdict) {
	const padding, dwarfs = 16, 4
	t, start := r.testimony, r.base+r.high
	size := r.last - start
	if r.last < r.data.size || size == 0 || size == r.lastStep || size == t.lastLength || t.inner.size.present() {
		return
	}
	var largest int64
	for _, e := range r.extents {
		if e.start < start {
			largest = max(largest, e.size)
		}
	}
	pointsInside := func(w word) bool {
		inHeader := !r.apart() && w.at+4 <= r.start
		return inHeader && w.kind == field{width: 4, big: r.big()} && w.likely() && w.value > start && w.value < r.last-padding
	}
	switch {
	case t.exact > 0 && t.lastLength > 0 && t.lastLength < size-padding:
		v.doubt(true, 0.5, "the last member is longer than its own format says, so it may take in a trailer")
	case slices.ContainsFunc(r.words, pointsInside):
		v.doubt(true, 0.6, "a word of the header points into the last member, so it may take in a trailer")
	case r.distinct >= 8 && size > dwarfs*largest:
		v.doubt(true, 0.7, "the last member is far longer than any other, so it may take in a trailer")
	default:
		v.doubt(true, 0.94, "only the file's end shows where the last member ends, so it would take in any trailer")
	}
}

func (r *reading) doubtPairs(v *verdict) {
	counted, named, witnessed := r.isCounted(), r.isNamed(), r.isWitnessed()
	closed := r.head > edgeOpen && r.tail > edgeOpen
	anchored := r.base == 0 && (r.head > edgeOpen || r.tail > edgeOpen || counted) || r.baseFrom != fromEnd && r.tail > edgeOpen
	v.doubt(!anchored && !witnessed && !closed, 0.6, "nothing shows that the offsets count from there")
	v.doubt(!counted && !closed && (r.share < 0.7 || r.share < 0.97 && !witnessed && !named), 0.7, "the table may have more records")
	v.doubt(r.baseFrom == fromEnd && r.low > 0 && !witnessed, 0.6, "nothing but the file's end shows what the offsets count from")
	v.doubt(r.head == edgeOpen && r.ends.hi < r.hi-1 && named, 0.7, "the records may be out of step with the names")
	v.doubt(!counted && !closed, 0.93, "some bytes belong to no member")
	v.doubt(r.unit > 1 && r.unit < 128 && r.base > 0 && !named, 0.4, "the numbers could be indexes into an array")
	v.doubt(r.rows.names != nil && !counted && (!closed || !r.isSeamless()), 0.75, "a record with an odd name may be missing")
	gapped := 2*r.links < r.distinct-1
	v.doubt(gapped, 0.9, "the gaps between the members are not explained")
	v.doubt(gapped && (r.baseFrom == fromGap || r.isOverhung()), 0.6, "each member may follow a header of its own, whose length varies")
}

// isOverhung reports whether a few bytes that are no padding end the file, as when every member is taken too early.
func (r *reading) isOverhung() bool {
	return r.tail == edgeNear && r.last > r.end && r.align == 1 && r.unit == 1 && !r.data.blank(r.last, r.data.size)
}

// hasRoomForSizes reports whether a record, or what follows the table, has bytes that the reading does not explain.
func (r *reading) hasRoomForSizes() bool {
	return r.head < edgeNear || !r.apart() && r.end+int64(r.count()) <= r.base+r.low && !r.data.blank(r.end, r.base+r.low) ||
		r.rows.stride-r.offset.width-r.name.width >= 2
}
