package cels

import "github.com/trowel/trowel/internal/codec/celpix"

const (
	lrForm    = 0x800 // PRE1
	plutaBits = 0xF   // flags
	maxWidth  = 2048
	maxRows   = 1024
)

var depths = [8]int{1: 1, 2: 2, 3: 4, 4: 6, 5: 8, 6: 16}

// looksLikeFlags tests for the bits that the SDK's tools set and clear. That is habit, and no rule of the hardware.
func looksLikeFlags(w uint32) bool {
	const set, winding, unset = 0x07200000, 0x00060000, 0x8000200F
	return w&set == set && w&winding != 0 && w&unset == 0
}

// isPRE0 proves nothing alone, as small integers pass.
func isPRE0(w uint32) bool {
	const unused = 0x3FFF0020
	return w&unused == 0 && depthOf(w) != 0 && (w&celpix.Uncoded == 0 || depthOf(w) >= 8)
}

func depthOf(pre0 uint32) int { return depths[pre0&7] }

func rowsOf(pre0 uint32) int { return int(pre0>>6&0x3FF) + 1 }

func widthOf(pre1 uint32) int { return int(pre1&0x7FF) + 1 }

// strideOf returns the bytes in an unpacked row, or in a pair of LRForm rows.
func strideOf(pre0, pre1 uint32) int {
	if depthOf(pre0) < 8 {
		return 4 * int(pre1>>24+2)
	}
	return 4 * int(pre1>>16&0x3FF+2)
}

// isPair reports whether PRE1's stride is just what the width and the depth need.
func isPair(pre0, pre1 uint32) bool {
	depth, unused := depthOf(pre0), uint32(0xFC008000)
	if depth < 8 {
		unused = 0x00FF8000
	}
	if pre1&lrForm != 0 && depth == 16 {
		depth = 32
	}
	return isPRE0(pre0) && pre1&unused == 0 && strideOf(pre0, pre1) == 4*max((widthOf(pre1)*depth+31)/32, 2)
}

// isTellingPair leaves out the pairs that two small integers make.
func isTellingPair(pre0, pre1 uint32) bool {
	return pre1 > 0xFFFF && rowsOf(pre0) > 1 && isPair(pre0, pre1)
}

// looksShaded tests for a PIXC that applies the pixels' multipliers, the only kind that changes a picture.
func looksShaded(w uint32) bool { return w>>16 == w&0xFFFF && w&0xFC00 == 0x3C00 }

func (s *search) notePreambles() {
	for at := 0; at+4 <= s.size; at += 4 {
		if s.data[at+1] == 0 && isPRE0(s.word(at)) {
			s.preambles.add(at)
		}
	}
}

// eachPreamble visits the unclaimed words that could be a PRE0.
func (s *search) eachPreamble(visit func(at int)) {
	for at := s.preambles.next(0, s.size); at < s.size && s.spend(10); at = s.preambles.next(at+4, s.size) {
		if !s.claimed.has(at) {
			visit(at)
		}
	}
}

// A header is what a file says of a cel, apart from its rows.
type header struct {
	signal  Signal
	at      int // of PRE0
	flagsAt int // or nowhere
	after   int // the first position that the rows could have

	flags, pixc, pre0, pre1 uint32
	paired                  bool // pre1 is known
	width, height           int  // or 0
	used                    bool // it has led to rows
}

// headerAt reads a preamble.
func (s *search) headerAt(at int, signal Signal) *header {
	h := &header{signal: signal, at: at, flagsAt: nowhere, after: at + 4, pixc: celpix.PlainPIXC, pre0: s.word(at)}
	if pre1 := s.word(at + 4); isPair(h.pre0, pre1) && pre1 != 0 {
		h.pre1, h.paired, h.width = pre1, true, widthOf(pre1)
	}
	return h
}

func (h *header) hasFlags() bool { return h.flagsAt != nowhere }

func (h *header) mayBePacked() bool { return !h.hasFlags() || h.flags&celpix.Packed != 0 }

func (h *header) mayBeUnpacked() bool { return !h.hasFlags() || h.flags&celpix.Packed == 0 }

func (h *header) depth() int { return depthOf(h.pre0) }

