// Package cels finds 3DO cels in files that nobody has described.
//
// It knows no game's layout, only the words that the cel engine needs. The signals run from the strongest
// to the weakest, and each claims its bytes. Everything is big-endian and lies on a word boundary.
package cels

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
)

// A Signal is what gave a cel away.
type Signal string

// The signals.
const (
	WholeCCB Signal = "a whole control block"
	Table    Signal = "a table of preambles"
	Preamble Signal = "a preamble and its rows"
	BareRows Signal = "packed rows alone"
)

// Colours says how far a cel's colours can be trusted.
type Colours int

// The sources of colours.
const (
	Direct    Colours = iota // the pixels are colours
	Stated                   // a pointer or the header gives the palette
	Guessed                  // the palette is the one under which the picture is smoothest
	NoPalette                // none was found
)

// A Range is a run of bytes in the file.
type Range struct{ Offset, Size int64 }

// A Cel is one find.
type Cel struct {
	// Range holds the rows, without any preamble. Cels that differ in their palette may share it.
	Range
	// Control always holds the preamble, wherever the file keeps it.
	Control celpix.Control
	Signal  Signal
	// Overlaps says that some packed rows end in the bytes of the next.
	Overlaps bool

	Colours Colours
	Palette Range
	// Own is how many of the palette's first entries certainly belong to this cel and to no other.
	Own int
}

// A Result is all that was found, in the order of the file.
type Result struct {
	Cels    []Cel
	Sampled []string // where the search was not complete
}

const (
	// A pointer is followed only inside its window. Windows overlap by more than a screen of pixels.
	windowSize    = 32 << 20
	windowOverlap = 1 << 20
	// MaxCels bounds the finds in one file.
	MaxCels = 50_000
)

// Find searches a file, apart from the ranges in skip, which are in order. Time grows with the file, and memory does not.
// With an error it returns what it had found.
func Find(ctx context.Context, file io.ReaderAt, size int64, skip []Range) (result Result, err error) {
	buffer := make([]byte, min(size, windowSize)+padding)
	var exhausted bool
	for start, done := int64(0), int64(0); done < size && ctx.Err() == nil; start += windowSize - windowOverlap {
		length := min(size-start, windowSize)
		clear(buffer[length:])
		if err := binio.ReadFull(file, buffer[:length], start); err != nil {
			return result, fmt.Errorf("at offset %d: %w", start, err)
		}
		s := newSearch(ctx, buffer[:length+padding], start)
		s.exclude(skip)
		for _, earlier := range result.Cels {
			s.exclude([]Range{earlier.Range})
		}
		done = start + length
		found := s.run()
		result.Cels = slices.Grow(result.Cels, len(found))
		for _, c := range found {
			// What starts in the overlap may be cut off here, and is whole in the next window.
			if done == size || c.Signal != BareRows || c.Offset < done-windowOverlap {
				result.Cels = append(result.Cels, c)
			}
		}
		exhausted = exhausted || s.exhausted
		if len(result.Cels) > MaxCels {
			result.Cels = result.Cels[:MaxCels]
			result.Sampled = append(result.Sampled, fmt.Sprintf("cels: the search stopped after %d of them", MaxCels))
			break
		}
	}
	if exhausted {
		result.Sampled = append(result.Sampled, "cels: the search used up its allowance in places")
	}
	if size > windowSize {
		result.Sampled = append(result.Sampled, fmt.Sprintf("cels: pointers were followed only within stretches of %d MB", windowSize>>20))
	}
	slices.SortStableFunc(result.Cels, func(a, b Cel) int { return cmp.Compare(a.Offset, b.Offset) })
	return result, ctx.Err()
}

// run applies the signals to one window.
func (s *search) run() (found []Cel) {
	s.notePreambles()
	ccbs := s.controlBlocks()
	groups := s.locateAll(s.ccbArrays(ccbs), s.size)
	groups = append(groups, s.followPointers(ccbs)...)
	groups = append(groups, s.locateAll(s.preambleArrays(), s.size)...)
	loose := s.packedAfterHeaders(ccbs)
	loose = append(loose, s.unpackedAfterHeaders(ccbs, loose)...)
	s.findFlags(loose)
	runs := s.rowRuns()
	if bytes := bytesIn(runs); bytes > 0 {
		exhausted := s.exhausted // the rows are found all the same
		groups = append(groups, s.locateAll(s.weakArrays(runs), bytes)...)
		s.exhausted = exhausted
	}
	loose = append(loose, s.cutRuns(runs)...)
	groups = append(groups, s.clusters(loose)...)

	s.allow(paletteWork)
	var all []*cel
	for _, g := range groups {
		s.findPalettes(g)
		all = append(all, g.cels...)
	}
	return s.report(all)
}

// report drops duplicates, and gives each cel a control block.
func (s *search) report(all []*cel) []Cel {
	found := make([]Cel, 0, len(all))
	type key struct{ rows, palette int }
	seen, users := make(map[key]bool), make(map[int]int)
	all = slices.DeleteFunc(all, func(c *cel) bool {
		again := seen[key{c.rows, c.palette}]
		seen[key{c.rows, c.palette}] = true
		return again
	})
	for _, c := range all {
		users[c.palette]++
	}
	for _, c := range all {
		if c.signal == BareRows && c.colours == NoPalette && c.depth() == 8 && s.usesHighBits(c) {
			c.pre0, c.colours = c.pre0|celpix.Uncoded, Direct
		}
		if !c.hasFlags() && s.blackIsOpaque(c) {
			c.flags |= celpix.OpaqueBlack
		}
		f := Cel{Range: s.rangeOf(c.rows, c.end), Control: c.control(), Signal: c.signal, Overlaps: c.overlaps, Colours: c.colours}
		if c.colours == Stated || c.colours == Guessed {
			f.Palette = s.rangeOf(c.palette, min(c.palette+2*c.reach(), s.size))
		}
		if c.colours == Stated && users[c.palette] == 1 {
			f.Own = c.own
		}
		found = append(found, f)
	}
	return found
}
