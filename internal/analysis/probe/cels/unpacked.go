package cels

import (
	"slices"

	"github.com/trowel/trowel/internal/codec/celpix"
)

// sdkBit is the bit of PRE1 that the SDK's tools set.
const sdkBit = 0x1000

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
		// Small integers make narrow pairs, but seldom with the SDK's bit.
		byTheSDK := h.pre1&0xF800 == sdkBit && rowsOf(h.pre0) >= 4
		if isTellingPair(h.pre0, h.pre1) || byTheSDK || s.flagged(at, false) && rowsOf(h.pre0) > 1 {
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
	cels := make([]cel, 0, len(headers))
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
			byTheSDK := c.pre1&sdkBit != 0
			credible[i] = large && (chained || between || (c.depth() >= 4 || byTheSDK) && s.coherent(c)) || chained && byTheSDK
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
		limits[n] = s.size
		if n*len(headers)/count+1 < len(headers) {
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
	best := noGap
	most := rate(best) + margin + 0.3/float64(count)
	for _, palette := range paletteGaps {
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
