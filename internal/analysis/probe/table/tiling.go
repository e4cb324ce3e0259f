package table

import (
	"slices"
	"sort"
)

// markLinks finds the records whose members end where another starts, or start where another ends.
func markLinks(c *columns, sorted []extent, first, count int) []bool {
	linked := make([]bool, count)
	for i, e := range sorted {
		next := startsAt(sorted, c.after(e))
		if next < 0 && i+1 < len(sorted) {
			if slack := sorted[i+1].start - e.end(); slack >= 0 && slack <= nearGap && 4*slack < min(e.size, sorted[i+1].size) {
				next = i + 1
			}
		}
		if next >= 0 {
			linked[e.record-first], linked[sorted[next].record-first] = true, true
		}
	}
	for i, e := range sorted {
		if i > 0 && e.start == sorted[i-1].start && e.size == sorted[i-1].size && linked[sorted[i-1].record-first] {
			linked[e.record-first] = true
		}
	}
	return linked
}

// markStrays rules out the records that touch no member and overlap one that does.
func markStrays(c *columns, all, sorted []extent, linked []bool) {
	first := all[0].record
	firm := slices.DeleteFunc(slices.Clone(sorted), func(e extent) bool { return !linked[e.record-first] })
	for _, e := range sorted {
		if !linked[e.record-first] {
			i := sort.Search(len(firm), func(i int) bool { return firm[i].start >= e.end() })
			// A folder's numbers may pass for a member in the header.
			table := c.rows.at(e.record, 0)
			inHeader := e.start < table && len(firm) > 0 && firm[0].start > table
			all[e.record-first].stray = inHeader || i > 0 && firm[i-1].end() > e.start || c.rows.loose && e.size < 256
		}
	}
}

// coreOf returns the records from the first linked one to the last, and how much further those could be members too.
func coreOf(all []extent, linked []bool, run cut, loose bool) (core, valid cut) {
	first := all[0].record
	middle := min((run.lo+run.hi)/2-first, len(all)-1)
	for middle > 0 && !linked[middle] {
		middle--
	}
	if !linked[middle] {
		if middle = slices.Index(linked, true); middle < 0 {
			return core, valid
		}
	}
	reach := func(direction int) (lastLinked, lastValid int) {
		strays := 0
		for i := middle; i >= 0 && i < len(all) && (strays <= 4 || loose); i += direction {
			switch {
			case linked[i]:
				lastLinked, lastValid, strays = i, i, 0
			case all[i].stray:
				strays++
			case strays == 0:
				lastValid = i
			}
		}
		return lastLinked + first, lastValid + first
	}
	core.lo, valid.lo = reach(-1)
	core.hi, valid.hi = reach(1)
	core.hi, valid.hi = core.hi+1, valid.hi+1
	return core, valid
}

// cleanPart returns the stretch without strays that holds the most. What lies beyond a stray may be another table.
func cleanPart(records []extent, linked []bool) (best cut) {
	var part cut
	var held, most int64
	for i, e := range records {
		if e.stray {
			held = 0
		} else if linked[i] {
			if held == 0 {
				part.lo = e.record
			}
			held, part.hi = held+e.size, e.record+1
			if held > most {
				best, most = part, held
			}
		}
	}
	return best
}

// tilesAnotherFile reports whether the records go on in step past the file's end, as those of an index alone do.
func (s *search) tilesAnotherFile(c *columns, last extent) bool {
	next, further := s.extentOf(c, last.record+1), s.extentOf(c, last.record+2)
	return next.end() > s.data.size && next.size > 0 && next.start == c.after(last) && further.start == c.after(next)
}

// firstOfEachSize returns where the first member of each of the first sizes starts. It is the same for every cut,
// or else a cut could gain by leaving out records.
func (d *draft) firstOfEachSize() map[int64]int64 {
	const most = 64
	if d.firstOfSize != nil {
		return d.firstOfSize
	}
	starts := make(map[int64]int64)
	for _, e := range d.sorted {
		if len(starts) == most {
			break
		}
		if _, known := starts[e.size]; !known {
			starts[e.size] = e.start
		}
	}
	d.firstOfSize = starts
	return starts
}

// tile weighs how well the members of a cut follow each other.
func (d *draft) tile(c cut) (t tiling) {
	t.ends = cut{c.hi, c.lo}
	firstOfSize := d.firstOfEachSize()
	var last extent
	var lastSize int64
	grain := max(d.align, grainOf(spread(d.sorted, 16))) // the zeros that all sizes end in prove nothing
	for _, e := range d.sorted {
		if e.record < c.lo || e.record >= c.hi {
			continue
		}
		t.ends = cut{min(t.ends.lo, e.record), max(t.ends.hi, e.record)}
		if t.distinct > 0 && e.start == last.start && e.size == last.size {
			continue
		}
		switch slack := e.start - t.high; {
		case t.distinct == 0:
			t.low = e.start
		case slack < 0:
			t.overlaps++
			t.filled += max(slack, -e.size)
		case e.start == d.after(last):
			worth := min(max(log2(last.size/grain), 1), 10)
			if last.size == lastSize {
				worth = 0.25 // any row of equal things is like this
			} else if first, known := firstOfSize[last.size]; known && first != last.start {
				worth = min(worth, 2)
			}
			t.links++
			t.tilingBits += worth
			t.filled += slack
			lastSize = last.size
		case slack <= max(nearGap, d.align) && slack < last.size:
			t.tilingBits, t.filled = t.tilingBits+min(log2(last.size/(slack+1))/2, 3), t.filled+slack
		default:
			t.tilingBits -= 3
			if slack > t.hole.to-t.hole.from {
				t.hole = span{t.high, e.start}
			}
		}
		t.distinct, t.filled, t.high, last = t.distinct+1, t.filled+e.size, max(t.high, e.end()), e
	}
	for _, e := range d.in(c) {
		if e.stray && !d.rows.loose {
			t.strays++
		}
	}
	t.tilingBits += 4 * log2(t.links) // which offsets alone earn too
	t.tilingBits -= 12*float64(t.overlaps) + 5*float64(t.strays) + 3*log2(c.count()/max(t.distinct, 1)) + log2(d.align)/2 + log2(1+d.gap)
	return t
}
