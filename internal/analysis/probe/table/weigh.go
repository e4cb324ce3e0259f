package table

// A frame is what the words around a table say of it.
type frame struct {
	count    word
	counts   countKind
	pointer  word
	pointsAt int64 // bytes before the table
	bits     float64
}

// A countKind says how a word gives the number of records.
type countKind int

const (
	countRecords countKind = iota
	countMembers           // there is one more record, which closes the last member
	countBytes
	countEnd // where the table ends
)

// An edge says how well the members meet what lies before or after them.
type edge int

const (
	edgeOpen     edge = iota
	edgeDeclared      // something else lies between, but a word or a count explains it
	edgeNear          // only padding or a closing record lies between
	edgeExact
)

// weigh sets the evidence for a reading, and reports whether it is possible.
func (s *search) weigh(r *reading, d *draft, w *witness) bool {
	s.work -= 20
	low, high := r.base+r.low, r.base+r.high
	inHole := r.start >= r.hole.from+r.base && r.end <= r.hole.to+r.base
	if !s.apart() && low < r.end && high > r.start && !inHole {
		return false
	}
	r.frame = s.frameOf(r, d)
	r.bits = r.tilingBits + r.frame.bits + r.name.bits - log2(r.rows.stride) - oddness(&r.columns)
	r.last = high
	if !r.size.present() && !s.closeOffsets(r) {
		return false
	}
	explained := r.filled + r.last - high
	if !s.apart() {
		explained += r.end - r.start
	}
	r.share = min(float64(explained)/float64(s.data.size), 1)
	if r.share < 0.25 {
		return false
	}
	r.bits += s.weighEdges(r) - 24*(1-r.share)
	if r.frame.count.present() && r.frame.count.at < 16 && r.links >= 8 && r.cut == (cut{d.core.lo, d.core.hi - 1}) {
		r.bits += 30 // a record past the count may tile too, as one for a list of names does
	}
	if !r.frame.count.present() && (r.links > 0 || r.ends.hi < d.core.hi-1 && r.start > r.low) {
		r.bits -= 4 * float64(min(max(r.lo-d.core.lo, 0)+max(d.core.hi-r.hi, 0), 4)) // nothing says that these neighbours are no members
	}
	r.bits -= 5 * float64(r.droppedOffsets(d))
	if r.bits < 4 {
		return false
	}
	r.testimony = w.hear(r.base)
	if r.base > 0 && r.base <= 64 && r.gap == 0 && r.offset.present() && (r.low >= r.end || r.high <= r.start && r.low > 0) {
		// Members that start alike are often alike a few bytes further in too.
		r.testimony.bits = min(r.testimony.bits, w.hear(0).bits+2)
		if w.hear(0).inner.size.present() {
			r.bits -= 16
		}
	}
	r.bits += r.testimony.bits
	return true
}

// droppedOffsets counts the numbers just before a table of offsets alone that would make good first offsets,
// and are not explained otherwise.
func (r *reading) droppedOffsets(d *draft) (dropped int) {
	if r.size.present() || r.lo <= d.core.lo {
		return 0
	}
	for _, e := range d.in(cut{max(d.core.lo, r.lo-2), r.lo}) {
		at := r.rows.at(e.record, r.offset.at)
		explained := r.frame.count.present() && at == r.frame.count.at || r.baseWord.present() && at == r.baseWord.at
		if e.full() && !explained && e.start < r.low && (r.base+e.start >= r.end || r.base+r.high < r.start) {
			dropped++
		}
	}
	return dropped
}

// oddness is what a reading pays for its rarer freedoms.
func oddness(c *columns) (bits float64) {
	if c.unit > 1 {
		bits += 3
	}
	if c.unit > 1 && c.unit != 2048 && c.unit != 512 {
		bits += 5
	}
	for _, f := range [...]field{c.offset, c.size} {
		if f.present() && f.width < 4 {
			bits += 1 + float64(f.width%2)
		}
	}
	if !c.offset.present() || !c.size.present() {
		bits += log2(c.rows.stride/max(c.offset.width, c.size.width)) * float64(4-max(c.offset.width, c.size.width)) / 2
	}
	if c.rows.origins == nil && c.rows.stride%2 == 0 && c.rows.first%2 == 1 {
		bits += 4
	}
	if c.sizeRows != nil {
		bits += 4
	}
	if c.rows.loose {
		bits += 16
	}
	return bits
}

