package cels

import "github.com/trowel/trowel/internal/codec/celpix"

// Offsets in a whole CCB, from its flags.
const (
	ccbSource  = 8
	ccbPalette = 12
	ccbScale   = 24
	ccbPIXC    = 48
	ccbPRE0    = 52
)

// controlBlocks finds and claims the CCBs, whose rows are still to be found.
func (s *search) controlBlocks() (ccbs []*header) {
	const unitX, unitY = 1 << 20, 1 << 16
	for at := 0; at+ccbPIXC <= s.size && len(ccbs) <= MaxCels; at += 4 {
		flags, scale := s.word(at), at+ccbScale
		unscaled := s.word(scale) == unitX && s.word(scale+4) == 0 && s.word(scale+8) == 0 && s.word(scale+12) == unitY
		if !unscaled && !looksLikeFlags(flags) || !s.free(at, at+ccbPIXC) {
			continue
		}
		if !unscaled && s.holdsFlags(at+4, at+ccbPRE0) { // the records of a shorter table
			continue
		}
		h := s.controlBlock(at)
		sized := h.height > 0 && isPRE0(h.pre0)
		plausible := s.plausibleScale(scale)
		if unscaled && (looksLikeFlags(flags) || flags != 0 && (h.paired || sized)) || !unscaled && (plausible || sized && h.paired) {
			s.claim(at, h.after)
			ccbs = append(ccbs, h)
		}
	}
	return ccbs
}

func (s *search) holdsFlags(from, to int) bool {
	for at := from; at < to; at += 4 {
		if looksLikeFlags(s.word(at)) {
			return true
		}
	}
	return false
}

// plausibleScale tests for steps across and down of at most 16 pixels, which are not nothing.
func (s *search) plausibleScale(at int) bool {
	size := func(at int) int64 { return max(int64(int32(s.word(at))), -int64(int32(s.word(at)))) }
	across, down := size(at)+size(at+4), size(at+8)+size(at+12)
	return across >= 1<<16 && across <= 1<<24 && down >= 1<<12 && down <= 1<<20 && size(at+16)+size(at+20) < 1<<16
}

// controlBlock reads a CCB. The hardware's own form leaves out the words that the flags do not ask for.
func (s *search) controlBlock(at int) *header {
	const loadsPerspective, loadsPIXC = 0x02000000, 0x01000000
	flags, pre0At := s.word(at), at+ccbPRE0
	if !isPRE0(s.word(pre0At)) && flags&celpix.PreambleInCCB != 0 && flags&loadsPerspective == 0 {
		pre0At -= 8
	}
	h := s.headerAt(pre0At, WholeCCB)
	h.flagsAt, h.flags = at, flags
	if flags&loadsPIXC != 0 {
		h.pixc = s.word(pre0At - 4)
	}
	width, height := s.word(pre0At+8), s.word(pre0At+12)
	inData := flags&celpix.PreambleInCCB == 0
	rows := rowsOf(h.pre0)
	agrees := int(height) == rows || h.pre1&lrForm != 0 || s.word(pre0At+4)&lrForm != 0 && int(height+1)/2 == rows || inData
	switch {
	case width > 0 && width <= maxWidth && height > 0 && height <= 2*maxRows && agrees:
		h.width, h.height, h.after = int(width), int(height), pre0At+16
		if pre1 := s.word(pre0At + 4); isPRE0(h.pre0) && widthOf(pre1) == h.width { // its stride may be wider than it needs
			h.pre1, h.paired = pre1, true
		}
	case inData:
		h.after = pre0At
	case h.paired:
		h.after = pre0At + 8
	}
	return h
}

// followPointers finds the rows of the CCBs whose pointers mean something in the file.
func (s *search) followPointers(ccbs []*header) (groups []*group) {
	const kindsOfPointer = 4
	s.allow(scanWork)
	for range kindsOfPointer {
		var left []*header
		for _, h := range ccbs {
			if !h.used && s.word(h.flagsAt+ccbSource) != 0 {
				left = append(left, h)
			}
		}
		if len(left) == 0 {
			break
		}
		t := &table{search: s, headers: left}
		for _, h := range left {
			t.records = append(t.records, h.flagsAt)
		}
		g := t.locate(t.pointerReadings(ccbSource, 1))
		if g == nil {
			break
		}
		groups = append(groups, g)
	}
	return groups
}
