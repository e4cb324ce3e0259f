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
		case !ok:
		case c.evidence >= strongEvidence, c.evidence >= goodEvidence && (reach == longestHeader || s.flagged(at, true)):
			gaps[c.rows-at]++
			keep(c)
		default:
			weak = append(weak, c)
		}
	})
	return append(found, s.inGoodCompany(weak, found, gaps)...)
}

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
		if ok && (!found || c.evidence > best.evidence && (s.word(best.rows) == 0 || c.evidence > best.evidence+4 || !s.row(best.rows, best.depth(), 0).tidy)) {
			best, found = c, true
		}
		if found && best.evidence >= strongEvidence && s.row(best.rows, best.depth(), 0).worth() > 1 {
			break
		}
	}
	return best, found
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
		isolated := c.evidence >= goodEvidence+someEvidence && c.rows == c.at+4 && s.steady(c)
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
func (s *search) unpackedAfterHeaders(ccbs []*header) (found []*cel) {
	s.allow(scanWork)
	var whole, pairs []*header
	for _, h := range ccbs {
		if !h.used && h.mayBeUnpacked() {
			whole = append(whole, h)
		}
	}
	found = s.pixelsAfter(whole)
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
	return append(found, s.pixelsAfter(pairs)...)
}

// pixelsAfter finds the gap that these headers keep to their pixels, and then the cels that deserve belief.
func (s *search) pixelsAfter(headers []*header) (found []*cel) {
	gap := s.usualGap(headers)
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
	for i := range cels {
		if c := &cels[i]; credible[i] && s.free(c.start, c.end) && (c.signal == WholeCCB || s.free(c.at, c.at+4)) {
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

// usualGap returns the distance from header to pixels under which the cels have the neatest ends.
func (s *search) usualGap(headers []*header) func(*header) int {
	const sample, margin = 48, 0.04
	best, most := func(*header) int { return 0 }, -1.0
	for _, palette := range []func(*header) int{best, (*header).paletteSize, (*header).fullPaletteSize} {
		for extra := 0; extra <= longestHeader; extra += 4 {
			var sum float64
			count := min(len(headers), sample)
			for n := range count {
				i := n * len(headers) / count
				h := headers[i]
				c, ok := s.fitUnpacked(h, h.after+palette(h)+extra)
				if ok && (i+1 == len(headers) || c.end <= headers[i+1].at) {
					sum += 1 + s.neatness(&c)
				}
			}
			mean := sum / float64(max(count, 1))
			if most < 0 { // the hardware's own form has no gap, and a few cels prove little against that
				mean += margin + 0.3/float64(max(count, 1))
			}
			if mean > most {
				best, most = func(h *header) int { return palette(h) + extra }, mean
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
