package table

import (
	"bytes"
	"cmp"
	"math"
	"slices"
)

// A chain is one way in which headers may lead from each member to the next.
type chain struct {
	header int       // its length, without any name of varying length
	names  *nameKind // nil unless it has such a name
	size   field
	align  int64
}

// chains tries archives with no table, in which each member follows a header that gives its size.
func (s *search) chains(width int) {
	reach, longest := int64(320), 320
	aligns, sectors := []int64{1, 2, 4, 8, 16}, []int64{512, 2048}
	if width == 2 {
		reach, longest = 64, 64
		aligns, sectors = aligns[:3], nil
	}
	longest = min(longest, int(s.data.size/4))
	for at := int64(0); at < min(reach, s.index.size) && !s.stopped(); at++ {
		for _, big := range []bool{false, true} {
			f := field{width: width, big: big}
			if size := s.index.number(at, f); size == 0 || size >= s.data.size {
				continue
			}
			for header := 0; header <= longest; header++ {
				for _, align := range aligns {
					s.hop(chain{header: header, size: f, align: align}, at)
				}
			}
			for _, sector := range sectors {
				s.hop(chain{header: int(sector), size: f, align: sector}, at)
			}
		}
	}
}

// textChains tries sizes that are written in digits.
func (s *search) textChains() {
	kinds := []field{{width: 10, radix: 10}, {width: 8, radix: 10}, {width: 6, radix: 10}, {width: 12, radix: 8}, {width: 8, radix: 16}}
	for at := int64(0); at < min(200, s.index.size) && !s.stopped(); at++ {
		for _, f := range kinds {
			if s.index.number(at, f) >= s.data.size {
				continue
			}
			for header := f.width; header <= min(160, int(s.data.size/4)) && s.index.number(at, f) > 0; header++ {
				for _, align := range [...]int64{1, 2, 4} {
					s.hop(chain{header: header, size: f, align: align}, at)
				}
			}
			s.hop(chain{header: 512, size: f, align: 512}, at)
		}
	}
}

// namedChains tries headers that hold a name of varying length.
func (s *search) namedChains() {
	const mostFixed = 40
	s.eachName(0, 96, func(at int64, kind nameKind) {
		if kind.pad == 2 || kind.pad == 8 {
			return
		}
		r := rows{origins: []span{{at, s.nameEnd(at, kind)}}, names: &kind}
		for offset := -24; offset <= 24 && !s.stopped(); offset++ {
			for _, f := range [...]field{{at: offset, width: 4}, {at: offset, width: 4, big: true}, {at: offset, width: 2}} {
				if size := s.cell(&r, 0, f); offset < 0 && f.end() > 0 || size == 0 || size > s.data.size {
					continue
				}
				for fixed := max(f.end(), -f.at, kind.lengthBack); fixed <= mostFixed; fixed++ {
					for _, align := range [...]int64{1, 2, 4} {
						s.hop(chain{header: fixed, names: &kind, size: f, align: align}, at)
					}
				}
			}
		}
	})
}

// hop goes from one header's origin to the next. How much of a header lies after its origin shows at the end of the file.
func (s *search) hop(c chain, at int64) {
	if s.stopped() {
		return
	}
	s.origins, s.column = s.origins[:0], s.column[:0]
	step := int64(c.header)
	tiny, padded := 0, false
	for len(s.origins) < maxRecords && tiny <= 3+len(s.origins)/4 {
		origin := span{at, at}
		if c.names != nil {
			if origin.to = s.nameEnd(at, *c.names); origin.to == 0 {
				break
			}
		}
		offset := origin.to + int64(c.size.at)
		if c.size.at < 0 {
			offset = at + int64(c.size.at)
		}
		size := s.index.number(offset, c.size)
		if origin.to+size > s.data.size+64 || size+step < int64(c.size.width) {
			break
		}
		if size < 8 {
			tiny++
		}
		padded = padded || size%c.align != 0
		s.origins = append(s.origins, origin)
		s.column = append(s.column, extent{start: origin.to, size: size, record: len(s.column)})
		at = origin.to + roundUp(size, c.align) + step
	}
	// Zeros at the end of the file read as empty members.
	count := len(s.column)
	for count > 0 && s.column[count-1].size == 0 && s.data.blank(s.origins[count-1].from-step/2, s.data.size) {
		count--
	}
	if count < 3 || c.align > 1 && !padded {
		return
	}
	// A hop that overshoots has read a trailer.
	if s.column[count-1].end() > s.data.size+int64(c.size.width)+16 {
		count--
	}
	left := s.data.size - s.column[count-1].end()
	reachesEnd := left <= 2*step+c.align+16
	fillsMost := count >= 8 && c.size.width > 2 && left < s.data.size/2
	if reachesEnd || fillsMost || s.data.blank(s.data.size-left+step, s.data.size) {
		s.weighChain(c, s.origins[:count], s.column[:count])
	}
}

