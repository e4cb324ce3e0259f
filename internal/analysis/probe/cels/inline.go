package cels

import (
	"cmp"
	"slices"

	"github.com/trowel/trowel/internal/codec/celpix"
)

// longestHeader is how far flags, a preamble and rows may lie apart: a palette, and a few words more.
const longestHeader = 28 * 4

// flagsBefore returns the positions of what could be the flags of a preamble, the nearest first.
func (s *search) flagsBefore(at int) (found []int) {
	s.work -= longestHeader
	for before := at - 4; before >= at-longestHeader && !s.edge(before); before -= 4 {
		if looksLikeFlags(s.word(before)) {
			found = append(found, before)
		}
	}
	return found
}

// flagged reports whether flags come before a preamble that say the same of its packing.
func (s *search) flagged(at int, packed bool) bool {
	return slices.ContainsFunc(s.flagsBefore(at), func(flags int) bool { return s.word(flags)&celpix.Packed != 0 == packed })
}

// packedAfterHeaders finds the packed cels whose rows come soon after their CCB or their PRE0.
func (s *search) packedAfterHeaders(ccbs []*header) (found []*cel) {
	s.allow(2 * scanWork)
	keep := func(c cel) {
		s.take(&c)
		found = append(found, &c)
	}
	for _, h := range ccbs {
		if h.used || !h.mayBePacked() {
			continue
		}
		if c, ok := s.rowsAfter(h, longestHeader); ok && c.evidence > 0 {
			h.used = true
			keep(c)
		}
	}
	// Weak finds wait until it is known how this file stores its cels.
	var weak []cel
	gaps := make(map[int]int)
	s.eachPreamble(func(at int) {
		h, reach := s.headerAt(at, Preamble), 0
		if rowsOf(h.pre0) < 2 || len(found)+len(weak) > MaxCels {
			return
		}
		if isTellingPair(h.pre0, h.pre1) || looksLikeFlags(s.word(at-4)) || looksLikeFlags(s.word(at+4)) {
			reach = longestHeader
		} else if h.paired || len(found) > 0 && at-found[len(found)-1].end <= longestHeader {
			reach = max(4, lastGap(found))
		}
		c, ok := s.rowsAfter(h, reach)
		switch {
		case !ok || s.outdone(&c):
		case c.evidence >= max(strongEvidence, rowsOf(c.pre0)/3), c.evidence >= goodEvidence && (reach == longestHeader || s.flagged(at, true)):
			gaps[c.rows-at]++
			keep(c)
		default:
			weak = append(weak, c)
		}
	})
	for _, chain := range chainsOf(weak) {
		for _, c := range chain {
			if s.free(c.at, c.end) {
				gaps[c.rows-c.at]++
				keep(c)
			}
		}
	}
	found = append(found, s.inGoodCompany(weak, found, gaps)...)
	s.settleBlankTops(found)
	return found
}

// outdone reports whether a word nearer to a cel's rows explains them better. A size can look like a PRE0.
func (s *search) outdone(c *cel) bool {
	for at := c.at + 4; at < c.rows; at += 4 {
		if !s.preambles.has(at) {
			continue
		}
		if other, ok := s.fit(s.headerAt(at, Preamble), c.rows, 0); ok && other.evidence > c.evidence {
			return true
		}
	}
	return false
}

// settleBlankTops moves the cels that open with empty rows, which may as well be zeros of the header, to where the others start.
func (s *search) settleBlankTops(cels []*cel) {
	type kind struct {
		signal Signal
		coded  bool
		depth  int
	}
	usual := make(map[kind]int)
	blank := func(c *cel) bool { return s.row(c.rows, c.depth(), 0).width == 0 }
	for _, c := range cels {
		if !blank(c) {
			usual[kind{c.signal, c.coded(), c.depth()}], usual[kind{c.signal, c.coded(), 0}] = c.start-c.at, c.start-c.at
		}
	}
	for _, c := range cels {
		gap := cmp.Or(usual[kind{c.signal, c.coded(), c.depth()}], usual[kind{c.signal, c.coded(), 0}])
		if !blank(c) || gap <= c.start-c.at {
			continue
		}
		s.release(c.start, c.end)
		if moved, ok := s.fit(&c.header, c.at+gap, 0); ok && moved.evidence >= c.evidence {
			*c = moved
		}
		s.take(c)
	}
}

