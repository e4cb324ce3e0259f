package cels

import (
	"slices"

	"github.com/trowel/trowel/internal/codec/celpix"
)

// A colouring is the search for the palettes of one group.
type colouring struct {
	*search
	*group
	wanting []*cel // the coded cels that have no palette yet
	sample  []*cel
	offsets []int // where a pool may start

	best  func(*cel) int // gives each cel's palette, or nowhere
	score float64
}

const (
	// leastSmoothness is the mean that a rule for all palettes must reach.
	leastSmoothness = 0.08
	paletteSample   = 32
)

// findPalettes gives each coded cel of a group a palette, if there is one to believe in.
func (s *search) findPalettes(g *group) {
	k := &colouring{search: s, group: g}
	for _, c := range g.cels {
		if c.coded() {
			c.colours, k.wanting = NoPalette, append(k.wanting, c)
		}
	}
	k.byPointer()
	k.inHeader()
	k.wanting = slices.DeleteFunc(k.wanting, func(c *cel) bool { return c.colours != NoPalette })
	loads := func(c *cel) bool { return !c.hasFlags() || c.flags&celpix.LoadPLUT != 0 }
	if len(k.wanting) == 0 || !slices.ContainsFunc(k.wanting, loads) && len(k.wanting) < len(g.cels) {
		return
	}
	k.sample = slices.DeleteFunc(spread(k.wanting, 2*paletteSample), func(c *cel) bool { return !s.usageOf(c).telling() })
	if len(k.sample) < 3 {
		k.sample = k.wanting
	}
	k.sample = spread(k.sample, paletteSample)
	k.score = leastSmoothness
	for _, c := range k.sample {
		s.usageOf(c).scores = make(map[int]float64)
		defer func() { c.usage.scores = nil }()
	}
	k.byPosition()
	k.byColumn()
	k.fromPool()
	if k.best == nil {
		return
	}
	for _, c := range k.wanting {
		if at := k.best(c); s.smoothness(c, at) > impossible {
			c.colours, c.palette = Guessed, at
		}
	}
}

// spread returns a copy of at most count cels, from all over the list.
func spread(cels []*cel, count int) (some []*cel) {
	count = min(count, len(cels))
	for i := range count {
		some = append(some, cels[i*len(cels)/count])
	}
	return some
}

// byPointer reads a CCB's pointer to its palette in the way that led to its rows.
func (k *colouring) byPointer() {
	for _, c := range k.wanting {
		if c.signal != WholeCCB || !k.ccbPointers {
			continue
		}
		value := int(int32(k.word(c.flagsAt + ccbPalette)))
		at := k.base + value
		if k.relative && k.base >= ccbSource { // it counts from the pointer, which is a word further on
			at += c.flagsAt + ccbPalette - ccbSource
		} else if k.relative {
			at += c.flagsAt
		}
		// A base that had to be searched for may be that of the rows alone.
		sure := k.relative || k.base == -int(k.origin)
		if value != 0 && sure && k.smoothness(c, at) > impossible {
			c.colours, c.palette, c.own = Stated, at, k.usageOf(c).entries()
		}
	}
}

// inHeader takes the bytes between flags and preamble, or between header and rows, if for most cels they are just a palette long.
func (k *colouring) inHeader() {
	beforePreamble := func(c *cel) (from, to int) { return c.flagsAt + 4, c.at }
	beforeRows := func(c *cel) (from, to int) {
		if c.signal == Preamble {
			return c.at + 8, c.start
		}
		return c.after, c.start
	}
	for _, gap := range []func(*cel) (int, int){beforePreamble, beforeRows} {
		var exact []*cel
		var long bool
		for _, c := range k.wanting {
			from, to := gap(c)
			fits := to-from == c.paletteSize() || to-from == c.fullPaletteSize()
			if c.colours == NoPalette && fits && k.free(from, to) {
				exact, long = append(exact, c), long || to-from >= 32
			}
		}
		if !long || 2*len(exact) < len(k.wanting) {
			continue
		}
		for _, c := range exact {
			c.palette, _ = gap(c)
			c.colours, c.own = Stated, c.reach()
		}
	}
}