// weighChain settles where the headers start, and keeps the readings.
func (s *search) weighChain(tried chain, origins []span, hops []extent) {
	s.work -= int64(40 + len(hops))
	changes := 0
	for i := 1; i < len(hops); i++ {
		if hops[i].size != hops[i-1].size && hops[i].size >= 16 {
			changes++
		}
	}
	if changes < 2 || distinctSizes(hops) < min(len(hops), 12)/3+1 {
		return
	}
	c := columns{chain: true, size: tried.size, align: tried.align, unit: 1, sizeUnit: 1}
	c.rows = &rows{stride: tried.header, names: tried.names, origins: origins}
	step, last := int64(c.rows.stride), hops[len(hops)-1]
	exact := []int64{s.data.size - last.end(), s.data.size - last.start - roundUp(last.size, c.align)}
	if 2*int64(len(hops))*step > s.data.size && step < 512 {
		return
	}
	names := s.findNames(&c, hops)
	afters := append(slices.Clone(exact), int64(max(c.size.end(), 0)), step-origins[0].from)
	for _, name := range names {
		afters = append(afters, step+int64(name.at))
	}
	for i, after := range afters {
		r := reading{search: s, columns: c, cut: cut{0, len(hops)}, lead: int(step - after)}
		r.start = origins[0].from - int64(r.lead)
		inside := after >= int64(c.size.end()) || step == 0 && r.lead <= 16
		if !inside || r.lead < max(-c.size.at, 0) || r.start < 0 || slices.Contains(afters[:i], after) {
			continue
		}
		r.tail = edgeOpen
		if slices.Contains(exact, after) {
			r.tail = edgeExact
		}
		s.settleChain(&r, hops, names, changes)
	}
}

func (s *search) settleChain(r *reading, hops []extent, names []nameField, changes int) {
	after := int64(r.rows.stride - r.lead)
	// A size that counts its own header leaves the member what follows the size.
	r.gap = max(int64(r.size.end())-after, 0)
	for _, e := range hops {
		e.start, e.size = e.start+after+r.gap, e.size-r.gap
		if e.size < 0 || e.end() > s.data.size {
			return
		}
		r.extents = append(r.extents, e)
	}
	count := len(hops)
	r.tiling = tiling{low: r.extents[0].start, high: r.extents[count-1].end(), ends: cut{0, count - 1}, distinct: count, links: count - 1}
	r.end, r.last = r.low, r.high
	r.head = edgeExact
	r.share = float64(r.high-r.start) / float64(s.data.size)
	r.name = s.nameWithin(r, names)
	if r.name.count == 0 && s.opensWithOffsets(r) {
		return
	}
	alike := s.headerLikeness(r)
	// Bare sizes from the start to the very end take no freedoms, so they need less.
	bare := r.rows.stride == r.size.width && r.start <= 8 && r.tail == edgeExact
	if alike < 2.5 && r.name.count == 0 && !bare {
		return
	}
	r.tilingBits = taper(alike*float64(changes), 80) + s.weighLanding(r)
	r.bits = r.tilingBits + r.name.bits - log2(r.align) - log2(r.rows.stride) - 2*log2(1+r.start/4) - 24*(1-r.share)
	if r.start == 0 {
		r.bits += 4
	}
	if r.name.count > 0 && r.name.at == -r.lead {
		r.bits += 3
	}
	if w := s.declared(int64(count), r); w.present() {
		r.frame = frame{count: w, bits: min(2+2*log2(count), 12)}
	}
	r.bits += r.frame.bits
	if r.bits < leastBits/2 {
		return
	}
	sample := slices.DeleteFunc(slices.Clone(spread(r.extents, sampleSize)), func(e extent) bool { return e.size < 4 })
	r.testimony = s.testify(&r.columns, sample)
	if r.tail != edgeExact {
		r.testimony.bits = min(r.testimony.bits, 10) // a piece of the header would make members start alike too
	}
	r.bits += r.testimony.bits
	if r.bits >= leastBits {
		r.rows = &rows{stride: r.rows.stride, names: r.rows.names, origins: slices.Clone(r.rows.origins)}
		s.dropMap(r)
		s.keep(r)
	}
}

