package cels

import "github.com/trowel/trowel/internal/codec/celpix"

// blackIsOpaque guesses the flag BGND of a cel that has no flags. Black is taken for a background if it makes up most
// of the picture's rim. A packer that took it so has also made transparent runs of all but stray black pixels.
func (s *search) blackIsOpaque(c *cel) bool {
	const longRun = 6
	plut := celpix.Greys(c.depth())
	for i := 0; c.palette != nowhere && i < c.reach(); i++ {
		plut[i] = s.half(c.palette + 2*i)
	}
	var rim, blackRim, y int
	var hasClear, hasLongRun bool
	layout := c.control().Own()
	s.visitRows(c, func(_, row []celpix.Pixel) {
		run := 0
		for x, p := range row {
			if p == celpix.Clear {
				hasClear, run = true, 0
				continue
			}
			run++
			if layout.Color(p, plut).A != 0 {
				run = 0
			}
			hasLongRun = hasLongRun || run >= longRun
			if y == 0 || y == layout.Height-1 || x == 0 || x == len(row)-1 || row[x-1] == celpix.Clear || row[x+1] == celpix.Clear {
				rim, blackRim = rim+1, blackRim+min(run, 1)
			}
		}
		y++
	})
	switch {
	case hasClear && !hasLongRun:
		return false
	case c.packed && !hasClear && !c.coded():
		return true
	}
	return 10*blackRim < 7*rim
}
