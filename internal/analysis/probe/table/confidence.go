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

// soundness is the chance that a reading is no accident, and that what it leaves open changes no member.
// The factors are estimates, which the tests hold to generated and real archives.
func (r *reading) soundness() (confidence float64, doubts []string) {
	confidence = 0.99
	doubt := func(applies bool, factor float64, why string) {
		if applies {
			confidence *= factor
			if factor < 0.95 {
				doubts = append(doubts, why)
			}
		}
	}
	doubt(true, odds(r.bits-32, 2.5), "so few coincidences could be chance")
	counted, named := r.frame.count.present(), r.name.count > 0
	t := r.testimony
	witnessed := t.bits >= 14
	closed := r.head >= edgeNear && (r.tail >= edgeNear || !r.size.present())
	doubt(r.bits-r.name.bits < 24, 0.6, "the names show records whose numbers prove little")
	unannounced := r.last <= r.start && !r.apart() && !r.frame.pointer.present() && r.index.size-r.end > 48
	doubt(unannounced && !counted && r.tail < edgeNear, 0.6, "nothing leads to the table, so it may be a member's own")
	doubt(r.share < 0.5, 0.5, "most of the file is not explained")
	doubt(r.tail != edgeExact && slices.ContainsFunc(r.foreign, r.overlapsTable), 0.2,
		"the records go on past the file's end, so they are the index of another")
	doubt(r.overlaps > 0, 0.6, "some members overlap")
	doubt(r.strays > 0, 0.9-0.4*float64(r.strays)/float64(r.count()), "some records are not of members")
	doubt(t.cut > t.exact && 3*t.cut > t.heard, 0.5, "members of known formats are cut short")
	if t.shift > 0 && t.exact == 0 {
		doubt(true, 0.5, fmt.Sprintf("a member of a known format starts %d bytes later than this reading says", t.shift))
	}
	smallPart := r.apart() && 4*(r.end-r.start) < r.index.size && !r.index.blank(r.end+int64(r.rows.stride), r.index.size)
	doubt(smallPart || r.apart() && r.share < 0.9, 0.4, "the index and this file explain too little of each other")
	switch {
	case r.chain:
		doubt(r.tail == edgeOpen, 0.6, "the headers stop before the file does")
		doubt(t.bits < -4, 0.6, "what should be padding is not")
		doubt(r.tail == edgeNear, 0.92, "something follows the last member")
		doubt(!named && r.start > 32 && !counted, 0.6, "nothing explains the bytes before the first header")
		doubt(!named && r.count() < 5, 0.7, "so few headers could be the parts of one file")
	case !r.offset.present():
		closed = closed || counted && r.head == edgeDeclared && r.tail == edgeExact
		doubt(!counted && !named, 0.3, "neither a count nor names bear the sizes out")
		doubt(!closed && !witnessed, 0.6, "the sizes do not add up to the file, so where the members start is a guess")
		// One wrong size would put all later members out of step, so members that start alike vouch for the sizes.
		vouched := counted && witnessed && r.head == edgeExact && r.share > 0.95
		doubt(!closed && !named && !vouched, 0.8, "some bytes belong to no member")
		doubt(!closed && !named && vouched, 0.92, "something follows the last member")
	case !r.size.present():
		sized := t.inner.size.present()
		anchored := r.head == edgeExact && r.baseFrom != fromTableEnd && r.baseFrom != fromHeader && !r.apart() || r.tail == edgeExact
		doubt(!anchored && !witnessed && !(counted && r.head >= edgeNear), 0.4, "nothing shows that the offsets count from there")
		doubt(!anchored && !witnessed && !named, 0.75, "the members do not start alike")
		doubt(!counted && r.head < edgeNear && !sized, 0.6, "the table may have more records")
		doubt(r.head < edgeNear && !sized && t.bits < 24, 0.8, "something unknown lies before the first member")
		doubt(r.head < edgeNear && r.tail == edgeExact && r.frame.counts == countRecords && counted, 0.7, "the numbers may be where the members end")
		skipsData := r.baseFrom == fromTableEnd && r.base > r.end && !r.data.blank(r.end, r.base)
		doubt(skipsData && !anchored && !witnessed, 0.6, "what should be padding after the table is not")
		doubt(r.base > 0 && (r.unit > 1 || r.baseFrom == fromHeader && !sized), 0.6, "offsets seldom count from there")
		doubt(unannounced && counted && r.tail < edgeNear && !sized, 0.6, "nothing shows where the last member ends")
		doubt(!r.sorted && t.bits < 24 && !(anchored && r.base == 0 && (counted || named)), 0.4, "the offsets are in no order")
		doubt(!sized && 2*t.padded > t.heard && r.hasRoomForSizes(), 0.7, "the members end in padding, so their sizes may be stored somewhere")
		doubt(!counted && !named && !witnessed && r.distinct < 8, 0.7, "a few rising numbers could be anything")
		doubt(!named && r.distinct < 5, 0.7, "so few members could be the parts of one file")
		doubt(r.filled < 16*int64(r.distinct), 0.5, "the members are too small to be files")
	default:
		closed = r.head > edgeOpen && r.tail > edgeOpen
		anchored := r.base == 0 && (r.head > edgeOpen || r.tail > edgeOpen || counted) || r.baseFrom != fromEnd && r.tail > edgeOpen
		doubt(!anchored && !witnessed && !closed, 0.6, "nothing shows that the offsets count from there")
		doubt(!counted && !closed && (r.share < 0.7 || r.share < 0.97 && !witnessed && !named), 0.7, "the table may have more records")
		doubt(r.baseFrom == fromEnd && r.low > 0 && !witnessed, 0.6, "nothing but the file's end shows what the offsets count from")
		doubt(r.head == edgeOpen && r.ends.hi < r.hi-1 && r.name.count > 0, 0.7, "the records may be out of step with the names")
		doubt(!counted && !closed, 0.93, "some bytes belong to no member")
		doubt(r.unit > 1 && r.unit < 128 && r.base > 0 && !named, 0.4, "the numbers could be indexes into an array")
		doubt(r.rows.names != nil && !counted && (!closed || !r.isSeamless()), 0.75, "a record with an odd name may be missing")
		gapped := 2*r.links < r.distinct-1
		doubt(gapped, 0.9, "the gaps between the members are not explained")
		doubt(gapped && (r.baseFrom == fromGap || r.isOverhung()), 0.6, "each member may follow a header of its own, whose length varies")
	}
	return confidence, doubts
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
