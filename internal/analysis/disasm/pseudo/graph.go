package pseudo

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// A stmt is a statement, with the instruction that it comes from.
type stmt struct {
	ir.Stmt
	at    uint32
	keep  bool                      // although nothing reads its variable
	reads [ir.Registers / 64]uint64 // the set of registers as it was lifted, before constants took their place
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
	sorted      int // the last sorting that reached it
}

var nothing = &ir.Expr{Op: ir.Tuple}

func (b *block) last() *stmt  { return &b.stmts[len(b.stmts)-1] }
func (b *block) body() []stmt { return b.stmts[:len(b.stmts)-1] }
func (b *block) bare() bool   { return len(b.stmts) == 1 }

func (b *block) add(at uint32, s ir.Stmt) {
	added := stmt{Stmt: s, at: at}
	added.walk(func(e *ir.Expr) {
		if e.Op == ir.Variable {
			added.reads[e.Value/64] |= 1 << (e.Value % 64)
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
	s.Value.Walk(visit)
	if s.Place != nil {
		s.Place.Args[0].Walk(visit)
	}
}

// rewrite maps all that a statement evaluates.
func (s *stmt) rewrite(change func(*ir.Expr) *ir.Expr) {
	s.Value = s.Value.Map(change)
	if s.Place != nil {
		if address := s.Place.Args[0].Map(change); address != s.Place.Args[0] {
			s.Place = ir.Memory(s.Place.Type, address)
		}
	}
}

// assigns reports whether a statement puts its value, which is no call, in one variable.
func (s *stmt) assigns() bool { return len(s.Vars) == 1 && !s.Value.Acts() }

func mentions(e *ir.Expr, vars []ir.Var) bool {
	return len(vars) > 0 && e.Any(func(part *ir.Expr) bool { return part.Op == ir.Variable && slices.Contains(vars, part.Var()) })
}

// sort finds the blocks that can be reached and their predecessors. Where it may, it keeps the order of their addresses.
func (f *function) sort() {
	f.sorts++
	f.blocks = f.postorder(f.blocks[:0], f.blocks[0])
	slices.Reverse(f.blocks)
	link(f.blocks)
}

// postorder appends the blocks that this sorting has not reached yet.
func (f *function) postorder(order []*block, b *block) []*block {
	b.sorted, b.preds = f.sorts, b.preds[:0]
	next := b.next
	if len(next) > 1 {
		next = append(make([]*block, 0, 2), next...)
		slices.SortStableFunc(next, func(x, y *block) int { return int(y.at) - int(x.at) })
	}
	for _, n := range next {
		if n.sorted != f.sorts {
			order = f.postorder(order, n)
		}
	}
	return append(order, b)
}

// link numbers blocks that have no predecessors yet, and gives them those.
func link(blocks []*block) {
	for i, b := range blocks {
		b.index = i
		for _, n := range b.next {
			if len(n.preds) == 0 || n.preds[len(n.preds)-1] != b {
				n.preds = append(n.preds, b)
			}
		}
	}
}

// forward solves a problem that flows with control. There is a state for the start of each block, of which the first
// is given and the others are found, and one more to work in. step changes a state, and meet reports whether it changed its first.
func forward[S any](blocks []*block, states []S, assign func(to, from S), step func(S, *stmt), meet func(into, from S) bool) {
	seen, stale := make([]bool, len(blocks)), make([]bool, len(blocks))
	seen[0], stale[0] = true, true
	state := states[len(blocks)]
	for slices.Contains(stale, true) {
		for i, b := range blocks {
			if !stale[i] {
				continue
			}
			stale[i] = false
			if len(b.next) == 0 {
				continue
			}
			assign(state, states[i])
			for j := range b.stmts {
				step(state, &b.stmts[j])
			}
			for _, n := range b.next {
				if !seen[n.index] {
					assign(states[n.index], state)
					seen[n.index], stale[n.index] = true, true
				} else if meet(states[n.index], state) {
					stale[n.index] = true
				}
			}
		}
	}
}
