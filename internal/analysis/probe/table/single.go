package table

import "slices"

// offsetsAlone tries a column of offsets without sizes. Each member then reaches to the next.
func (s *search) offsetsAlone(c columns, list, rooms []extent) {
	run := cutOf(list)
	roomy := 0
	for _, room := range rooms {
		if room.size*c.unit >= 8 {
			roomy++
		}
	}
	if 2*roomy <= len(rooms) || c.rows.loose || !s.couldStandAlone(&c, list, rooms) {
		return
	}
	// Zeros around the run are empty slots, or else the last one before it is an offset too.
	valid := run
	isEmpty := func(record int) bool {
		value := s.cell(c.rows, record, c.offset)
		return value == 0 || value == c.offset.unset()
	}
	for run.lo-valid.lo < mostEmpty(c.rows) && isEmpty(valid.lo-1) {
		valid.lo--
	}
	for valid.hi-run.hi < mostEmpty(c.rows) && isEmpty(valid.hi) {
		valid.hi++
	}
	d := draft{columns: c, core: run, all: make([]extent, valid.count())}
	for i := range d.all {
		d.all[i].record = valid.lo + i
	}
	for _, e := range list {
		d.all[e.record-valid.lo] = extent{start: e.start * c.unit, size: 1, record: e.record}
	}
	try := func() {
		d.sorted = s.sortedByStart(slices.DeleteFunc(slices.Clone(d.all), func(e extent) bool { return !e.full() }))
		d.cuts = s.cutsOf(&d, valid, d.core)
		s.settle(&d)
	}
	try()
	for _, e := range list[:min(len(list), 3)] {
		zero := e.record - 1
		if zero < valid.lo || s.cell(c.rows, zero, c.offset) != 0 {
			continue
		}
		if past := e.start*c.unit - c.rows.at(run.hi, 0); past >= 0 && past < int64(c.rows.stride) && !s.apart() {
			return // the next offset is the table's end, so they count from the file's start
		}
		d.all, d.core.lo, valid.lo = d.all[zero-valid.lo:], zero, zero
		d.all[0].size = 1
		try()
	}
}

// couldStandAlone is a quick test that spares the weighing of most short columns.
func (s *search) couldStandAlone(c *columns, list, rooms []extent) bool {
	run, step := cutOf(list), int64(c.rows.stride)
	from, to := c.rows.at(run.lo, 0), c.rows.at(run.hi-1, 0)
	sorted := slices.IsSortedFunc(list, byStart)
	if sorted && len(list) >= 12 || s.apart() {
		return true
	}
	meetsTable := func(e extent) bool {
		at := e.start * c.unit
		return at > to-2*step && at <= to+2*step+16 || at > to && at == roundUp(to+step, max(c.unit, min(at&-at, 2048)))
	}
	if !sorted {
		return c.unit == 1 && meetsTable(rooms[0]) || len(list) >= 8 && c.offset.width > 2 && s.areWitnessed(c, rooms)
	}
	first := list[:min(len(list), 3)]
	counted := s.byValue[int64(len(list))] != nil || s.byValue[int64(len(list)+1)] != nil || s.byValue[int64(len(list)-1)] != nil
	isLast := list[0].start*c.unit <= 2048 && list[len(list)-1].start*c.unit <= from && s.index.size-to < 2*step+32
	return slices.ContainsFunc(first, meetsTable) || isLast || counted && c.unit == 1 && (from < 64+step || c.offset.width == 4)
}

// areWitnessed reports whether offsets in no order lead to things that are alike, from the file's start or where its first word says.
func (s *search) areWitnessed(c *columns, rooms []extent) bool {
	for _, base := range [...]int64{0, s.index.number(0, field{width: 4, big: c.big()})} {
		sample := slices.Clone(spread(rooms, 12))
		for i, e := range sample {
			sample[i] = extent{start: base + e.start*c.unit, size: e.size * c.unit}
		}
		if base < s.data.size && s.testify(c, sample).bits >= witnessBits {
			return true
		}
	}
	return false
}

// tileOffsets weighs a cut of offsets alone. The last member's end is left for later.
func (d *draft) tileOffsets(c cut) (t tiling) {
	t.sorted, t.ends = true, cut{c.hi, c.lo}
	var last extent
	varied := 0
	for _, e := range d.sorted {
		if e.record < c.lo || e.record >= c.hi {
			continue
		}
		t.ends = cut{min(t.ends.lo, e.record), max(t.ends.hi, e.record)}
		if t.distinct == 0 {
			t.low, t.distinct = e.start, 1
		} else if step := e.start - last.start; step > 0 {
			if step != t.lastStep && step >= 8 {
				varied++
			}
			t.sorted = t.sorted && e.record > last.record
			t.distinct, t.lastStep = t.distinct+1, step
		}
		last = e
	}
	t.high, t.filled = last.start, last.start-t.low
	t.tilingBits = 3*log2(t.distinct) + float64(min(varied, 12)*d.offset.width)/3
	if !t.sorted {
		t.tilingBits = log2(t.distinct)
	}
	t.tilingBits = max(t.tilingBits-2*log2(c.count()/max(t.distinct, 1)), 0)
	return t
}