// chainsOf returns the weak finds that follow each other at one distance, and together prove enough.
func chainsOf(weak []cel) (chains [][]cel) {
	const shortest = 4
	var chain []cel
	var evidence int
	for _, c := range append(weak, cel{header: header{at: unbounded}}) {
		if n := len(chain); n > 0 {
			last := chain[n-1]
			if c.at < last.end {
				continue
			}
			if c.at-last.end > longestHeader || c.rows-c.at != last.rows-last.at || c.evidence < 2 {
				if n >= shortest && evidence >= strongEvidence+someEvidence*n/2 {
					chains = append(chains, chain)
				}
				chain, evidence = nil, 0
			}
		}
		chain, evidence = append(chain, c), evidence+c.evidence
	}
	return chains
}

// lastGap returns the bytes between the latest cel's PRE0 and its rows.
func lastGap(found []*cel) int {
	if len(found) == 0 {
		return 0
	}
	last := found[len(found)-1]
	return max(last.rows-last.at-4, 0)
}

// rowsAfter returns the best reading of packed rows that start within reach of a header's end.
func (s *search) rowsAfter(h *header, reach int) (best cel, found bool) {
	for at := h.after; at <= h.after+reach && !s.edge(at); at += 4 {
		tried := h
		if at == h.at+4 && h.paired { // so that word is no PRE1
			tried = &header{signal: h.signal, at: h.at, flagsAt: nowhere, pixc: h.pixc, pre0: h.pre0}
		}
		if !s.opensRows(h, at) {
			continue
		}
		c, ok := s.fit(tried, at, 0)
		// A reading that starts one row late takes in what follows the cel, and may prove a little more by it.
		gain := c.evidence - best.evidence
		if ok && (!found || gain > 4 && best.evidence < goodEvidence || gain > 0 && s.doubtfulStart(&best)) {
			best, found = c, true
		}
		if found && best.evidence >= strongEvidence && s.row(best.rows, best.depth(), 0).worth() > 2 {
			break
		}
	}
	return best, found
}

// doubtfulStart reports whether a cel's first row may as well be words of its header.
func (s *search) doubtfulStart(c *cel) bool {
	r := s.row(c.rows, c.depth(), 0)
	if c.start <= max(c.after, c.at+8) {
		return r.worth() == 0 && s.word(c.rows) != 0 && (r.width == 0 || r.draws)
	}
	return r.worth() <= 1
}

// inGoodCompany returns the weak finds that have flags, or that lie next to cels which are stored as they are.
func (s *search) inGoodCompany(weak []cel, strong []*cel, gaps map[int]int) (found []*cel) {
	const fewRows = 4
	near := make(wordSet, len(s.claimed))
	for _, c := range strong {
		near.add(c.at)
		near.add(c.end - 4)
	}
	accept := func(c *cel) {
		neighbour := near.next(max(c.at-longestHeader, 0), c.at) < c.at
		if limit := min(c.end+longestHeader, s.size); near.next(c.end, limit) < limit {
			neighbour = true
		}
		usual := gaps[c.rows-c.at] > 0
		flagged := s.flagged(c.at, true) && c.rows == c.at+4
		telling := isTellingPair(c.pre0, c.pre1)
		isolated := c.evidence >= max(goodEvidence+someEvidence, rowsOf(c.pre0)/3) && rowsOf(c.pre0) >= 8 && c.rows == c.at+4 && s.steady(c)
		if !s.free(c.at, c.at+4) || !s.free(c.start, c.end) {
			return
		}
		if isolated || (flagged || telling) && c.evidence >= fewRows || usual && neighbour && (c.evidence >= fewRows || flagged || telling) {
			s.take(c)
			near.add(c.at)
			near.add(c.end - 4)
			gaps[c.rows-c.at]++
			found = append(found, c)
		}
	}
	for i := range weak {
		accept(&weak[i])
	}
	for i := range slices.Backward(weak) {
		accept(&weak[i])
	}
	return found
}

