package pseudo

import "slices"

// A place is where a block stands among the others.
type place struct {
	dominator *block
	loop      *block   // the header of the innermost loop that holds it, which may be itself
	outer     *block   // of a header, the header of the loop around its own
	entries   int      // edges that lead to it, apart from those that repeat its loop
	leaks     bool     // control goes from what it dominates to something else
	inline    bool     // it stands where its only entry is
	joins     []*block // the blocks that it dominates and that follow its own code
	after     []*block // of a header, the blocks that follow the loop
}

// places are by the index of their block.
type places []place

func (p places) of(b *block) *place { return &p[b.index] }

func (p places) dominates(a, b *block) bool {
	for b.index > a.index {
		b = p.of(b).dominator
	}
	return a == b
}

func (p places) inLoop(b, header *block) bool {
	loop := p.of(b).loop
	for loop != nil && loop != header {
		loop = p.of(loop).outer
	}
	return loop == header
}

// findDominators is the method of Cooper, Harvey and Kennedy.
func (p places) findDominators(blocks []*block) {
	p[0].dominator = blocks[0]
	for changed := true; changed; {
		changed = false
		for _, b := range blocks[1:] {
			var common *block
			for _, other := range b.preds {
				if p.of(other).dominator == nil {
					continue
				}
				for common != nil && common != other {
					if common.index > other.index {
						common = p.of(common).dominator
					} else {
						other = p.of(other).dominator
					}
				}
				common = other
			}
			changed, p.of(b).dominator = changed || p.of(b).dominator != common, common
		}
	}
}

// findLoops works from the innermost outwards.
func (p places) findLoops(blocks []*block) {
	for _, header := range slices.Backward(blocks) {
		var pending []*block
		for _, from := range header.preds {
			if p.dominates(header, from) {
				pending = append(pending, from)
				p.of(header).loop = header
				continue
			}
			p.of(header).entries++
			for b := from; b != p.of(header).dominator && !header.copiable(); b = p.of(b).dominator {
				p.of(b).leaks = true
			}
		}
		for len(pending) > 0 {
			b := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if p.of(b).loop == nil {
				p.of(b).loop = header
				pending = append(pending, b.preds...)
				continue
			}
			for b = p.of(b).loop; p.of(b).outer != nil; {
				b = p.of(b).outer
			}
			if b != header {
				p.of(b).outer = header
				pending = append(pending, b.preds...)
			}
		}
	}
}

// copiable reports whether a block ends the function so briefly that a copy reads better than a goto.
func (b *block) copiable() bool { return len(b.next) == 0 && b.bare() }

// arrange decides where each block stands. Any choice is correct, since a goto can mend it.
func arrange(blocks []*block) places {
	p := make(places, len(blocks))
	p.findDominators(blocks)
	p.findLoops(blocks)
	exits := map[*block][]*block{}
	for _, b := range blocks {
		for _, n := range b.next {
			if loop := p.of(b).loop; loop != nil && !p.inLoop(n, loop) && !slices.Contains(exits[loop], n) {
				exits[loop] = append(exits[loop], n)
			}
		}
	}
	follows := map[*block]bool{}
	for header, list := range exits {
		follows[p.mainExit(header, list)] = true
	}
	for _, b := range blocks[1:] {
		own := p.of(b)
		own.inline = own.entries == 1 && !follows[b]
		if own.inline {
			continue
		}
		list := &p.of(own.dominator).joins
		for loop := p.of(own.dominator).loop; loop != nil && !p.inLoop(b, loop); loop = p.of(loop).outer {
			list = &p.of(loop).after
		}
		*list = append(*list, b)
	}
	return p
}

// mainExit returns the exit that can follow a loop without making a goto of another, or nil.
func (p places) mainExit(header *block, exits []*block) *block {
	if outer := p.of(header).outer; outer != nil {
		exits = slices.DeleteFunc(exits, func(b *block) bool { return !p.inLoop(b, outer) })
		if len(exits) != 1 {
			return nil
		}
	}
	leaking := slices.DeleteFunc(slices.Clone(exits), func(b *block) bool { return b.copiable() || p.of(b).entries == 1 && !p.of(b).leaks })
	if len(leaking) > 1 {
		return nil
	} else if len(leaking) == 1 {
		return leaking[0]
	}
	for _, b := range exits {
		for _, from := range b.preds {
			if from == header && header.bare() || slices.Contains(from.next, header) {
				return b
			}
		}
	}
	return exits[len(exits)-1]
}
