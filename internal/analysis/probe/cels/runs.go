package cels

import (
	"encoding/binary"
	"math/bits"
	"slices"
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
			depths = append([]int{1, 2, 4, 6}, depths...)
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
		at += 4 * (words + 2)
		if at >= s.size {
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
