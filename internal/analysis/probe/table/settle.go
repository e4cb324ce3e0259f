package table

import "slices"

// A draft is a reading whose columns are chosen, and nothing else.
type draft struct {
	columns
	all    []extent // by record
	sorted []extent // those that are full, by start
	core   cut      // the records that speak for themselves
	cuts   []cut

	firstOfSize map[int64]int64 // kept by firstOfEachSize
}

func (d *draft) in(c cut) []extent { return d.all[c.lo-d.all[0].record : c.hi-d.all[0].record] }

// firstRecords returns the records with which a table may start, the likeliest first.
func (s *search) firstRecords(d *draft, valid, clean cut) []int {
	core, step := d.core, int64(d.rows.stride)
	starts := []int{core.lo, core.lo + 1, core.lo - 1, core.lo + 2, core.lo - 2}
	if d.mayHaveOutliers() {
		starts = append(starts, d.sorted[1].record, d.sorted[2].record)
	}
	if clean != core {
		starts = slices.Insert(starts, 0, clean.lo, clean.lo+1)
	}
	if d.rows.stride <= 4 {
		starts = append(starts, core.lo+3, core.lo+4)
	}
	for lo := valid.lo; lo < min(clean.lo+8, core.hi); lo++ {
		from := d.rows.at(lo, 0)
		if lo == valid.lo || from < 16+step && lo < core.lo || s.isPointedAt(from, step) {
			starts = append(starts, lo)
		}
	}
	return starts
}

// mayHaveOutliers reports whether empty slots may lie between the table and a number that is no part of it.
func (d *draft) mayHaveOutliers() bool { return len(d.sorted) > 4 && !d.size.present() }

// cutsOf returns the first and last records worth trying, since what lies around a table may pass for a few more.
func (s *search) cutsOf(d *draft, valid, clean cut) (cuts []cut) {
	const most = 40
	add := func(lo, hi int) {
		if c := (cut{lo, hi}); lo >= valid.lo && hi <= valid.hi && c.count() >= 3 && !slices.Contains(cuts, c) {
			cuts = append(cuts, c)
		}
	}
	core, step := d.core, int64(d.rows.stride)
	starts := s.firstRecords(d, valid, clean)
	var ends []int
	if n := len(d.sorted); d.mayHaveOutliers() {
		ends = []int{d.sorted[n-2].record + 1, d.sorted[n-3].record + 1}
	}
	for i, lo := range starts {
		if slices.Contains(starts[:i], lo) || lo < valid.lo || lo >= core.hi {
			continue
		}
		add(lo, clean.hi)
		add(lo, core.hi)
		add(lo, core.hi-1)
		for _, hi := range ends {
			add(lo, hi)
		}
		if lo == core.lo {
			add(lo, core.hi-2)
			add(lo, core.hi+1)
			add(lo, valid.hi)
		}
		from := d.rows.at(lo, 0)
		for _, w := range s.words {
			if w.kind.big != d.big() || w.at >= min(from, 64) && !w.likely() {
				continue
			}
			for _, count := range [...]int64{w.value, w.value / step} { // it may count records or bytes
				hi := lo + int(count)
				whole := count == w.value || w.value%step == 0 && hi >= core.hi
				if whole && 2*int(count) > clean.count() && len(cuts) < most {
					add(lo, hi)
				}
			}
		}
		for _, back := range []int64{4, 8} {
			if count := s.index.number(from-back, field{width: 4, big: d.big()}); count <= maxRecords && 2*int(count) > core.count() {
				add(lo, lo+int(count))
			}
		}
		// A table that comes first ends before its first member.
		if first := d.in(cut{lo, lo + 1})[0]; first.start > from && d.rows.origins == nil {
			add(lo, lo+int((first.start-from+step-1)/step))
		}
	}
	return cuts
}

