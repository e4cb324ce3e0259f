package pseudo

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// A stmt is a statement, with the instruction that it comes from.
type stmt struct {
	ir.Stmt
	at    uint32
	reads []ir.Var // as it was lifted, before constants took their place
	keep  bool     // although nothing reads its variable
}

// An ending is how a block ends.
type ending uint8

const (
	jumps    ending = iota
	branches        // to next[0] if its value is true, else to next[1]
	switches        // to the next whose key is its value; a last one without a key is the default
	leaves          // for the address in its value, until that is known for a return or a call
	returns         // a Tuple
	stops
)

// A block is a run of statements. The last has only the value that the ending needs.
type block struct {
	at          uint32
	stmts       []stmt
	ending      ending
	next, preds []*block
	keys        []*ir.Expr
	index       int
}

var nothing = &ir.Expr{Op: ir.Tuple}

func (b *block) last() *stmt  { return &b.stmts[len(b.stmts)-1] }
func (b *block) body() []stmt { return b.stmts[:len(b.stmts)-1] }
func (b *block) bare() bool   { return len(b.stmts) == 1 }

func (b *block) add(at uint32, s ir.Stmt) {
	added := stmt{Stmt: s, at: at}
	added.walk(func(e *ir.Expr) {
		if e.Op == ir.Variable {
			added.reads = append(added.reads, e.Var())
		}
	})
	b.stmts = append(b.stmts, added)
}

func (b *block) end(at uint32, how ending, value *ir.Expr, next ...*block) {
	b.add(at, ir.Stmt{Value: value})
	b.ending, b.next = how, next
}

// walk visits all that a statement evaluates.
func (s *stmt) walk(visit func(*ir.Expr)) {
	if s.Value.Walk(visit); s.Place != nil {
		s.Place.Args[0].Walk(visit)
	}
}

// rewrite maps all that a statement evaluates.
func (s *stmt) rewrite(change func(*ir.Expr) *ir.Expr) {
	if s.Value = s.Value.Map(change); s.Place != nil {
		if address := s.Place.Args[0].Map(change); address != s.Place.Args[0] {
			s.Place = ir.Memory(s.Place.Type, address)
		}
	}
}

// assigns reports whether a statement puts its value, which is no call, in one variable.
func (s *stmt) assigns() bool { return len(s.Vars) == 1 && !s.Value.Acts() }

// A builder makes a block for each instruction's guard, and one for the rest of it.
type builder struct {
	*function
	lifted  map[uint32]*ir.Instruction
	made    map[point]*block
	pending []point
}

type point struct {
	at     uint32
	passed bool // the guard
}

// build reports whether the function is within the limits.
func (f *function) build() bool {
	b := builder{function: f, lifted: map[uint32]*ir.Instruction{}, made: map[point]*block{}}
	f.sites = nil
	entry := &block{at: f.address}
	entry.end(f.address, jumps, nothing, b.reach(f.address, nil))
	for len(b.pending) > 0 {
		if f.budget--; f.budget < 0 || len(b.lifted) > MostInstructions {
			return false
		}
		p := b.pending[0]
		b.pending = b.pending[1:]
		b.fill(b.made[p], p)
	}
	f.blocks = []*block{entry}
	f.tidyFlow()
	return true
}

// lift returns nil where the function has no instruction.
func (b *builder) lift(at uint32) *ir.Instruction {
	if b.lifted[at] == nil && b.IsCode(at) && (at == b.address || b.functions[at] == nil || slices.Contains(b.shared, at)) {
		callee := ""
		if step := b.decoder.Step(at); step.Flow == ir.Call || step.Flow == ir.Jump {
			callee = b.Symbol(step.Target).Name
		}
		lifted := b.decoder.Lift(at, callee)
		b.lifted[at] = &lifted
	}
	return b.lifted[at]
}

// reach returns the block for an address. It passes the guards that a truth decides, so a run of them becomes one if.
func (b *builder) reach(at uint32, truth *ir.Expr) *block {
	p := point{at: at}
	for ; truth != nil && b.budget > 0; p.at += 4 {
		in := b.lift(p.at)
		if in == nil || in.Guard == nil || in.Before != nil {
			break
		}
		if p.passed = in.Guard.Equal(truth); !in.Guard.Equal(opposite(truth)) {
			break
		}
		b.budget--
	}
	return b.block(p)
}

// opposite leaves a flag as guards spell it.
func opposite(guard *ir.Expr) *ir.Expr {
	if guard.Op == ir.IsZero {
		return guard.Args[0]
	}
	return ir.New(ir.IsZero, guard)
}

