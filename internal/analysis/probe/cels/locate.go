package cels

import "slices"

// sampleSize is how many of a table's cels a reading is tried on.
const sampleSize = 12

// A trial is a reading with a base, and how well the cels bear it out.
type trial struct {
	*reading
	base     int
	evidence int     // of packed rows
	neatness float64 // the mean over unpacked cels, with what speaks for the base
	fits     int
}

func (a trial) beats(b trial) bool {
	switch {
	case a.reading == nil || b.reading == nil:
		return a.reading != nil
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
		tried := t.try(r, base, true)
		if tried.neatness += bonus; tried.beats(best) && t.convincing(tried) {
			best = tried
		}
	}
	for _, r := range readings {
		for _, base := range r.usual {
			try(r, base, usualBonus)
		}
		for _, base := range r.others {
			if r.offsets == nil {
				try(r, base, 0)
			} else if t.stride > 0 || r.relative {
				try(r, base, columnBonus)
			}
		}
	}
	if (best.evidence < strongEvidence || best.fits < min(sampleSize, len(t.headers))) && len(t.headers) > 1 {
		if scanned := t.scan(readings); scanned.beats(best) {
			best = scanned
		}
	}
	if best.reading == nil {
		return nil
	}
	return t.adopt(best)
}

// scan looks for a base that is written nowhere: close behind the table, and then in all of the window.
func (t *table) scan(readings []*reading) (best trial) {
	const nearby, settle = 16 << 10, 64
	if !slices.ContainsFunc(t.headers, (*header).mayBePacked) {
		return best
	}
	_, end := t.span()
	for pass, stretch := range [][2]int{{end, end + nearby}, {0, 1024}, {0, t.size}} {
		for _, r := range readings {
			first := 0
			if r.offsets != nil {
				first = r.offsets[t.sample(0)]
			}
			if first == nowhere || pass == 2 && (r.offsets == nil || t.work < 30*t.size) {
				continue
			}
			// Zeros before the rows pass for empty ones, so the first base that fits may not be the best.
			for at, last := stretch[0], min(stretch[1], t.size); at < last && t.spend(2); at += 4 {
				if t.claimed.has(at) || r.offsets != nil && !t.headers[0].mayBeUnpacked() && !t.opensRows(t.headers[0], at) {
					continue
				}
				if tried := t.try(r, at-first, false); tried.evidence >= strongEvidence && tried.beats(best) {
					best, last = tried, min(last, at+settle)
				}
			}
		}
		if best.reading != nil {
			break
		}
	}
	return best
}

// opensRows is a quick test that most wrong places fail.
func (s *search) opensRows(h *header, at int) bool {
	return s.preambles.has(at) || !isPRE0(h.pre0) || s.row(at, h.depth(), 0).valid
}

// sample returns the index of the nth cel to try.
func (t *table) sample(n int) int { return n * max(len(t.headers)/sampleSize, 1) }

// place returns the nth cel under a reading. next is where the cel before it ended.
func (t *table) place(r *reading, base, i int, next *int) (cel, bool) {
	h, at, room := t.headers[i], *next, unbounded
	if r.offsets != nil {
		at, room = base+r.offsets[i], r.rooms[i]
	}
	c, ok := t.fit(h, at, room)
	if from, to := t.span(); ok && t.stride > 0 && c.start < to && c.end > from {
		ok = false
	}
	if *next = nowhere; ok && r.gap != nil {
		*next = c.end + r.gap(&c.header)
	}
	return c, ok && (!c.packed || c.end-c.start <= room)
}

// try returns the zero trial if too many cels do not fit.
func (t *table) try(r *reading, base int, judgePixels bool) trial {
	const touchBonus = 0.1
	result, next, count, unpacked := trial{reading: r, base: base}, base, min(sampleSize, len(t.headers)), 0
	for n := range count {
		i := n
		if r.offsets != nil {
			i = t.sample(n)
		}
		c, ok := t.place(r, base, i, &next)
		if !ok && (n-result.fits >= 1+result.fits/2 || count == 1) {
			return trial{}
		} else if !ok {
			continue
		}
		result.fits++
		result.evidence += c.evidence
		if !c.packed && judgePixels {
			unpacked++
			result.neatness += t.neatness(&c)
			if t.edge(c.start-4) || t.edge(c.end) {
				result.neatness += touchBonus
			}
		}
	}
	if 2*result.fits <= count && count > 2 {
		return trial{}
	}
	result.neatness /= float64(max(unpacked, 1))
	return result
}

// convincing asks for packed rows that parse, or else for pixels that look like pictures.
func (t *table) convincing(tried trial) bool {
	whole := t.headers[0].signal == WholeCCB
	if tried.evidence >= strongEvidence || t.headers[0].hasFlags() && tried.evidence >= goodEvidence {
		return true
	}
	pictures, next, count := 0, tried.base, min(sampleSize, len(t.headers))
	for i := range count {
		c, ok := t.place(tried.reading, tried.base, i, &next)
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

// adopt claims all the cels that fit a trial.
func (t *table) adopt(best trial) *group {
	g, next := &group{stride: t.stride, base: best.base, relative: best.relative}, best.base
	for i, h := range t.headers {
		if c, ok := t.place(best.reading, best.base, i, &next); ok {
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