func (h *header) coded() bool { return h.pre0&celpix.Uncoded == 0 }

// reach returns how many entries of a palette the pixels can name.
func (h *header) reach() int {
	if h.flags&plutaBits != 0 {
		return len(celpix.PLUT{})
	}
	return min(1<<h.depth(), len(celpix.PLUT{}))
}

// paletteSize returns the bytes of a palette that is as long as the depth allows.
func (h *header) paletteSize() int {
	if !h.coded() {
		return 0
	}
	return 2 * h.reach()
}

// fullPaletteSize returns the bytes of a palette of 32 entries, whatever the depth.
func (h *header) fullPaletteSize() int { return min(h.paletteSize(), 1) * 2 * len(celpix.PLUT{}) }

func (h *header) unpackedSize() int {
	stride := strideOf(h.pre0, h.pre1)
	if h.depth() == 16 && h.pre1&lrForm != 0 {
		stride = max(stride, 4*widthOf(h.pre1))
	}
	return stride * rowsOf(h.pre0)
}

// A cel is a header with its rows.
type cel struct {
	header
	start     int // where a pointer to it leads: the rows, or a preamble before them
	rows, end int
	packed    bool
	overlaps  bool
	evidence  int // what its packed rows prove

	// record is the position of its entry in a table, or nowhere, and number its place there.
	record, number int

	colours      Colours
	palette, own int
	usage        *usage
}

func (c *cel) control() celpix.Control {
	const kept = 0x1FF // the flags that bear on colours
	control := celpix.Plain()
	control.Flags = control.Flags&^kept | c.flags&kept
	if c.packed {
		control.Flags |= celpix.Packed
	}
	if c.coded() {
		control.Flags |= celpix.LoadPLUT
	}
	control.PIXC, control.PRE0, control.PRE1 = c.pixc, c.pre0, c.pre1
	control.Width, control.Height = c.width, c.height
	layout := control.Own()
	control.Width, control.Height = layout.Width, layout.Height
	return control
}

// fit reports whether a header's rows can lie at a position. room is how many bytes are there for unpacked ones.
func (s *search) fit(h *header, at, room int) (c cel, ok bool) {
	if at%4 != 0 || !s.spend(10) || !s.free(at, at+8) {
		return c, false
	}
	c = cel{header: *h, start: at, rows: at, record: nowhere, palette: nowhere}
	first := s.word(at)
	repeats := isPRE0(first) && (first == h.pre0 && !h.hasFlags() || h.hasFlags() && h.flags&celpix.PreambleInCCB == 0)
	if repeats {
		c.pre0, c.rows = first, at+4
	} else if !isPRE0(h.pre0) {
		return c, false
	}
	if h.mayBePacked() && s.fitPacked(&c) {
		// Without flags, a few bytes of unpacked pixels can pass for rows.
		if h.hasFlags() || !h.paired || c.evidence >= min(rowsOf(c.pre0), someEvidence) || h.unpackedSize() > room {
			return c, true
		}
	}
	c.packed, c.overlaps, c.evidence = false, false, 0
	if repeats {
		c.pre1, c.rows = s.word(at+4), at+8
		c.paired = c.pre1 == h.pre1 && h.paired || isPair(c.pre0, c.pre1)
	}
	c.end = c.rows + c.unpackedSize()
	return c, h.mayBeUnpacked() && c.paired && c.end-at <= room && s.spend((c.end-at)>>7) && s.free(at, c.end)
}

// take claims the bytes of a cel and of its header.
func (s *search) take(c *cel) {
	s.claim(c.start, c.end)
	if c.at != nowhere {
		s.claim(c.at, c.at+4)
	}
	if c.paired && s.word(c.at+4) == c.pre1 {
		s.claim(c.at+4, c.at+8)
	}
	if c.hasFlags() {
		s.claim(c.flagsAt, c.flagsAt+4)
	}
}

// A group is cels that a file stores alike.
type group struct {
	cels   []*cel
	stride int // between the records of its table, or 0
	// base is what the pointers to rows count from, and relative says that it counts from each record.
	base     int
	relative bool
	// ccbPointers says that those pointers are the CCBs' own.
	ccbPointers bool
}
