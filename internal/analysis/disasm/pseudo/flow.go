package pseudo

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// tidyFlow removes blocks that only jump and branches that decide nothing, and joins the blocks that follow each other.
func (f *function) tidyFlow() {
	f.sort()
	for _, b := range slices.Backward(f.blocks) {
		for i, n := range b.next {
			if n.bare() && n.ending == jumps {
				b.next[i] = n.next[0]
			}
		}
		if value := b.last().Value; b.ending == branches && (value.Op == ir.Const || b.next[0] == b.next[1] && value.Pure()) {
			b.ending, b.last().Value = jumps, nothing
			if value.Is(0) {
				b.next[0] = b.next[1]
			}
			b.next = b.next[:1]
		} else if b.ending == branches && b.next[0] == b.next[1] {
			b.end(b.last().at, jumps, nothing, b.next[0])
		}
	}
	f.sort()
	for _, b := range f.blocks {
		joins := func(last *block) bool {
			return last.ending == jumps && len(last.next[0].preds) == 1 && last.next[0] != b
		}
		added := 0
		for last := b; joins(last); last = last.next[0] {
			added += len(last.next[0].body())
		}
		if added > 0 {
			b.stmts = append(f.room.stmts.take(len(b.stmts) + added)[:0], b.stmts...)
		}
		for joins(b) {
			n := b.next[0]
			b.stmts = append(b.body(), n.stmts...)
			b.ending = n.ending
			b.next = n.next
			b.keys = n.keys
			n.ending, n.next = stops, nil
		}
	}
	f.sort()
}

// copyReturns gives a return of its own to each path that sets the result just before it joins the others.
func (f *function) copyReturns() {
	for _, b := range f.blocks {
		if b.ending != jumps || b.bare() {
			continue
		}
		if n := b.next[0]; n.ending == returns && len(n.stmts) <= 2 && n.stmts[0].Value.Pure() && n.stmts[0].Place == nil &&
			len(n.last().Value.Args) > 0 && mentions(n.stmts[0].Value, b.stmts[len(b.stmts)-2].Vars) {
			b.stmts = append(b.body(), n.stmts...)
			b.ending = returns
			b.next = nil
		}
	}
	f.tidyFlow()
}

// shortenFlow finds conditions, choices of a value and switches that took several blocks, and reports whether there were any.
func (f *function) shortenFlow() bool {
	before, changed := len(f.blocks), false
	f.tidyFlow()
	for _, b := range f.blocks {
		changed = joinComparisons(b) || changed
	}
	f.sort()
	for _, b := range slices.Backward(f.blocks) {
		if b.ending == switches {
			shareReturns(b)
			changed = f.findIndex(b) || changed
		}
		for b.ending == branches && (joinTest(b, false) || joinChoice(b) || joinDefault(b)) {
			changed = true
		}
	}
	f.tidyFlow()
	return changed || len(f.blocks) != before
}

// joinTests also joins the tests that need assignments first. That hides them from every analysis, so it comes last.
func (f *function) joinTests() {
	for _, b := range slices.Backward(f.blocks) {
		for b.ending == branches && (joinTest(b, false) || joinTest(b, true)) {
			// Each test that is joined may bring the next within reach.
		}
	}
	f.tidyFlow()
}

// joinTest takes in a following branch that shares a target with this one.
func joinTest(b *block, assigning bool) bool {
	for side, n := range b.next {
		shared := slices.Index(n.next, b.next[1-side])
		if n == b || n.ending != branches || len(n.preds) != 1 || shared < 0 {
			continue
		}
		first, second := b.last().Value, n.last().Value
		if size(first)+size(second) > largestCondition {
			continue
		}
		if !n.bare() {
			// Where the shared target is all that follows, two nested ifs say it better.
			second = withAssignments(n.body(), second)
			if !assigning || second == nil || leadsTo(n.next[1-shared], n.next[shared]) {
				continue
			}
		}
		if side == 1 {
			first = ir.New(ir.IsZero, first)
		}
		if shared == 0 {
			second = ir.New(ir.IsZero, second)
		}
		common := n.next[shared]
		common.preds = slices.DeleteFunc(common.preds, func(p *block) bool { return p == n })
		b.last().Value = ir.New(ir.AndAlso, first, second)
		b.next = []*block{n.next[1-shared], common}
		b.next[0].preds = append(slices.DeleteFunc(b.next[0].preds, func(p *block) bool { return p == n }), b)
		return true
	}
	return false
}

// leadsTo reports whether, as far as a short search shows, all paths from a block reach another or end the function.
func leadsTo(from, to *block) bool {
	if to.ending == returns && to.bare() {
		return true
	}
	seen := []*block{from}
	for i := 0; i < len(seen); i++ {
		for _, n := range seen[i].next {
			if n != to && !slices.Contains(seen, n) {
				seen = append(seen, n)
				if n.index > to.index && !(n.ending == returns && n.bare()) || len(seen) > farthestUse {
					return false
				}
			}
		}
	}
	return from.index < to.index
}

// withAssignments returns a test that first does a few assignments, or nil.
func withAssignments(stmts []stmt, test *ir.Expr) *ir.Expr {
	const most = 2
	if len(stmts) > most {
		return nil
	}
	for _, s := range slices.Backward(stmts) {
		if len(s.Vars) != 1 {
			return nil
		}
		assignment := &ir.Expr{Op: ir.Assign, Args: []*ir.Expr{s.Vars[0].Expr(), s.Value}}
		once := test.Count(assignment.Args[0].Equal) == 1 && test.Pure()
		if once && comesFirst(test, s.Vars, true, readsMemory) {
			test = test.Map(replacing(s.Vars[0], assignment))
		} else {
			test = &ir.Expr{Op: ir.Comma, Args: []*ir.Expr{assignment, test}}
		}
	}
	return test
}

// joinChoice makes one assignment of two arms that each set the same variable.
func joinChoice(b *block) bool {
	simple := func(n *block) bool {
		s := n.stmts[0]
		isArm := len(n.preds) == 1 && n.ending == jumps && len(n.body()) == 1
		return isArm && s.assigns() && !s.keep && s.Value.Pure() && size(s.Value) < largestTest/2
	}
	yes, no := b.next[0], b.next[1]
	if !simple(yes) || !simple(no) || yes.next[0] != no.next[0] || yes.stmts[0].Vars[0] != no.stmts[0].Vars[0] {
		return false
	}
	test := b.last()
	test.Vars = yes.stmts[0].Vars
	test.Value = ir.New(ir.Select, test.Value, yes.stmts[0].Value, no.stmts[0].Value)
	b.end(test.at, jumps, nothing, yes.next[0])
	return true
}
