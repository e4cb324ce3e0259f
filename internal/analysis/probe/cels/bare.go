package cels

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/trowel/trowel/internal/codec/celpix"
)

// A run is packed rows of one depth that follow each other, with no header known. It may hold several cels.
type run struct {
	depth int
	rows  []int // where each starts, and last where the run ends
}

// shortestRun is how many rows must be long, tidy, new and about as wide as their neighbours.
const shortestRun = 14

func bytesIn(runs []run) (sum int) {
	for _, r := range runs {
		sum += r.rows[len(r.rows)-1] - r.rows[0]
	}
	return sum
}

// rowRuns finds the runs in the unclaimed bytes.
func (s *search) rowRuns() (runs []run) {
	s.allow(scanWork)
	floor := 0
	for at := 0; at+8 <= s.size && s.work >= 0; at += 4 {
		if eight := binary.BigEndian.Uint64(s.data[at:]); uint32(eight>>32) == uint32(eight) { // filler
			continue
		}
		var depths []int
		if s.data[at] < 4 && s.steadyLengths(at, 2) {
			depths = []int{8, 16}
		} else if s.data[at] == 0 {
			continue
		}
		if s.data[at] > 0 && s.steadyLengths(at, 1) {
			depths = []int{1, 2, 4, 6, 8, 16}[:4+len(depths)]
		}
		best, most := 0, 0
		for _, depth := range depths {
			if telling := s.tellingRows(at, depth); telling > most {
				best, most = depth, telling
			}
		}
		if most >= shortestRun || most >= shortestRun*2/3 && len(runs) > 0 && at-floor < 4<<10 {
			r := s.runThrough(at, best, floor)
			floor = r.rows[len(r.rows)-1]
			runs, at = append(runs, r), floor-4
		}
	}
	s.spend(0)
	return runs
}

// steadyLengths is the quick test of every word: the lengths that it leads to, each of size bytes, must be alike.
func (s *search) steadyLengths(at, size int) bool {
	length := func(at int) int {
		if size == 1 {
			return int(s.data[at])
		}
		return int(s.data[at])<<8 | int(s.data[at+1])
	}
	words := length(at)
	// A run of long rows is met often enough if three quarters of the bytes are passed over.
	if words == 0 || words >= 32 && at>>(2+bits.Len(uint(words)))&3 != 0 || s.data[at+size] < 0x40 || s.claimed.has(at) {
		return false
	}
	for range 3 {
		if at += 4 * (words + 2); at >= s.size {
			return false
		}
		next := length(at)
		if max(next-words, words-next) > 2+words/3 {
			return false
		}
		words = next
	}
	return true
}

// tellingRows counts, up to a limit, the rows from a position on that speak for a picture.
func (s *search) tellingRows(at, depth int) (telling int) {
	const enough = 2 * shortestRun
	var before row
	for doubts, dull := 0, 0; telling < enough && doubts <= telling/4 && dull <= 4+4*telling; {
		r := s.row(at, depth, 0)
		if !r.valid || !s.free(at, at+r.size) {
			break
		}
		switch {
		case r.draws && r.worth() == 0:
			doubts++
		case r.worth() > 2 && r.zeros && similar(r.width, before.width) && (r.size != before.size || !s.sameRow(at, at-r.size, r.size)):
			telling++
		default:
			dull++
		}
		before, at = r, at+r.size
	}
	return telling
}

// believable is the test of a row with which a run may go on.
func (s *search) believable(at int, r row) bool {
	return r.valid && s.free(at, at+r.size) && (r.tidy || r.draws && r.size > 16) && (r.width > 0 || s.word(at)&0xFFFF == 0)
}

// runThrough follows the rows from a position both ways, but not to before floor.
func (s *search) runThrough(seed, depth, floor int) run {
	var rows []int
	for at := s.rowBefore(seed, depth, floor); at != nowhere; at = s.rowBefore(at, depth, floor) {
		rows = append(rows, at)
	}
	slices.Reverse(rows)
	at := seed
	for r := s.row(at, depth, 0); at == seed || s.believable(at, r); r = s.row(at, depth, 0) {
		rows, at = append(rows, at), at+r.size
	}
	rows = append(rows, at)
	// Short rows at the ends may be anything, such as a header. They stay only if they continue the picture.
	stray := func(i, inner int) bool {
		r, next := s.row(rows[i], depth, 0), s.row(rows[inner], depth, 0)
		return !r.draws || !r.zeros && (r.size <= 8 || r.width > 2*next.width+16)
	}
	for len(rows) > 2 && stray(0, 1) {
		rows = rows[1:]
	}
	for len(rows) > 2 && stray(len(rows)-2, len(rows)-3) && rows[len(rows)-2] > seed {
		rows = rows[:len(rows)-1]
	}
	return run{depth, rows}
}

// rowBefore returns the start of the best row that ends at a position, or nowhere.
func (s *search) rowBefore(end, depth, floor int) int {
	next, found, most := s.row(end, depth, 0), nowhere, 0
	for size := 8; size <= min(end-floor, 4*next.size+1024) && s.spend(2); size += 4 {
		at, words := end-size, int(s.data[end-size])
		if depth >= 8 {
			words = int(s.half(at))
		}
		if 4*(words+2) != size {
			continue
		}
		r := s.row(at, depth, 0)
		score := 1 + 2*r.worth()
		if similar(r.width, next.width) {
			score += 4
		}
		if s.believable(at, r) && (r.tidy || r.worth() > 0) && score > most {
			found, most = at, score
		}
	}
	return found
}

// cutRuns makes cels of what is still unclaimed of the runs.
func (s *search) cutRuns(runs []run) (found []*cel) {
	s.allow(paletteWork)
	var starts []int
	for _, r := range runs {
		starts = append(starts, r.rows[:len(r.rows)-1]...)
	}
	named := make(map[int]bool)
	for _, r := range runs {
		if !s.free(r.rows[0], r.rows[len(r.rows)-1]) {
			return s.cutRuns(s.rowRuns()) // a table has explained some of them
		}
	}
	if len(runs) > 0 {
		records, _, _ := s.pointersTo(starts)
		for start := range records {
			named[start] = true
		}
	}
	const tallest = 300
	for i, r := range runs {
		if c, ok := s.headerOfRun(r); ok {
			s.take(&c)
			found = append(found, &c)
			continue
		}
		for _, rows := range s.cut(r, named, len(r.rows) <= tallest && s.standsApart(runs, i)) {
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
	h := &header{signal: BareRows, at: nowhere, flagsAt: nowhere, pixc: celpix.PlainPIXC, pre0: pre0}
	c := cel{header: *h, start: rows[0], rows: rows[0], record: nowhere, palette: nowhere}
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
func (s *search) cut(r run, named map[int]bool, alone bool) (pieces [][]int) {
	count := len(r.rows) - 1
	isCut := func(y int) bool { return named[r.rows[y]] }
	if len(named) == 0 {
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
		newWidth := level(y-around) && level(y) && (!similar(widths[y], widths[y-1]) || !alone && widths[y] != widths[y-1]) && texture[y] > highestNear(texture, y)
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
