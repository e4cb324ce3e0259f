package cels

import (
	"cmp"
	"maps"
	"slices"
)

// A pool is palettes that lie together, apart from their cels.

// fromPool tries one palette for all, palettes in the order of the cels, and palettes by number.
func (k *colouring) fromPool() {
	const settled, columnBonus = 0.7, 0.04
	if k.score > settled && len(k.sample) > 3 {
		return
	}
	k.oneForAll()
	if len(k.wanting) == 1 {
		return
	}
	for _, size := range []func(*header) int{(*header).fullPaletteSize, (*header).paletteSize, func(*header) int { return 64 }} {
		offsets, sum := make(map[*cel]int), 0
		for _, c := range k.cels {
			offsets[c], sum = sum, sum+size(&c.header)
		}
		k.slide(func(c *cel) int { return offsets[c] }, 0)
	}
	inOrder, count := make([]int, len(k.cels)), 0
	for i, c := range k.cels {
		inOrder[i] = -1
		if c.coded() {
			inOrder[i], count = count, count+1
		}
	}
	k.byNumber(inOrder, 0)
	for _, numbers := range k.numberings(k.group) {
		// The neighbouring record's column gives nearly the same numbers, but loses one at the table's end.
		distinct := len(slices.Compact(slices.Sorted(slices.Values(append([]int{-1}, numbers...)))))
		bonus := columnBonus * (1 + float64(distinct)/float64(len(numbers)))
		offsets := make(map[*cel]int)
		for i, n := range numbers {
			offsets[k.cels[i]] = 64 * max(n, 0)
		}
		k.slide(func(c *cel) int { return offsets[c] }, bonus)
		k.byNumber(numbers, bonus)
	}
	k.eachItsSmoothest()
}

// oneForAll tries a palette that all cels share. Any ramp of shades makes sorted indices smooth,
// so it counts for less where there is room for many palettes.
func (k *colouring) oneForAll() {
	const few, crowded = 48, 0.3
	var doubt float64
	if len(k.starts()) > few+len(k.cels) {
		doubt = crowded
	}
	widest := slices.MaxFunc(k.wanting, func(a, b *cel) int { return a.reach() - b.reach() })
	for _, at := range k.starts() {
		k.consider(func(*cel) int { return at }, k.poolFraming(at, at, widest)-k.luck()-doubt)
	}
}

// starts returns the unclaimed places where a pool may start: those whose first words are no table's.
func (k *colouring) starts() []int {
	const most = 4096
	if k.offsets != nil {
		return k.offsets
	}
	k.offsets = []int{}
	first, last := k.cels[0], k.cels[len(k.cels)-1]
	for at := range k.freeNear(min(first.start, last.start), max(first.end, last.end), nearbyWords) {
		if len(k.offsets) < most && (k.word(at) > 0xFFFF || k.edge(at-4) || k.word(at+4) > 0xFFFF && k.word(at+8) > 0xFFFF) {
			k.offsets = append(k.offsets, at)
		}
	}
	return k.offsets
}

// luck is the smoothness that the best of many places gains by chance.
func (k *colouring) luck() float64 { return 0.03 + 0.5/float64(len(k.sample)) }

// slide tries each start for a pool in which every cel's place is known.
func (k *colouring) slide(offset func(*cel) int, bonus float64) {
	last := slices.MaxFunc(k.wanting, func(a, b *cel) int { return cmp.Compare(offset(a), offset(b)) })
	for _, start := range k.starts() {
		if end := start + offset(last); k.free(start, end+2) && k.spend(20+offset(last)>>7) {
			k.consider(func(c *cel) int { return start + offset(c) }, bonus+k.poolFraming(start, end, last)-k.luck())
		}
	}
}

// poolFraming returns what speaks for a pool whose last palette is at end: that it touches something else.
func (k *colouring) poolFraming(start, end int, last *cel) (bonus float64) {
	opens := k.edge(start - 4)
	closes := slices.ContainsFunc([]int{last.paletteSize(), last.fullPaletteSize()}, func(size int) bool {
		return k.edge(end+size) && k.free(end, end+size)
	})
	switch {
	case opens && closes:
		return 0.4
	case opens || closes:
		return 0.15
	case k.half(start-4) == 0 && k.half(start-2) != 0: // a count
		return 0.05
	}
	return 0
}

