package cels

import (
	"math/bits"
	"slices"

	"github.com/trowel/trowel/internal/codec/celpix"
)

// cutRuns makes cels of what is still unclaimed of the runs.
func (s *search) cutRuns(runs []run) (found []*cel) {
	s.allow(paletteWork)
	var starts []int
	for _, r := range runs {
		if !s.free(r.rows[0], r.rows[len(r.rows)-1]) {
			return s.cutRuns(s.rowRuns()) // a table has explained some of them
		}
		starts = append(starts, r.rows[:len(r.rows)-1]...)
	}
	pointers, _, _ := s.pointersTo(starts)
	const tallest = 300
	for i, r := range runs {
		if c, ok := s.headerOfRun(r); ok {
			s.take(&c)
			found = append(found, &c)
			continue
		}
		for _, rows := range s.cut(r, pointers, len(r.rows) <= tallest && s.standsApart(runs, i)) {
			if c := s.bareCel(r.depth, rows); c != nil && len(found) <= MaxCels {
				s.take(c)
				found = append(found, c)
			}
		}
	}
	s.findFlags(slices.DeleteFunc(slices.Clone(found), func(c *cel) bool { return c.signal == BareRows }))
	return found
}

// standsApart reports whether a run is one of several, which suggests that something always lies between two cels.
func (s *search) standsApart(runs []run, i int) bool {
	near := runs[max(i-2, 0):min(i+3, len(runs))]
	return len(near) >= 3 && !slices.ContainsFunc(near, func(r run) bool { return len(r.rows) > maxRows })
}

// headerOfRun looks back for a PRE0 that promises just these rows.
func (s *search) headerOfRun(r run) (cel, bool) {
	first, end := r.rows[0], r.rows[len(r.rows)-1]
	for at := first - 4; at >= first-4*longestHeader && !s.edge(at); at -= 4 {
		if !s.preambles.has(at) || depthOf(s.word(at)) != r.depth {
			continue
		}
		if c, ok := s.rowsAfter(s.headerAt(at, Preamble), longestHeader); ok && c.end >= end-16 && c.evidence >= goodEvidence {
			return c, true
		}
	}
	return cel{}, false
}

// bareCel returns the cel of some rows, which are followed by their end, or nil if they show too little.
func (s *search) bareCel(depth int, rows []int) *cel {
	pre0 := uint32(len(rows)-2)<<6 | uint32(slices.Index(depths[:], depth))
	if depth == 16 {
		pre0 |= celpix.Uncoded
	}
	h := header{signal: BareRows, at: nowhere, flagsAt: nowhere, pixc: celpix.PlainPIXC, pre0: pre0}
	c := cel{header: h, start: rows[0], rows: rows[0], record: nowhere, palette: nowhere}
	if len(rows) <= 4 || !s.readRows(&c, 0) || c.evidence < goodEvidence {
		return nil
	}
	return &c
}

// usesHighBits reports whether 8-bit pixels differ in more than an index into a palette, and so are likely to be colours.
func (s *search) usesHighBits(c *cel) bool {
	var seen uint8
	s.visitRows(c, func(_, row []celpix.Pixel) {
		for _, p := range row {
			if p != celpix.Clear {
				seen |= 1 << (p >> 5)
			}
		}
	})
	return bits.OnesCount8(seen) > 2
}

// cut divides a run where pointers name a row, or else where one picture seems to end.
func (s *search) cut(r run, pointers map[int]int, alone bool) (pieces [][]int) {
	count := len(r.rows) - 1
	isCut := func(y int) bool {
		_, named := pointers[r.rows[y]]
		return named
	}
	if len(pointers) == 0 {
		isCut = s.seams(r, alone)
	}
	from := 0
	for y := 1; y <= count; y++ {
		if y == count || y-from == maxRows || isCut(y) {
			pieces, from = append(pieces, r.rows[from:y+1]), y
		}
	}
	return pieces
}

// seams tells the rows that differ from the one above far more than their neighbours do.
// In a run that is likely to be one cel alone, only a new width counts.
func (s *search) seams(r run, alone bool) func(y int) bool {
	const around = 4
	count := len(r.rows) - 1
	outline, texture, widths := make([]float64, count), make([]float64, count), make([]int, count)
	var above []celpix.Pixel
	for y := 0; y < count; y++ {
		widths[y] = s.row(r.rows[y], r.depth, 0).width
		if !s.spend(100 + 10*widths[y]) {
			break
		}
		layout := celpix.Layout{Width: widths[y], Height: 1, Depth: r.depth, Packed: true}
		pixels := layout.Pixels(s.data[r.rows[y]:s.size])
		outline[y], texture[y] = compareRows(above, pixels, r.depth)
		above = pixels
	}
	highestNear := func(values []float64, y int) (most float64) {
		for i := max(y-around, 1); i <= min(y+around, count-1); i++ {
			if i != y {
				most = max(most, values[i])
			}
		}
		return most
	}
	return func(y int) bool {
		if y < around || y > count-around {
			return false
		}
		level := func(from int) bool {
			return slices.Min(widths[from:from+around]) == slices.Max(widths[from:from+around])
		}
		otherWidth := !similar(widths[y], widths[y-1]) || !alone && widths[y] != widths[y-1]
		newWidth := otherWidth && level(y-around) && level(y) && texture[y] > highestNear(texture, y)
		afterBlank := widths[y] > 0 && widths[y-1] == 0 && widths[y-2] == 0
		newOutline := outline[y] > 0.8 && outline[y] > highestNear(outline, y)
		return newWidth || !alone && (afterBlank || newOutline || texture[y] > 0.45+highestNear(texture, y))
	}
}

// compareRows returns the share of drawn pixels that only one row draws, and of those that both draw the share that differ.
func compareRows(above, row []celpix.Pixel, depth int) (outline, texture float64) {
	var one, both, differ int
	for x := range max(len(above), len(row)) {
		a, b := x < len(above) && above[x] != celpix.Clear, x < len(row) && row[x] != celpix.Clear
		switch {
		case a != b:
			one++
		case a:
			both++
			if depth < 16 && above[x] != row[x] || depth == 16 && distance(uint16(above[x]), uint16(row[x])) > 8 {
				differ++
			}
		}
	}
	return float64(one) / float64(max(one+both, 1)), float64(differ) / float64(max(both, 8))
}