// frameOf looks for the table's place, length and count among the words around it.
func (s *search) frameOf(r *reading, d *draft) (f frame) {
	count := int64(r.count())
	if r.rows.loose {
		count = int64(r.distinct)
	}
	worth := min(2+2*log2(count), 14)
	if r.ends.hi < r.hi-1 && r.name.namedEmpty == 0 {
		worth = max(worth-6, 2) // among empty slots, any count would fit
	}
	try := func(w word, kind countKind, bits float64) {
		if w.present() && !w.likely() && w.at+int64(w.kind.width) != r.start {
			bits -= 4
		}
		if w.present() && bits > f.bits && !r.placesDroppedMember(w, d) {
			f.count, f.counts, f.bits = w, kind, bits
		}
	}
	if w := s.before(r.start, count, r.big()); w.at+int64(w.kind.width) == r.start {
		try(w, countRecords, worth+float64(w.kind.width)/2)
	} else {
		try(w, countRecords, worth)
	}
	try(s.declared(count, r), countRecords, worth)
	if !r.size.present() {
		closing := worth - 3
		if r.base+r.high == s.data.size {
			closing = worth
		}
		try(s.declared(count-1, r), countMembers, closing)
	}
	if length := r.end - r.start; length != s.index.size {
		try(s.declared(length, r), countBytes, worth-1)
		try(s.before(r.start, length, r.big()), countBytes, worth-1)
	}
	if r.end != s.index.size && r.end != r.base {
		try(s.declared(r.end, r), countEnd, worth-3)
	}
	for _, back := range [...]int64{0, 4, 2, 8} {
		if r.start-back <= 8 || back > 0 && f.count.at != r.start-back && f.count.at != r.start-4 {
			continue
		}
		w := s.declared(r.start-back, r)
		if w.present() && w.at != f.count.at && (w.likely() || w.kind.width == 4 && w.value > 256) && !r.placesDroppedMember(w, d) {
			f.pointer, f.pointsAt = w, back
			f.bits += min(log2(r.start)-log2(w.value&-w.value)/2, float64(4*w.kind.width))
			break
		}
	}
	return f
}

// placesDroppedMember reports whether a word is the offset or the size in a record that the reading leaves out, though its
// member lies between the table and the others. Such a word is explained already, and says nothing of the table.
func (r *reading) placesDroppedMember(w word, d *draft) bool {
	const mostDropped = 40
	if !r.size.present() || !r.offset.present() || r.lo <= d.core.lo {
		return false
	}
	for _, e := range d.in(cut{max(d.core.lo, r.lo-mostDropped), r.lo}) {
		isField := w.at == r.rows.at(e.record, r.offset.at) || w.at == r.rows.at(e.record, r.size.at)
		if isField && e.full() && r.base+e.start >= r.end && e.end() <= r.low {
			return true
		}
	}
	return false
}

// closeOffsets ends the last member of a table that has no sizes.
func (s *search) closeOffsets(r *reading) bool {
	high := r.base + r.high
	r.last = s.data.size
	if !s.apart() && r.base+r.low < r.start {
		r.last = r.start - r.frame.pointsAt
		if w := r.frame.count; w.at+int64(w.kind.width) == r.start && !r.frame.pointer.present() {
			r.last = w.at
		}
	}
	mean := r.filled / int64(r.distinct-1)
	switch {
	case r.last <= high:
		return r.last == high && r.distinct > 2
	case r.frame.count.present() && r.frame.counts == countMembers:
		r.last = high
		r.bits -= 6
	case r.last-high == r.lastStep:
		r.bits += 6
	default:
		// A last member that dwarfs the others is a sign that the numbers stop short of the file.
		r.bits -= 3 * max(log2((r.last-high)/mean)-3, 0)
	}
	return true
}

// meet weighs how nearly one thing ends where the next starts.
func (s *search) meet(r *reading, end, start int64) (edge, float64) {
	sure := min(log2(s.data.size), 20)
	if !r.offset.present() && !r.frame.count.present() {
		sure = min(sure, log2(r.high/int64(r.distinct))) // the sum had to pass this place with some record
	}
	grain := max(r.align, r.unit)
	switch {
	case start < end:
		return edgeOpen, 0
	case start == end:
		return edgeExact, sure - log2(grain)/2
	case start == roundUp(end, grain):
		return edgeExact, max(sure-log2(grain), 4)
	}
	for _, align := range [...]int64{4, 16, 32, 512, 2048, 4096} {
		if start == roundUp(end, align) && (r.offset.present() || s.data.blank(end, start)) {
			return edgeNear, max(sure-log2(align)-2, 3)
		}
	}
	switch {
	case start-end <= int64(min(r.rows.stride, 64))+8 && r.offset.present():
		return edgeNear, max(sure-log2(start-end)-4, 2)
	case start-end >= 16 && s.data.blank(end, start):
		return edgeNear, 6
	}
	return edgeOpen, 0
}

