package table

import (
	"slices"
	"sort"
)

// nearGap is the most that may lie between two members, beside padding, for them to count as neighbours.
const nearGap = 300

// findSizes looks for the column that says what the rooms between the offsets suggest.
func (s *search) findSizes(c columns, run cut, rooms []extent) {
	const reach = 72
	found := false
	r := c.rows
	try := func(c columns) {
		for _, c.sizeUnit = range slices.Compact([]int64{1, c.unit}) {
			for _, c.sizeIsEnd = range []bool{false, true} {
				follows := c.size.at == c.offset.end() && c.size.width == c.offset.width && c.sizeUnit == c.unit && c.sizeRows == nil
				if c.sizeIsEnd && !follows || c.size.width == 1 && c.sizeUnit == 1 || c.size.width == 3 && c.sizeUnit > 1 {
					continue
				}
				if !s.stopped() && s.fits(&c, rooms) {
					found = s.pair(c, run) || found
				}
			}
		}
	}
	for _, width := range [...]int{4, 2, 3, 1} {
		// Half of a size that has been found would fit too.
		if found && width < c.offset.width {
			return
		}
		for at := c.offset.at - min(r.stride, reach); at < c.offset.at+min(r.stride, reach); at++ {
			c.size = field{at: at, width: width, big: c.offset.big}
			adjacent := c.size.end() == c.offset.at || at == c.offset.end()
			usual := width == c.offset.width || width%2 == 0 && max(at-c.offset.at, c.offset.at-at) <= 8
			if (usual || adjacent && c.offset.width < 4) && c.size != c.offset && r.holds(c.offset, c.size) {
				try(c)
			}
		}
	}
	if found || r.origins != nil || r.stride > 8 || len(rooms) < 4 {
		return
	}
	// The sizes may be an array of their own, after the offsets or before them.
	for _, width := range []int{2, 4} {
		c.size = field{width: width, big: c.offset.big}
		var starts []int64
		for _, shift := range [...]int64{0, -4, 4, 2, -2, 8, -8, 6, 12, -12, 16, 20, 24, 32} {
			starts = append(starts, r.at(run.hi, 0)+shift, r.at(run.lo, 0)-int64(run.count()*width)-shift)
		}
		for _, start := range append(starts, s.targets...) {
			c.sizeRows = &rows{first: start - int64(run.lo*width), stride: width}
			distance := max(start-r.at(run.lo, 0), r.at(run.lo, 0)-start)
			if distance >= int64((run.count()-4)*width) && distance > 8 {
				try(c)
			}
		}
	}
}

// grainOf returns the largest power of two that divides the rooms, bar the first and the last, which may be no members'.
func grainOf(rooms []extent) int64 {
	if len(rooms) >= 5 {
		rooms = rooms[1 : len(rooms)-1]
	}
	var all int64
	for _, room := range rooms {
		all |= room.size
	}
	return min(all&-all, 1<<16)
}

// fits reports whether most sizes fill their rooms, and sets the padding and the gap that explain the rest best.
func (s *search) fits(c *columns, rooms []extent) bool {
	grain := min(grainOf(rooms)*c.unit, 1<<16)
	var sizes [12]int64
	var filled, roomy int64
	misses, hits, least := 0, 0, int64(outside)
	for i, room := range rooms {
		size := s.sizeCell(c, room.record) * c.sizeUnit
		if c.sizeIsEnd {
			size -= room.start * c.unit
		}
		switch slack := room.size*c.unit - size; {
		case size > 0 && slack >= 0 && (slack <= grain || slack <= nearGap && slack < 2*size):
			sizes[i], hits, least = size, hits+1, min(least, slack)
			filled, roomy = filled+size, roomy+size+slack
		case size != 0:
			misses++
			if 2*misses > len(rooms) || misses == 3 && hits == 0 {
				return false
			}
		}
	}
	// A few tiny numbers fit any sector.
	if hits <= misses || 4*hits < len(rooms) || hits < 6 && (4*filled < roomy || hits < len(rooms)-1 && hits < 3) {
		return false
	}
	best := 0
	c.align, c.gap = 1, 0
	for _, gap := range []int64{0, least, 1} {
		if gap > 0 && (c.sizeIsEnd || c.sizeUnit > 1 || gap > nearGap) {
			continue
		}
		for align := int64(1); align <= grain; align *= 2 {
			exact := 0
			for i, room := range rooms {
				if sizes[i] > 0 && roundUp(sizes[i]+gap, align) == room.size*c.unit {
					exact++
				}
			}
			if exact > best && (gap == 0 || exact >= 2) {
				best, c.align, c.gap = exact, align, gap
			}
		}
	}
	if c.sizeUnit > 1 {
		if c.align > c.sizeUnit {
			return false // sizes that are counted in sectors need no more padding
		}
		c.align = c.sizeUnit
	}
	return 2*best >= hits || hits >= 8 && misses == 0 && c.size.width == 4 && !c.sizeIsEnd && c.sizeUnit == 1
}

// A pairing names a pair of columns, so that it is followed only once.
type pairing struct {
	stride         int
	phase          int64
	offset, size   field
	unit, sizeUnit int64
	sizeIsEnd      bool
}