// A path is the places of a pool's palettes so far, the last first.
type path struct {
	at     int
	score  float64
	before *path
}

// byNumber places numbered palettes one after another. Most are of a usual length, and any other costs a little.
func (k *colouring) byNumber(numbers []int, bonus float64) {
	const beam, judges, oddLength = 48, 6, 0.25
	users := make([][]*cel, slices.Max(numbers)+1)
	for i, n := range numbers {
		if n >= 0 {
			users[n] = append(users[n], k.cels[i])
		}
	}
	for len(users) > 0 && len(users[0]) == 0 {
		users = users[1:]
	}
	if len(users) == 0 {
		return
	}
	var paths []*path
	for n, cels := range users {
		reached := make(map[int]*path)
		reach := func(at int, score float64, before *path) {
			if known := reached[at]; k.spend(50) && !k.edge(at) && (known == nil || score > known.score) {
				reached[at] = &path{at, score, before}
			}
		}
		for i := 0; n == 0 && i < len(k.starts()); i++ {
			reach(k.starts()[i], 0, nil)
		}
		least, usual := 4, 64
		for i := 0; n > 0 && i < len(users[n-1]); i++ {
			least, usual = max(least, 2*k.usageOf(users[n-1][i]).entries()), users[n-1][i].paletteSize()
		}
		for _, p := range paths {
			for _, size := range []int{64, usual, 68, usual + 4, 32, 4, (least + 3) &^ 3} {
				if cost := oddLength; size >= least {
					if size == 64 || size == usual || p.before != nil && size == p.at-p.before.at {
						cost = 0
					}
					reach(p.at+size, p.score-cost, p)
				}
			}
		}
		paths = slices.Collect(maps.Values(reached))
		for _, c := range spread(cels, judges) {
			for _, p := range paths {
				p.score += k.smoothness(c, p.at)
			}
		}
		slices.SortFunc(paths, func(a, b *path) int { return cmp.Or(cmp.Compare(b.score, a.score), a.at-b.at) })
		if paths = paths[:min(len(paths), beam+1024>>min(2*n, 16))]; len(paths) == 0 || n == 8 && paths[0].score < 4*k.score {
			return
		}
	}
	k.considerPath(paths[0], users, bonus)
}

// considerPath gives the users of each number their place along a path.
func (k *colouring) considerPath(end *path, users [][]*cel, bonus float64) {
	const freedom = 0.005 // so that a pool of equal palettes wins a tie
	offsets, start := make(map[*cel]int), end
	for n, p := len(users)-1, end; p != nil; n, p = n-1, p.before {
		for _, c := range users[n] {
			offsets[c] = p.at
		}
		start = p
	}
	rule := func(c *cel) int {
		if at, placed := offsets[c]; placed {
			return at
		}
		return nowhere
	}
	k.consider(rule, bonus+k.poolFraming(start.at, end.at, users[len(users)-1][0])-k.luck()-freedom)
}

// eachItsSmoothest is for a pool that nothing explains. The cels vote on where its palettes start, and each takes the best.
func (k *colouring) eachItsSmoothest() {
	const size, convincing, overfit = 64, 0.3, 0.15
	smoothest := func(c *cel, offsets []int) (best int) {
		best, most := nowhere, convincing
		for _, at := range offsets {
			if score := k.smoothness(c, at); score > most {
				best, most = at, score
			}
		}
		return best
	}
	if len(k.sample) < 4 || k.score > convincing+overfit {
		return
	}
	var votes [size]int
	voters := spread(k.sample, 12)
	for _, c := range voters {
		if at := smoothest(c, k.starts()); at != nowhere {
			votes[at%size]++
		}
	}
	phase := slices.Index(votes[:], slices.Max(votes[:]))
	if 3*votes[phase] < len(voters) || votes[phase] < 3 {
		return
	}
	grid := slices.DeleteFunc(slices.Clone(k.starts()), func(at int) bool { return at%size != phase })
	k.consider(func(c *cel) int { return smoothest(c, grid) }, -overfit)
}
