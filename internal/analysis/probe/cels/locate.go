package cels

import "slices"

// sampleSize is how many of a table's cels a reading is tried on.
const sampleSize = 20

const longestPadding = 64

// A trial is a reading with a base, and how well the cels bear it out.
type trial struct {
	*reading
	base     int
	evidence int     // of packed rows
	neatness float64 // the mean over unpacked cels, with what speaks for the base
	fits     int
	parsed   int // the packed cels that lie just where the reading says
}

func (a trial) beats(b trial) bool {
	switch {
	case a.reading == nil || b.reading == nil:
		return a.reading != nil
	case a.parsed != b.parsed && max(a.evidence, b.evidence) >= someEvidence:
		return a.parsed > b.parsed
	case (a.offsets == nil) != (b.offsets == nil) && min(a.evidence, b.evidence) >= someEvidence:
		return a.offsets != nil // rows that touch can follow on from any of them
	case a.evidence != b.evidence && max(a.evidence, b.evidence) >= someEvidence:
		return a.evidence > b.evidence
	case a.fits != b.fits:
		return a.fits > b.fits
	}
	return a.neatness > b.neatness
}

// locate finds the reading that leads to rows, and claims its cels. It returns nil if there is none.
func (t *table) locate(readings []*reading) *group {
	const usualBonus, columnBonus = 0.15, 0.05
	var best trial
	try := func(r *reading, base int, bonus float64) {
		tried := t.try(r, base)
		tried.neatness += bonus
		if tried.beats(best) && t.convincing(tried) {
			best = tried
		}
	}
	for _, r := range readings {
		for _, base := range r.usual {
			try(r, base, usualBonus)
		}
	}
	for _, r := range readings {
		if t.settled(best) && best.column != nowhere && best.fits == min(sampleSize, len(t.headers)) {
			break
		}
		for _, base := range r.others {
			if r.offsets == nil {
				try(r, base, 0)
			} else if t.stride > 0 || r.relative {
				try(r, base, columnBonus)
			}
		}
	}
	if !t.settled(best) && len(t.headers) > 1 {
		spared := max(t.work/2, t.work-60*max(t.size, smallestAllowance)) // for adopting its cels, and for the other tables
		t.work -= spared
		if scanned := t.scan(readings); scanned.beats(best) {
			best = scanned
		}
		t.work = max(t.work, 0) + spared
	}
	if best.reading == nil {
		return nil
	}
	return t.adopt(best)
}

// settled reports whether a trial is too good to look further.
func (t *table) settled(best trial) bool {
	count := min(sampleSize, len(t.headers))
	return best.evidence >= strongEvidence && 10*best.fits >= 9*count
}

// scan looks for a base that is written nowhere: close behind the table, at the file's start, and then in all of the window.
func (t *table) scan(readings []*reading) (best trial) {
	const nearby, settle = 16 << 10, 64
	_, end := t.span()
	for pass, stretch := range [][2]int{{end, end + nearby}, {0, nearby}, {0, t.size}} {
		for _, r := range readings {
			probe, offset := t.probe(r)
			if probe == nil || pass == 2 && (r.offsets == nil || t.work < 30*t.size) {
				continue
			}
			first := 0
			if r.offsets != nil {
				first = r.first
			}
			// Zeros before the rows pass for empty ones, so the first base that fits may not be the best.
			for at, last := stretch[0], min(stretch[1], t.size); at < last && t.spend(2); at += 4 {
				base := at - first
				if t.edge(base+offset) || !t.opensRows(probe, base+offset) {
					continue
				}
				if _, ok := t.fit(probe, base+offset, 0); !ok {
					continue
				}
				if tried := t.try(r, base); tried.evidence >= strongEvidence && tried.beats(best) && t.convincing(tried) {
					best, last = tried, min(last, at+settle)
				}
			}
		}
		if t.settled(best) {
			break
		}
	}
	return best
}

// probe returns a cel that must be packed under a reading, the tallest of the sample, and its distance from the base.
func (t *table) probe(r *reading) (probe *header, offset int) {
	for i, h := range t.headers[:min(sampleSize, len(t.headers))] {
		switch {
		case r.offsets == nil && h.mayBePacked():
			return h, offset
		case r.offsets == nil:
			offset += h.unpackedSize() + r.gap(h)
		case r.offsets[i] == nowhere || !h.mayBePacked() || h.mayBeUnpacked() && h.paired && h.unpackedSize() <= r.rooms[i]:
		case probe == nil || rowsOf(h.pre0) > rowsOf(probe.pre0):
			probe, offset = h, r.offsets[i]
		}
	}
	return probe, offset
}