// pair follows offsets and sizes to the table's true ends, and has the reading placed.
func (s *search) pair(c columns, run cut) bool {
	key := pairing{c.rows.stride, c.rows.at(0, 0) % int64(c.rows.stride), c.offset, c.size, c.unit, c.sizeUnit, c.sizeIsEnd}
	middle := c.rows.at((run.lo+run.hi)/2, 0)
	repeatable := c.rows.origins == nil && c.sizeRows == nil
	if done := s.paired[key]; repeatable && middle >= done.from && middle < done.to {
		return true
	}
	all := s.grow(&c, run)
	if run.count() >= 6 && s.takeSpare(&c, all) {
		all = s.grow(&c, run)
	}
	sorted := s.sortedByStart(slices.DeleteFunc(slices.Clone(all), func(e extent) bool { return !e.full() }))
	if len(sorted) < 3 {
		return false
	}
	s.work -= int64(100 + 8*len(all))
	first := all[0].record
	linked := markLinks(&c, sorted, first, len(all))
	markStrays(&c, all, sorted, linked)
	core, valid := coreOf(all, linked, run, c.rows.loose)
	if core.count() < 3 {
		return false
	}
	if s.tilesAnotherFile(&c, all[core.hi-1-first]) {
		if c.unit == 1 {
			s.foreign = append(s.foreign, span{c.rows.at(core.lo, 0), c.rows.at(core.hi, 0)})
		}
		return false
	}
	d := draft{columns: c, all: all, core: core}
	d.sorted = slices.DeleteFunc(sorted, func(e extent) bool { return all[e.record-first].stray })
	d.cuts = s.cutsOf(&d, valid, cleanPart(d.in(core), linked[core.lo-first:]))
	kept := s.settle(&d)
	if kept && repeatable {
		s.paired[key] = span{c.rows.at(core.lo, 0), c.rows.at(core.hi, 0)}
	}
	return kept
}

func (s *search) extentOf(c *columns, record int) extent {
	offset, size := s.cell(c.rows, record, c.offset), s.sizeCell(c, record)
	if size == 0 && c.spare.present() {
		size = s.cell(c.rows, record, c.spare)
	}
	e := extent{start: offset * c.unit, size: size * c.sizeUnit, record: record}
	if c.sizeIsEnd && size != 0 {
		e.size -= e.start
	}
	if offset != outside && (size == 0 || offset == c.offset.unset() && e.end() > s.data.size) {
		return extent{record: record}
	}
	e.stray = e.size < 0 || e.end() > s.data.size
	return e
}

// grow reads the records of a run, and those on either side for as long as they could be members.
func (s *search) grow(c *columns, run cut) (all []extent) {
	extend := func(from, direction int) {
		var total int64
		var last extent
		for n, dull, strays := from, 0, 0; dull < mostEmpty(c.rows) && len(all) < maxRecords; n += direction {
			e := s.extentOf(c, n)
			all = append(all, e)
			switch {
			case n >= run.lo && n < run.hi:
			case c.rows.at(n, 0) < 0:
				return
			case c.rows.loose:
			case e.stray:
				strays++
				if strays > 4 {
					return
				}
			case e.size < 4 || e.start == last.start:
				dull++
			default:
				total += e.size
				if total > 2*s.data.size {
					return
				}
				dull, strays, last = 0, 0, e
			}
		}
	}
	extend(run.lo-1, -1)
	slices.Reverse(all)
	extend(run.lo, 1)
	return all
}

// startsAt returns the index of a member that starts at a position, or -1.
func startsAt(sorted []extent, at int64) int {
	i := sort.Search(len(sorted), func(i int) bool { return sorted[i].start >= at })
	if i == len(sorted) || sorted[i].start != at {
		return -1
	}
	return i
}

func (c *columns) after(e extent) int64 { return e.start + roundUp(e.size+c.gap, c.align) }

// takeSpare looks for a second size that holds where the first is 0.
func (s *search) takeSpare(c *columns, all []extent) bool {
	var sizeless, starts []extent
	for _, e := range all {
		if e.size == 0 && !e.stray {
			if e.start = s.cell(c.rows, e.record, c.offset) * c.unit; e.start > 0 && e.start < s.data.size {
				sizeless = append(sizeless, e)
			}
		}
		starts = append(starts, e)
	}
	if len(sizeless) == 0 || c.sizeRows != nil || c.sizeIsEnd || c.size.width != 4 {
		return false
	}
	starts = s.sortedByStart(append(starts, extent{start: s.data.size}))
	for _, shift := range []int{-4, 4, -8, 8} {
		spare := field{at: c.size.at + shift, width: 4, big: c.size.big}
		if spare == c.offset || !c.rows.holds(spare, c.offset) || !c.rows.holds(spare, c.size) {
			continue
		}
		sample, links := spread(sizeless, 16), 0
		for _, e := range sample {
			if e.size = s.cell(c.rows, e.record, spare) * c.sizeUnit; e.size > c.align && startsAt(starts, c.after(e)) >= 0 {
				links++
			}
		}
		if 2*links >= len(sample) {
			c.spare = spare
			return true
		}
	}
	return false
}
