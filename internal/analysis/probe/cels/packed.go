package cels

import (
	"cmp"
	"slices"
)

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
		case c.evidence >= max(strongEvidence, rowsOf(c.pre0)/3),
			c.evidence >= goodEvidence && (reach == longestHeader || s.flagged(at, true)):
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
	const anyDepth = 0
	usual := make(map[kind]int) // the distance from PRE0 to the rows
	blank := func(c *cel) bool { return s.row(c.rows, c.depth(), 0).width == 0 }
	for _, c := range cels {
		if !blank(c) {
			usual[kind{c.signal, c.coded(), c.depth()}] = c.start - c.at
			usual[kind{c.signal, c.coded(), anyDepth}] = c.start - c.at
		}
	}
	for _, c := range cels {
		gap := cmp.Or(usual[kind{c.signal, c.coded(), c.depth()}], usual[kind{c.signal, c.coded(), anyDepth}])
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
	near := s.newWordSet()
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
		proves := c.evidence >= max(goodEvidence+someEvidence, rowsOf(c.pre0)/3)
		isolated := proves && rowsOf(c.pre0) >= 8 && c.rows == c.at+4 && s.steady(c)
		if !s.free(c.at, c.at+4) || !s.free(c.start, c.end) {
			return
		}
		marked, enoughRows := flagged || telling, c.evidence >= fewRows
		if isolated || marked && enoughRows || usual && neighbour && (marked || enoughRows) {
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
		at += r.size
		if r.draws {
			drawn++
			if similar(r.width, before) {
				alike++
			}
			before = r.width
		}
	}
	return 3*alike >= 2*drawn
}

func similar(a, b int) bool { return 4*max(a-b, b-a) <= max(a, b, 8) }