// steady reports whether most of a cel's rows are about as wide as the one before.
func (s *search) steady(c *cel) bool {
	var alike, drawn, before int
	for at := c.rows; at < c.end; {
		r := s.row(at, c.depth(), 0)
		if at += r.size; r.draws {
			if drawn++; similar(r.width, before) {
				alike++
			}
			before = r.width
		}
	}
	return 3*alike >= 2*drawn
}

func similar(a, b int) bool { return 4*max(a-b, b-a) <= max(a, b, 8) }

// unpackedAfterHeaders finds the unpacked cels whose pixels come soon after their CCB or their preamble.
func (s *search) unpackedAfterHeaders(ccbs []*header, packed []*cel) (found []*cel) {
	s.allow(scanWork)
	var whole, pairs []*header
	for _, h := range ccbs {
		if !h.used && h.mayBeUnpacked() {
			whole = append(whole, h)
		}
	}
	found = s.pixelsAfter(whole, packed)
	next := 0
	s.eachPreamble(func(at int) {
		if at < next || !isPair(s.word(at), s.word(at+4)) || len(pairs) > MaxCels {
			return
		}
		h := s.headerAt(at, Preamble)
		h.after = at + 8
		end := h.after + h.unpackedSize()
		if !h.paired || !s.spend(h.unpackedSize()>>7) || !s.free(at, end) {
			return
		}
		// Small integers make narrow pairs, but seldom with the bit that the SDK's tools set in PRE1.
		if isTellingPair(h.pre0, h.pre1) || h.pre1&0xF800 == 0x1000 && rowsOf(h.pre0) >= 4 || s.flagged(at, false) && rowsOf(h.pre0) > 1 {
			pairs = append(pairs, h)
			if h.pre1 > 0xFFFF {
				next = end
			}
		}
	})
	return append(found, s.pixelsAfter(pairs, packed)...)
}

// pixelsAfter finds the gap that these headers keep to their pixels, and then the cels that deserve belief.
func (s *search) pixelsAfter(headers []*header, packed []*cel) (found []*cel) {
	if len(headers) == 0 {
		return nil
	}
	gap := s.usualGap(headers, packed)
	var cels []cel
	for _, h := range headers {
		if c, ok := s.fitUnpacked(h, h.after+gap(h)); ok {
			cels = append(cels, c)
		}
	}
	follows := func(i int) bool {
		return i > 0 && i < len(cels) && cels[i].at >= cels[i-1].end && cels[i].at-cels[i-1].end <= longestHeader
	}
	credible := make([]bool, len(cels))
	for i := range cels {
		c := &cels[i]
		telling, flagged := isTellingPair(c.pre0, c.pre1), s.flagged(c.at, false)
		large := rowsOf(c.pre0) >= 8 && widthOf(c.pre1) >= 8
		chained := follows(i) && follows(i+1) || follows(i) && follows(i-1) || follows(i+1) && follows(i+2)
		between := s.afterCel(c.at) && s.claimed.next(c.end, min(c.end+longestHeader, s.size)) < c.end+longestHeader
		switch {
		case c.signal == WholeCCB:
			credible[i] = s.coherent(c) || chained || s.edge(c.end) || between
		case flagged:
			credible[i] = telling || chained || between || large && s.coherent(c)
		case telling:
			credible[i] = large && (chained || between || (c.depth() >= 4 || c.pre1&0x1000 != 0) && s.coherent(c)) || chained && c.pre1&0x1000 != 0
		default:
			credible[i] = large && (chained || between) && s.coherent(c)
		}
	}
	// Among other cels, a preamble is believed even if its picture is noisy.
	const company = 4
	believed := len(packed)
	for _, yes := range credible {
		if yes {
			believed++
		}
	}
	for i := range cels {
		c := &cels[i]
		inCompany := believed >= max(company, len(cels)/2) && isTellingPair(c.pre0, c.pre1) && rowsOf(c.pre0) >= 8
		if (credible[i] || inCompany) && s.free(c.start, c.end) && (c.signal == WholeCCB || s.free(c.at, c.at+4)) {
			s.take(c)
			found = append(found, c)
		}
	}
	return found
}

