package cels

import "encoding/binary"

// The packets of a packed row.
const (
	packetEnd = iota
	packetLiteral
	packetClear
	packetRepeat
)

// Evidence is counted in about the bits of luck that other data would need.
const (
	someEvidence   = 8
	goodEvidence   = 16
	strongEvidence = 40
)

// A row is one reading of bytes as a packed row.
type row struct {
	size, width int
	valid       bool // its packets end about where its length says
	draws       bool
	overlaps    bool // its last packet ends in the next row
	snug        bool // it wastes no word
	padded      bool // it wastes words, but after its stated width or as zeros
	tidy        bool // it is snug, and no packet merely continues the one before
	zeros       bool // nothing but zeros comes right after its packets
	clean       bool // it has several packets, and then a whole byte of zeros
}

// worth returns the evidence that a row gives. A long one is less likely to end in the right place by chance.
func (r row) worth() int {
	switch {
	case !r.valid || !r.draws:
		return 0
	case !r.tidy && r.snug && r.clean && r.size > 16: // some packers are lazy
		return 2
	case !r.tidy:
		return 0
	case r.size <= 8 && r.clean:
		return 2
	case r.size <= 8:
		return 1
	case r.size <= 16 || r.overlaps:
		return 3
	}
	return 4
}

// row reads a packed row, which ends at the width if that is not 0.
func (s *search) row(at, depth, width int) (r row) {
	if at+8 > s.size {
		return r
	}
	data := s.data[at:]
	pos, words := 8, int(data[0])+2
	if depth >= 8 {
		pos, words = 16, int(binary.BigEndian.Uint16(data))+2
	}
	if words > 0x3FF+2 || at+4*words > s.size {
		return r
	}
	r.size, r.tidy = 4*words, true
	end, open, packets := 32*words, packetEnd, 0
	for ; pos+2 < end && (width == 0 || r.width < width); packets++ {
		packet := bitsAt(data, pos)
		kind, count := packet>>6, packet&63+1
		if kind == packetEnd {
			break
		}
		r.tidy = r.tidy && kind != open
		pos, open, r.width = pos+8, kind, r.width+count
		switch kind {
		case packetLiteral:
			pos, r.draws = pos+count*depth, true
		case packetRepeat:
			pos, open, r.draws = pos+depth, packetEnd, true
		}
		if count >= 63 {
			open = packetEnd
		}
	}
	s.work -= 10 + 4*packets
	const word, spare = 32, 16
	left := end - pos
	r.overlaps, r.snug = left < 0, left < word+spare
	r.tidy = r.tidy || width > 0 && r.width == width
	r.zeros = left >= 0 && bitsAt(data, pos)>>max(8-left, 0) == 0
	r.clean = packets > 1 && left >= 8 && r.zeros
	r.valid = left >= -word && r.width <= maxWidth && (width == 0 || r.width <= width)
	if left >= word+spare && words > 2 {
		r.tidy, r.padded = false, r.valid && (width > 0 && r.width == width || s.blank(at+(pos+15)>>3, at+r.size))
		r.valid = r.valid && (r.padded || left < 2*word+spare && packets > 0)
	}
	return r
}

// bitsAt returns the eight bits from a position on.
func bitsAt(data []byte, pos int) int {
	return int(binary.BigEndian.Uint16(data[pos>>3:])>>(8-pos&7)) & 0xFF
}

func (s *search) blank(from, to int) bool {
	for at := from; at < to; at++ {
		if s.data[at] != 0 {
			s.work -= at - from
			return false
		}
	}
	s.work -= to - from
	return true
}

// fitPacked reads as many rows as a cel's preamble promises. The header's width counts only if the rows agree with it.
func (s *search) fitPacked(c *cel) bool {
	return c.width > 0 && s.readRows(c, c.width) || s.readRows(c, 0)
}

func (s *search) readRows(c *cel, width int) bool {
	const mostOfShort = 20
	var widest, evidence, short, drawn, doubts int
	var overlaps bool
	at, before := c.rows, c.rows
	for y := range rowsOf(c.pre0) {
		r := s.row(at, c.depth(), width)
		if r.size == 0 || !s.spend(5) || !s.free(at, at+r.size) {
			return false
		}
		switch {
		case !r.valid && (width > 0 || evidence < someEvidence):
			return false
		case !r.valid:
			doubts += 8
		case r.width == 0 && s.word(at)&0xFFFF != 0, r.draws && !r.tidy && !r.padded && (!r.snug || r.size <= 16):
			doubts++
		case y == 0 || !s.sameRow(at, before, r.size):
			if r.size > 8 || short < mostOfShort { // a table of small numbers makes any number of short rows
				evidence += r.worth()
			}
			if r.size <= 8 {
				short += r.worth()
			}
		}
		if doubts > 8+evidence/2 {
			return false
		}
		if r.valid {
			widest, overlaps = max(widest, r.width), overlaps || r.overlaps
		}
		if r.draws {
			drawn++
		}
		before, at = at, at+r.size
	}
	if drawn == 0 && c.signal != Table {
		return false
	}
	c.packed = true
	c.end = at
	c.overlaps = overlaps
	c.evidence = max(evidence-doubts, 0)
	c.width = max(widest, width, 1)
	return true
}

// sameRow finds a row that repeats the one before, and so proves nothing more.
func (s *search) sameRow(at, before, size int) bool {
	return string(s.data[at:at+size]) == string(s.data[before:before+size])
}