// consider keeps a rule if it is the best so far. bonus is what speaks for it apart from smoothness.
func (k *colouring) consider(rule func(*cel) int, bonus float64) {
	var sum float64
	for i, c := range k.sample {
		sum += k.smoothness(c, rule(c))
		if i >= 3 && sum/float64(i+1)+bonus < k.score-0.1-1.5/float64(i+1) {
			return
		}
	}
	if score := sum/float64(len(k.sample)) + bonus; score > k.score {
		k.best, k.score = rule, score
	}
}

// framing returns what speaks for a palette's place: that it fills a gap, or that its length stands before it.
// A palette of shades is about as smooth when it is read a word early or late, so this often decides.
func (k *colouring) framing(c *cel, at int) (bonus float64) {
	entries := k.usageOf(c).entries()
	if !k.free(at, at+2*entries) {
		return 0
	}
	ends := func(size int) bool { return k.edge(at+size) && k.free(at, at+size) }
	switch opens, closes := k.edge(at-4), ends(c.paletteSize()) || ends(c.fullPaletteSize()); {
	case opens && closes:
		bonus = 0.3
	case opens || closes:
		bonus = 0.08
	}
	if count := int(k.half(at - 2)); count >= entries && count <= 64 && !k.edge(at-4) {
		bonus += 0.1
		if ends(2*count) || count == c.reach() {
			bonus += 0.2
		}
	}
	return bonus
}

// byPosition tries the same distance from each cel's header, from its rows, and from their end.
func (k *colouring) byPosition() {
	gapStart := func(c *cel) int {
		at := c.start
		if c.signal == Preamble || c.signal == WholeCCB && c.record == nowhere {
			at = min(c.at, max(c.flagsAt, c.at-longestHeader))
		}
		for limit := at - 2*longestHeader; at > limit && !k.edge(at-4); {
			at -= 4
		}
		return at
	}
	anchors := []func(*cel) int{
		func(c *cel) int { return c.start - c.paletteSize() },
		func(c *cel) int { return c.start },
		func(c *cel) int { return c.end },
		func(c *cel) int { return c.at - c.paletteSize() },
		func(c *cel) int { return c.at },
		func(c *cel) int { return c.after },
		func(c *cel) int { return c.flagsAt },
		gapStart,
	}
	for _, anchor := range anchors {
		for shift := -longestHeader; shift <= longestHeader; shift += 4 {
			rule := func(c *cel) int { return anchor(c) + shift }
			var bonus float64
			for _, c := range k.sample {
				bonus += k.framing(c, rule(c))
			}
			if k.spend(30 * len(k.sample)) {
				k.consider(rule, bonus/float64(len(k.sample)))
			}
		}
	}
}

// byColumn tries each word of the cels' records as a pointer.
func (k *colouring) byColumn() {
	const bonus = 0.25
	record, width := func(c *cel) int { return c.record }, max(k.stride, 16)
	if k.sample[0].record == nowhere {
		record, width = func(c *cel) int { return max(c.at, c.start-longestHeader) }, 32
	}
	for column := 4 - width; column < width; column += 4 {
		value := func(c *cel) int { return int(int32(k.word(record(c) + column))) }
		noPointer := func(c *cel) bool {
			at := record(c) + column
			return record(c) != nowhere && (value(c)%2 != 0 || at == c.flagsAt || at == c.at)
		}
		if slices.ContainsFunc(k.sample, noPointer) {
			continue
		}
		k.consider(func(c *cel) int { return value(c) - int(k.origin) }, bonus)
		k.consider(func(c *cel) int { return value(c) + k.base }, bonus)
		for _, from := range []int{column + 4, column, k.base} {
			k.consider(func(c *cel) int { return value(c) + record(c) + from }, bonus-0.01)
		}
		if lowest, ok := k.spacedLikePalettes(value); ok {
			k.slide(func(c *cel) int { return value(c) - lowest }, bonus/2)
		}
	}
}

// spacedLikePalettes tests a column for pointers into a pool that starts anywhere, and returns the lowest.
func (k *colouring) spacedLikePalettes(value func(*cel) int) (lowest int, ok bool) {
	const fewest, longest = 3, 128
	var values []int
	for _, c := range k.wanting {
		values = append(values, value(c))
	}
	slices.Sort(values)
	values = slices.Compact(values)
	span := values[len(values)-1] - values[0]
	return values[0], len(values) >= min(fewest, len(k.wanting)) && span >= 8*(len(values)-1) && span > 0 && span <= longest*len(k.cels)
}