// weighHead looks at how the first member meets what lies before it. cost is what the table's own place takes from that.
func (s *search) weighHead(r *reading) (bits, cost float64) {
	low, tableEnd := r.base+r.low, r.endWithSizes()
	switch {
	case s.apart():
		r.head, bits = s.meet(r, 0, max(low-r.gap, 0))
		bits = min(bits, 4) - 2*log2(1+r.start/4) - log2(1+s.index.size-r.end)
	case low >= r.end:
		r.head, bits = s.meet(r, tableEnd, low)
		if r.gap > 0 && low-r.gap == tableEnd {
			r.head, bits = s.meet(r, tableEnd, low-r.gap)
		}
		between, count := low-tableEnd, int64(r.count())
		if r.head == edgeOpen && r.isCounted() && between > 0 && between%count == 0 && between <= 300*count {
			r.head, bits = edgeDeclared, log2(count) // a second list, with an entry for each record
		}
		if r.head == edgeOpen && s.declared(low, r).present() {
			r.head, bits = edgeDeclared, 8
		}
		if !r.frame.pointer.present() {
			cost = log2(1 + r.start/8)
		}
	default:
		r.head = edgeOpen
		if low <= max(64, r.align, r.unit) || s.declared(low, r).present() {
			r.head, bits = edgeNear, 6-log2(1+low/max(r.align, 16))/2
		}
		if !r.frame.pointer.present() {
			cost = log2(1+(s.index.size-r.end)/4) - 4
		}
	}
	return bits, cost
}

// weighTail looks at how the last member meets the file's end, or a table that comes last.
func (s *search) weighTail(r *reading) (bits float64) {
	r.tail = edgeOpen
	if r.last != r.base+r.high {
		return 0
	}
	limit := s.data.size
	if !s.apart() && r.base+r.low < r.end && r.last <= r.start {
		limit = r.start - r.frame.pointsAt
	}
	r.tail, bits = s.meet(r, r.last, limit)
	if r.gap > 0 && r.last+r.gap == limit {
		r.tail, bits = s.meet(r, r.last+r.gap, limit)
	}
	if r.tail == edgeOpen && (s.declared(r.last, r).present() || r.base > 0 && s.declared(r.high, r).present()) {
		r.tail, bits = edgeDeclared, 10
	}
	return bits
}

// endWithSizes returns where the table ends, with any array of sizes after it.
func (r *reading) endWithSizes() int64 {
	if r.sizeRows == nil {
		return r.end
	}
	return max(r.end, r.sizeRows.at(r.hi, 0))
}

// weighEdges looks at how the members meet the table and the file's ends, less what the choice of base took from that.
func (s *search) weighEdges(r *reading) float64 {
	head, cost := s.weighHead(r)
	tail := s.weighTail(r)
	switch r.baseFrom {
	case fromTableEnd:
		cost += 3
		if r.low == 0 {
			head = 6
		}
		if tableEnd := r.endWithSizes(); r.base != tableEnd && r.base != roundUp(tableEnd, max(r.align, r.unit)) {
			cost += 3
		}
	case fromTable, fromGap:
		cost += 3
	case fromWord, fromLength:
		cost, head = cost+2, min(head, 6)
	case fromChunk:
		r.head, head = edgeExact, min(log2(s.data.size), 20)+6
		cost += 3
	case fromHeader:
		cost += log2(r.base) + 8
	case fromEnd:
		cost += tail + 2
		if r.low == 0 {
			cost -= 3
		}
		if r.low == 0 && r.head == edgeNear {
			head = min(head, 6)
		}
	}
	if r.base%min(r.align, 2048) != 0 && r.baseFrom != fromGap {
		cost += 4
	}
	if r.head == edgeOpen && (r.base > 0 || !r.size.present()) {
		cost += 8
	}
	if r.start == 0 {
		cost -= 3
	}
	return head + tail - cost
}