// afterCel reports whether claimed bytes end shortly before a position.
func (s *search) afterCel(at int) bool { return s.claimed.next(max(at-longestHeader, 0), at) < at }

func (s *search) fitUnpacked(h *header, at int) (cel, bool) {
	plain := *h
	if !h.hasFlags() {
		plain.flagsAt, plain.flags = h.at, celpix.PreambleInCCB
	}
	c, ok := s.fit(&plain, at, unbounded)
	c.flagsAt, c.flags = h.flagsAt, h.flags
	return c, ok
}

// usualGap returns the distance from header to pixels: that which packed cels keep, or under which the cels have the neatest ends.
func (s *search) usualGap(headers []*header, packed []*cel) func(*header) int {
	const sample, margin = 48, 0.06
	count := min(len(headers), sample)
	packed = spread(slices.DeleteFunc(slices.Clone(packed), func(c *cel) bool { return c.signal != headers[0].signal }), sample)
	limits := make([]int, count) // where the next header starts at the latest
	for n := range limits {
		if limits[n] = s.size; n*len(headers)/count+1 < len(headers) {
			next := headers[n*len(headers)/count+1]
			limits[n] = append(s.flagsBefore(next.at), next.at)[0]
		}
	}
	rate := func(gap func(*header) int) (sum float64) {
		for n, limit := range limits {
			h := headers[n*len(headers)/count]
			if c, ok := s.fitUnpacked(h, h.after+gap(h)); ok && c.end <= limit {
				sum += (1 + s.neatness(&c)) / float64(count)
			}
		}
		for _, c := range packed {
			h := c.header
			if h.signal == Preamble {
				h.after = h.at + 8
			}
			if max(c.start-h.after, 0) == gap(&h) {
				sum += 1 / float64(max(len(packed), 3))
			}
		}
		return sum
	}
	// The hardware's own form has no gap, and a few cels prove little against that.
	best := func(*header) int { return 0 }
	most := rate(best) + margin + 0.3/float64(count)
	for _, palette := range []func(*header) int{best, (*header).paletteSize, (*header).fullPaletteSize} {
		for _, chunkHeader := range []int{0, 4, 8, 12} {
			for extra := 0; extra <= longestHeader; extra += 4 {
				gap := func(h *header) int { return palette(h) + min(palette(h), 1)*chunkHeader + extra }
				if score := rate(gap); score > most+0.001 {
					best, most = gap, score
				}
			}
		}
	}
	return best
}

// findFlags gives cels the flags near their preambles. Colours can look like flags, so the commonest distance wins.
func (s *search) findFlags(cels []*cel) {
	candidates, votes := make([][]int, len(cels)), make(map[int]int)
	for i, c := range cels {
		if c.hasFlags() {
			continue
		}
		places := s.flagsBefore(c.at)
		for at := c.at + 4; at < c.start; at += 4 {
			places = append(places, at)
		}
		for _, at := range places {
			if flags := s.word(at); looksLikeFlags(flags) && flags&celpix.Packed != 0 == c.packed {
				candidates[i] = append(candidates[i], at-c.at)
				votes[at-c.at]++
			}
		}
	}
	for i, c := range cels {
		if len(candidates[i]) == 0 {
			continue
		}
		distance := slices.MaxFunc(candidates[i], func(a, b int) int { return cmp.Compare(votes[a], votes[b]) })
		natural := distance == -4 || distance == -4-c.paletteSize() || distance == -4-c.fullPaletteSize()
		if natural || 8*votes[distance] >= len(cels) {
			c.flagsAt, c.flags = c.at+distance, s.word(c.at+distance)
			s.claim(c.flagsAt, c.flagsAt+4)
		}
	}
	for _, c := range cels {
		for at := c.at - longestHeader; at < c.start && c.signal != WholeCCB && c.depth() >= 8; at += 4 {
			if w := s.word(at); looksShaded(w) && w&0xFF00 == 0x3F00 && !s.edge(at) {
				c.pixc = w
			}
		}
	}
}