func (b *builder) block(p point) *block {
	if b.made[p] == nil {
		b.made[p], b.pending = &block{at: p.at}, append(b.pending, p)
	}
	return b.made[p]
}

func (b *builder) fill(into *block, p point) {
	at, in := p.at, b.lift(p.at)
	switch {
	case in == nil && (b.functions[at] != nil || b.Symbol(at).Name != ""):
		into.end(at, leaves, ir.Pointer(at))
		return
	case in == nil:
		into.add(at, ir.Stmt{Value: ir.Named(ir.Action, "run_into_data", ir.Pointer(at))})
		into.end(at, stops, nothing)
		b.lost = true
		return
	case in.Guard != nil && !p.passed:
		for _, s := range in.Before {
			into.add(at, s)
		}
		into.end(at, branches, in.Guard, b.block(point{at, true}), b.reach(at+4, opposite(in.Guard)))
		return
	}
	truth := in.Guard
	into.stmts = make([]stmt, 0, len(in.Stmts)+1)
	for _, s := range in.Stmts {
		if into.add(at, s); s.Value.Op == ir.Invoke && !b.call(into.last()) {
			into.end(at, stops, nothing)
			return
		}
		if truth != nil && mentions(truth, into.last().Vars) {
			truth = nil
		}
	}
	if step := b.decoder.Step(at); in.Target == nil {
		into.end(at, jumps, nothing, b.reach(at+4, truth))
	} else if step.Flow == ir.Switch {
		into.end(at, switches, in.Target)
		for _, target := range step.Cases {
			into.keys, into.next = append(into.keys, ir.Pointer(target)), append(into.next, b.reach(target, nil))
		}
		b.budget -= len(step.Cases)
	} else if step.Flow == ir.Jump && in.Target.Op == ir.Address {
		into.end(at, jumps, nothing, b.reach(in.Target.Value, nil))
	} else {
		into.end(at, leaves, in.Target)
	}
}

func mentions(e *ir.Expr, vars []ir.Var) bool {
	return len(vars) > 0 && e.Count(func(part *ir.Expr) bool { return part.Op == ir.Variable && slices.Contains(vars, part.Var()) }) > 0
}

// sort finds the blocks that can be reached and their predecessors. Where it may, it keeps the order of their addresses.
func (f *function) sort() {
	var order []*block
	seen := make(map[*block]bool, len(f.blocks))
	var visit func(*block)
	visit = func(b *block) {
		seen[b], b.preds = true, nil
		next := b.next
		if len(next) > 1 {
			next = slices.SortedStableFunc(slices.Values(next), func(x, y *block) int { return int(y.at) - int(x.at) })
		}
		for _, n := range next {
			if !seen[n] {
				visit(n)
			}
		}
		order = append(order, b)
	}
	visit(f.blocks[0])
	slices.Reverse(order)
	for i, b := range order {
		b.index = i
		for _, n := range b.next {
			if len(n.preds) == 0 || n.preds[len(n.preds)-1] != b {
				n.preds = append(n.preds, b)
			}
		}
	}
	f.blocks = order
}

func (f *function) clone() *function {
	copied := *f
	copied.blocks = make([]*block, len(f.blocks))
	for i, b := range f.blocks {
		copied.blocks[i] = &block{at: b.at, stmts: slices.Clone(b.stmts), ending: b.ending, keys: b.keys}
	}
	for i, b := range f.blocks {
		for _, n := range b.next {
			copied.blocks[i].next = append(copied.blocks[i].next, copied.blocks[n.index])
		}
	}
	copied.sort()
	return &copied
}

// forward solves a problem that flows with control. step changes a state, and meet reports whether it changed its first.
// It returns the state at the start of each block.
func forward[S any](blocks []*block, start S, clone func(S) S, step func(S, *stmt), meet func(into, from S) bool) []S {
	states, seen, stale := make([]S, len(blocks)), make([]bool, len(blocks)), make([]bool, len(blocks))
	states[0], seen[0], stale[0] = start, true, true
	for slices.Contains(stale, true) {
		for i, b := range blocks {
			if !stale[i] {
				continue
			}
			state := clone(states[i])
			for j := range b.stmts {
				step(state, &b.stmts[j])
			}
			stale[i] = false
			for _, n := range b.next {
				if !seen[n.index] {
					states[n.index], seen[n.index], stale[n.index] = clone(state), true, true
				} else if meet(states[n.index], state) {
					stale[n.index] = true
				}
			}
		}
	}
	return states
}