// sizesFrom tries a run as sizes. Numbers of the header or of the last member may have joined it.
func (s *search) sizesFrom(r *rows, f field, run cut) {
	for lo := run.lo; lo < run.hi-2 && lo < run.lo+256; lo++ {
		from := r.at(lo, f.at)
		isPointedAt := s.isPointedAt(from, int64(r.stride))
		isCounted := slices.ContainsFunc(s.byValue[int64(run.hi-lo)], word.likely) && run.hi-lo >= 8
		if lo <= run.lo+max(32/r.stride, 1) || r.stride >= 8 && (isPointedAt || isCounted) {
			s.sizesAlone(r, f, cut{lo, run.hi + 1})
		}
	}
}

var paddings = [...]int64{1, 2, 4, 16, 32, 512, 2048}

// sizesAlone tries a column whose sum, with the table, is the file.
func (s *search) sizesAlone(r *rows, f field, run cut) {
	var sums [len(paddings)]int64
	step, from := int64(r.stride), r.at(run.lo, f.at)
	changes, last := 0, int64(0)
	for n := run.lo; n < run.hi && s.work > 0; n++ {
		size, count := s.cell(r, n, f), n+1-run.lo
		if size >= 16 && size != last {
			changes++
		}
		last = size
		if sums[0]+size > s.data.size || count > 16+8*changes {
			return
		}
		s.work--
		for i, align := range paddings {
			total := sums[i] + size
			sums[i] += roundUp(size, align)
			fills := 2*total >= s.data.size-int64(count)*step && total <= s.data.size
			wasTried := i > 0 && sums[i] == sums[i-1]
			if count < 3 || changes < 2 || !fills || wasTried {
				continue
			}
			end, left := r.at(n, f.end()), s.data.size-total
			isFirst := left >= end && left < roundUp(end+step, align)+align
			isLast := from >= total && from-total <= 64+step+2*align && s.index.size-end < step+32
			if s.apart() {
				isFirst, isLast = left < align, false
			}
			if isFirst || isLast || f.width == 4 && align <= 16 && s.countsRecords(r, cut{run.lo, n + 1}, f) {
				s.layOut(columns{rows: r, size: f, unit: 1, sizeUnit: 1, align: align}, cut{run.lo, n + 1})
			}
		}
	}
}

// countsRecords reports whether a likely word before the records is their count.
func (s *search) countsRecords(r *rows, c cut, f field) bool {
	from := r.at(c.lo, f.at)
	if slices.ContainsFunc(s.byValue[int64(c.count())], func(w word) bool { return w.likely() && w.at < min(from, 32) }) {
		return true
	}
	for back := int64(4); back <= int64(min(r.stride, 64)) && s.cell(r, c.hi, f) > s.data.size; back += 4 {
		if s.index.number(from-back, f) == int64(c.count()) {
			return true
		}
	}
	return false
}

// layOut puts sizes end to end.
func (s *search) layOut(c columns, records cut) {
	d := draft{columns: c, core: records, cuts: []cut{records}}
	var at int64
	for n := records.lo; n < records.hi; n++ {
		e := extent{start: at, size: s.cell(c.rows, n, c.size), record: n}
		d.all, at = append(d.all, e), c.after(e)
		if e.full() {
			d.sorted = append(d.sorted, e)
		}
	}
	s.settle(&d)
}

// tileSizes weighs sizes alone. A grid of small numbers can add up to anything, but it repeats them.
func (d *draft) tileSizes() (t tiling) {
	first, last := d.sorted[0], d.sorted[len(d.sorted)-1]
	t = tiling{high: last.end(), filled: last.end(), distinct: len(d.sorted), sorted: true, ends: cut{first.record, last.record}}
	t.tilingBits = min(float64(distinctSizes(d.sorted)*d.size.width*d.size.width)/10, float64(5*d.size.width)) - log2(d.align)
	return t
}

// distinctSizes counts those of a sample that are not tiny.
func distinctSizes(members []extent) int {
	var sizes []int64
	for _, e := range spread(members, 48) {
		if e.size >= 16 && !slices.Contains(sizes, e.size) {
			sizes = append(sizes, e.size)
		}
	}
	return len(sizes)
}