// weighLanding sets how a chain meets the file's end. To land there by chance is the less likely the longer the hops are.
func (s *search) weighLanding(r *reading) float64 {
	bits := log2(s.data.size / int64(r.count()*max(r.rows.stride, 8)))
	switch {
	case r.tail == edgeExact:
		return bits + 4
	case s.data.blank(r.high+r.align-1, s.data.size):
		r.tail = edgeNear
		return bits - 3
	case s.data.size-r.high <= int64(r.rows.stride)+16:
		r.tail = edgeNear
		return bits - 6
	}
	return -8
}

// headerLikeness returns the bits by which a header stands out from the members' bytes:
// by a size that is in range, and by other bytes that all headers share.
func (s *search) headerLikeness(r *reading) (bits float64) {
	const controls = 48
	sample := spread(r.extents, 16)
	largest := slices.MaxFunc(r.extents, bySize).size
	smallest := slices.MinFunc(r.extents, bySize).size
	// Each control lies in some member, at the phase of its header.
	var offsets [controls]int64
	for i := range offsets {
		e := sample[i%len(sample)]
		origin := r.rows.origin(e.record).to
		step, steps := int64(1+i/len(sample)), int64(2+controls/len(sample))
		offsets[i] = origin + (e.end()-origin)*step/steps&^3
	}
	rarity := func(at int, f field, passes func(int64) bool) float64 {
		passed := 0.5
		for _, offset := range offsets {
			if passes(s.data.number(offset+int64(at), f)) {
				passed++
			}
		}
		return max(math.Log2(controls/passed)-0.5, 0)
	}
	bits = rarity(r.size.at, r.size, func(size int64) bool { return size <= 2*largest && size >= smallest/2 })
	for _, at := range []int{r.size.at - 4, r.size.end()} {
		tag := field{at: at, width: 4, big: true}
		lacksTag := func(e extent) bool { return !isTag(s.cell(r.rows, e.record, tag)) }
		if at >= -r.lead && tag.end() <= max(r.rows.stride-r.lead, 4) && !slices.ContainsFunc(sample, lacksTag) {
			bits += rarity(at, tag, isTag)
		}
	}
	one, zeros := field{width: 1}, 0.0
	for at := -min(r.lead, 32); at < min(max(r.rows.stride-r.lead, 0), 32); at++ {
		common, odd := s.data.number(r.rows.at(sample[len(sample)/2].record, at), one), 0
		for i := 0; i < len(sample) && odd <= len(sample)/8; i++ {
			if s.data.number(r.rows.at(sample[i].record, at), one) != common {
				odd++
			}
		}
		if odd > len(sample)/8 || at >= r.size.at && at < r.size.end() {
			continue
		}
		if common != 0 && odd == 1 && r.start > 16 && s.data.number(r.rows.at(0, at), one) != common {
			return 0 // a hop from anywhere may land on a real header by chance
		}
		if worth := rarity(at, one, func(b int64) bool { return b == common }); common == 0 {
			zeros = max(zeros, worth/2)
		} else {
			bits += worth / 2
		}
	}
	return min(bits+zeros, 12)
}

// opensWithOffsets reports whether what passes for the first member is a table of where the others lie.
func (s *search) opensWithOffsets(r *reading) bool {
	found := 0
	for at := r.start; at < min(r.start+64, r.extents[0].end()); at += 2 {
		value := s.data.number(at, field{width: 4, big: r.big()}) + int64(r.lead)
		if value == r.rows.origins[1].from || value == r.rows.origins[2].from {
			found++
		}
	}
	return found >= 2
}

func bySize(a, b extent) int { return cmp.Compare(a.size, b.size) }

// isTag reports whether four bytes are a capital letter and then letters, digits or spaces.
func isTag(word int64) bool {
	text := []byte{byte(word >> 24), byte(word >> 16), byte(word >> 8), byte(word)}
	return text[0] >= 'A' && text[0] <= 'Z' && !slices.ContainsFunc(text, func(b byte) bool { return b != ' ' && !isNameByte(b) })
}

// dropMap leaves out a first member that only repeats the headers of the others.
func (s *search) dropMap(r *reading) {
	first, header := r.extents[0], r.rows.stride
	if first.size != int64((r.count()-1)*header) || header > overlap {
		return
	}
	if bytes.Equal(s.data.bytes(first.start, header), s.data.bytes(r.extents[1].start-int64(header), header)) {
		r.lo, r.extents, r.start = 1, r.extents[1:], r.extents[1].start-int64(header)
		r.bits += 30
	}
}