// opensRows is a quick test that most wrong places fail.
func (s *search) opensRows(h *header, at int) bool {
	if s.preambles.has(at) || !isPRE0(h.pre0) {
		return true
	}
	return s.row(at, h.depth(), 0).valid || h.width > 0 && s.row(at, h.depth(), h.width).valid
}

// celAt returns the nth cel under a reading. next is where the cel before it ended.
func (t *table) celAt(r *reading, base, i int, next *int) (cel, bool) {
	h, at, room := t.headers[i], *next, unbounded
	if r.offsets != nil {
		at, room = base+r.offsets[i], r.rooms[i]
	}
	t.work -= 40
	c, ok := t.fit(h, at, room)
	if !ok && r.gap != nil && i > 0 && at != nowhere && !h.mayBeUnpacked() { // the cel before may be padded
		padded := *h
		padded.after = at
		if c, ok = t.rowsAfter(&padded, longestPadding); ok {
			c.after = h.after
		}
	}
	if from, to := t.span(); ok && t.stride > 0 && c.start < to && c.end > from {
		ok = false
	}
	if ok && r.gap != nil && !c.packed && !c.hasFlags() { // nothing else says that these bytes are its pixels
		ok = t.coherent(&c) || rowsOf(c.pre0) < 16
	}
	*next = nowhere
	if ok && r.gap != nil {
		*next = c.end + r.gap(&c.header)
	}
	return c, ok && (!c.packed || c.end-c.start <= room)
}

// try returns the zero trial if too many cels do not fit.
func (t *table) try(r *reading, base int) trial {
	const touchBonus = 0.1
	result := trial{reading: r, base: base}
	next := base
	count := min(sampleSize, len(t.headers))
	var unpacked, unknown int
	for n := range count {
		expected := next
		c, ok := t.celAt(r, base, n, &next)
		if !ok {
			if t.weak && t.headers[n].mayBeUnpacked() && r.offsets != nil { // it may be unpacked, and of an unknown width
				unknown++
			} else if n-result.fits >= 2+result.fits/2 || count == 1 {
				return trial{}
			}
			continue
		}
		result.fits++
		if c.evidence > 0 && (r.offsets != nil || c.start == expected) {
			result.parsed++
		}
		result.evidence += c.evidence
		if !c.packed {
			unpacked++
			result.neatness += t.neatness(&c)
			if t.edge(c.start-4) || t.edge(c.end) {
				result.neatness += touchBonus
			}
		}
	}
	if 2*result.fits <= count-unknown && count > 2 {
		return trial{}
	}
	result.neatness /= float64(max(unpacked, 1))
	return result
}

// convincing asks for packed rows that parse, or else for pixels that look like pictures.
func (t *table) convincing(tried trial) bool {
	whole := t.headers[0].signal == WholeCCB
	if t.weak {
		return tried.evidence >= strongEvidence && tried.offsets != nil && t.tiles(tried)
	}
	if tried.evidence >= strongEvidence || t.headers[0].hasFlags() && tried.evidence >= goodEvidence {
		return true
	}
	pictures, next, count := 0, tried.base, min(sampleSize, len(t.headers))
	for i := range count {
		c, ok := t.celAt(tried.reading, tried.base, i, &next)
		switch {
		case !ok:
		case c.packed && whole && c.evidence > 0:
			pictures++
		case !c.packed && (whole || isTellingPair(c.pre0, c.pre1)) && t.coherent(&c):
			pictures++
		case !c.packed && whole && slices.Contains(tried.usual, tried.base) && (t.edge(c.start-4) || t.edge(c.end)):
			pictures++
		}
	}
	return 2*pictures >= count
}

// tiles reports whether several packed cels end about where the next starts.
// Rows alone prove little, as a cel may start at any row of a run.
func (t *table) tiles(tried trial) bool {
	const fewest, palette = 3, 72
	var next, tight, loose int
	for i := range min(sampleSize, len(t.headers)) {
		if c, ok := t.celAt(tried.reading, tried.base, i, &next); ok && c.packed && tried.rooms[i] != unbounded {
			if tried.rooms[i]-(c.end-c.start) <= palette {
				tight++
			} else {
				loose++
			}
		}
	}
	return tight >= fewest && tight > 2*loose
}

// adopt claims all the cels that fit a trial.
func (t *table) adopt(best trial) *group {
	g := &group{stride: t.stride, base: best.base, relative: best.relative, ccbPointers: best.column == ccbSource}
	next := best.base
	for i, h := range t.headers {
		if c, ok := t.celAt(best.reading, best.base, i, &next); ok {
			c.record, c.number, h.used = t.records[i], i, true
			g.cels = append(g.cels, &c)
		}
	}
	// Claims wait until here, as several records may name the same rows.
	for _, c := range g.cels {
		t.take(c)
	}
	if len(g.cels) == 0 {
		return nil
	}
	return g
}