// settle decides what the columns leave open: which records there are, where each starts, and what offsets count from.
// It keeps the best reading and its nearest rival, and reports whether they were worth keeping.
func (s *search) settle(d *draft) bool {
	if len(d.sorted) < 2 {
		return false
	}
	var best, rival reading
	var names []nameField
	witness := newWitness(s, d)
	for i, c := range d.cuts {
		r := reading{search: s, columns: d.columns, cut: c}
		s.work -= int64(40 + 2*len(d.all))
		r.tiling = d.tilingOf(c)
		if r.distinct < 2 || r.tilingBits < 0 || r.size.present() && 5*r.filled < s.data.size-int64(c.count()*d.rows.stride) {
			continue
		}
		if names == nil || i == 0 {
			names = append(s.findNames(&d.columns, d.in(d.core)), nameField{})
		}
		for _, r.lead = range s.leads(&r, names) {
			r.start, r.end = r.rows.origin(c.lo).from-int64(r.lead), r.rows.origin(c.hi-1).to+int64(r.rows.stride-r.lead)
			if r.rows.loose {
				_, last := r.span()
				r.end = r.rows.at(c.hi-1, last)
			}
			if r.start < 0 || r.end > s.index.size {
				continue
			}
			r.name = s.nameWithin(&r, names)
			for _, base := range s.bases(&r) {
				r.base, r.baseFrom, r.baseWord = base.at, base.kind, base.word
				if !s.weigh(&r, d, witness) {
					continue
				}
				same := r.sameMembers(&best)
				switch {
				case r.bits > best.bits && !same:
					best, rival = r, best
				case r.bits > best.bits:
					best = r
				case r.bits > rival.bits && !same:
					rival = r
				}
			}
		}
	}
	if best.bits < leastBits {
		return false
	}
	// Many links prove a table, but say little on which of two tables is the file's. Between rivals here they count in full.
	excess := best.tilingBits - taper(best.tilingBits, 80)
	for _, r := range []reading{best, rival} {
		if r.bits >= max(leastBits, best.bits-20) {
			r.bits -= excess + (1-best.share)*taper(best.tilingBits, 80) // a table that leaves much out may be a member's own
			r.extents = s.resolve(&r, d)
			s.keep(&r)
		}
	}
	return best.share > 0.5
}

func (d *draft) tilingOf(c cut) tiling {
	switch {
	case !d.size.present():
		return d.tileOffsets(c)
	case !d.offset.present():
		return d.tileSizes()
	}
	return d.tile(c)
}

func (r *reading) sameMembers(other *reading) bool {
	alike := r.base == other.base && r.last == other.last && r.distinct == other.distinct
	return alike && (r.name.count == 0 || other.name.count == 0 || r.name.namedEmpty == other.name.namedEmpty) && r.low == other.low
}

// leads returns the places at which something suggests that a record starts, counted back from its origin.
func (s *search) leads(r *reading, names []nameField) (leads []int) {
	first, last := r.span()
	stride := r.rows.stride
	origin, end := r.rows.origin(r.lo).from, r.rows.origin(r.hi-1).to+int64(stride)
	add := func(lead int64) {
		if lead >= int64(-first) && lead <= int64(stride-last) && !slices.Contains(leads, int(lead)) {
			leads = append(leads, int(lead))
		}
	}
	add(int64(-first))
	add(int64(stride - last))
	if stride == last-first {
		return leads
	}
	for _, name := range names {
		add(int64(-name.at))
	}
	for _, lead := range [...]int64{origin, origin - r.high, end - r.low, end - s.index.size, end - s.index.size + r.high} {
		add(lead)
	}
	for _, target := range s.targets {
		add(origin - target)
	}
	count := field{width: 2, big: r.big()}
	for lead := -first; lead <= min(stride-last, 300) && len(leads) < 12; lead++ {
		if at := origin - int64(lead); s.index.number(at-2, count) == int64(r.count()) {
			add(int64(lead))
			add(int64(lead - 2))
		}
	}
	return leads
}

// top returns where the table starts, with the lists that loose records may lie in.
func (r *reading) top() int64 {
	if r.rows.loose {
		return r.rows.origins[0].from - int64(r.rows.names.lengthBack)
	}
	return r.start
}

// resolve returns the members of a placed reading, by record.
func (s *search) resolve(r *reading, d *draft) []extent {
	s.work -= int64(2 * r.count())
	extents := slices.Clone(d.in(r.cut))
	if !r.size.present() {
		next := r.last - r.base
		for _, e := range slices.Backward(d.sorted) {
			if e.record >= r.lo && e.record < r.hi {
				extents[e.record-r.lo].size, next = next-e.start, e.start
			}
		}
	}
	for i := range extents {
		e := &extents[i]
		if !d.in(r.cut)[i].full() {
			e.start = 0
			continue
		}
		e.start += r.base
		if inner := r.testimony.inner; inner.size.present() && e.size > 0 {
			if size := s.data.number(e.start+int64(inner.size.at), inner.size) - inner.less; size >= 0 && inner.header+size <= e.size {
				e.start, e.size = e.start+inner.header, size
			} else {
				r.overlaps++
			}
		}
	}
	return extents
}
