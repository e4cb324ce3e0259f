package cels

import (
	"cmp"
	"slices"

	"github.com/trowel/trowel/internal/codec/celpix"
)

// nearbyWords is how many unclaimed words around a group are searched for its tables and palettes.
const nearbyWords = 16 << 10

// clusters groups the cels that no table led to by where they lie, and looks for a table that points at them.
func (s *search) clusters(loose []*cel) (groups []*group) {
	const apart = 64 << 10
	slices.SortFunc(loose, func(a, b *cel) int { return cmp.Compare(a.start, b.start) })
	for i, c := range loose {
		if i == 0 || c.start-loose[i-1].end > apart {
			groups = append(groups, new(group))
		}
		g := groups[len(groups)-1]
		c.number, g.cels = len(g.cels), append(g.cels, c)
	}
	s.allow(scanWork)
	for _, g := range groups {
		s.findRecords(g)
	}
	return groups
}

// findRecords gives the cels of a group their records, with any flags in those.
func (s *search) findRecords(g *group) {
	first := func(c *cel) int {
		if c.signal == Preamble {
			return c.at
		}
		return c.start
	}
	var starts []int
	for _, c := range g.cels {
		starts = append(starts, first(c))
	}
	pointers, stride, base := s.pointersTo(starts)
	if 2*len(pointers) < len(g.cels) {
		return
	}
	g.stride, g.base = stride, base
	var headers []*header
	var records []int
	for _, c := range g.cels {
		if at, ok := pointers[first(c)]; ok {
			c.record, headers, records = at, append(headers, &c.header), append(records, at)
		}
	}
	s.readColumns(headers, records, stride)
	for _, c := range g.cels {
		if c.hasFlags() && c.flags&celpix.Packed != 0 != c.packed {
			c.flagsAt, c.flags = nowhere, 0
		}
	}
}

// pointersTo finds the longest array of rising pointers to some positions, which are in order.
// It returns the place of the pointer to each. They count from the file's start or from the first position.
func (s *search) pointersTo(targets []int) (pointers map[int]int, stride, base int) {
	const shortest, longestStride, holes = 4, 16 * 4, 6
	if len(targets) < shortest {
		return nil, 0, 0
	}
	isTarget := make(map[int]bool, len(targets))
	for _, at := range targets {
		isTarget[at] = true
	}
	for _, from := range []int{-int(s.origin), targets[0]} {
		leadsTo := func(at int) int { return from + int(s.word(at)) }
		followed := make(map[[2]int]bool)
		for start := range s.freeNear(targets[0], targets[len(targets)-1], nearbyWords) {
			if !isTarget[leadsTo(start)] || !s.spend(1000) {
				continue
			}
			for step := 4; step <= longestStride; step += 4 {
				if followed[[2]int{start, step}] || !isTarget[leadsTo(start+step)] || leadsTo(start+step) <= leadsTo(start) {
					continue
				}
				found, last, misses := make(map[int]int), start, 0
				for at := start; at <= last+holes*step && !s.edge(at) && s.spend(100); at += step {
					if isTarget[leadsTo(at)] && (at == start || leadsTo(at) > leadsTo(last)) {
						misses += max((at-last)/step-1, 0)
						found[leadsTo(at)], followed[[2]int{at, step}], last = at, true, at
					}
				}
				if len(found) >= shortest && len(found) > misses && len(found) > len(pointers) {
					pointers, stride, base = found, step, from
				}
			}
		}
	}
	return pointers, stride, base
}

// numberings returns the ways in which a group's cels may be given the numbers of palettes: by a column of their
// own records, or by one of an index table, whose records name a cel by its number. A cel without one has -1.
func (s *search) numberings(g *group) (all [][]int) {
	add := func(record func(*cel) int, stride int) {
		for column := 2 - stride; column < stride; column += 2 {
			numbers := make([]int, len(g.cels))
			for i, c := range g.cels {
				numbers[i] = -1
				if record(c) != nowhere && c.coded() {
					numbers[i] = int(s.half(record(c) + column))
				}
			}
			same := func(known []int) bool { return slices.Equal(known, numbers) }
			if s.spend(50*len(numbers)) && dense(numbers) && !slices.ContainsFunc(all, same) {
				all = append(all, numbers)
			}
		}
	}
	add(func(c *cel) int { return c.record }, g.stride)
	add(func(c *cel) int { return c.at }, 16)
	for _, index := range s.indexTables(g) {
		add(func(c *cel) int { return index.records[c.number] }, index.stride)
	}
	return all
}

// dense reports whether numbers could count palettes: there are several, and few are left out. It drops stray ones.
func dense(numbers []int) bool {
	seen, strays, highest := make(map[int]bool), 0, 0
	for i, n := range numbers {
		if n > 2*len(numbers)+8 {
			numbers[i] = -1
			strays++
		} else if n >= 0 {
			seen[n], highest = true, max(highest, n)
		}
	}
	return len(seen) > 1 && 8*strays <= len(numbers) && highest < 2*len(seen)+2
}

// An indexTable has a record for each cel, which holds the cel's number.
type indexTable struct {
	records []int // by number: where that number stands, or nowhere
	stride  int
}

func (s *search) indexTables(g *group) (tables []indexTable) {
	const longestStride, most = 8 * 4, 4
	first, last := g.cels[0], g.cels[len(g.cels)-1]
	count := last.number + 1
	if count < 4 {
		return nil
	}
	var small []int
	for at := range s.freeNear(min(first.start, max(first.record, 0)), last.end, nearbyWords) {
		for _, half := range []int{at, at + 2} {
			if int(s.half(half)) < count && (half > at || s.half(at) > 0) {
				small = append(small, half)
			}
		}
	}
	slices.Sort(small)
	for stride := 4; stride <= longestStride && s.spend(20*len(small)+stride*count); stride += 4 {
		columns := make(map[int][]int)
		for _, at := range small {
			columns[at%stride] = append(columns[at%stride], at)
		}
		for phase := 0; phase < stride; phase += 2 {
			if records := s.recordsByNumber(columns[phase], count, stride); records != nil && len(tables) < most {
				tables = append(tables, indexTable{records, stride})
			}
		}
	}
	return tables
}

// recordsByNumber returns where each number first stands among some positions, or nil if too many are missing.
func (s *search) recordsByNumber(offsets []int, count, stride int) []int {
	records, found := slices.Repeat([]int{nowhere}, count), 0
	for i, at := range offsets {
		inArray := i+2 < len(offsets) && offsets[i+2] == at+2*stride || i >= 2 && offsets[i-2] == at-2*stride
		if n := s.half(at); inArray && records[n] == nowhere {
			records[n] = at
			found++
		}
	}
	if 10*found < 9*count {
		return nil
	}
	return records
}
