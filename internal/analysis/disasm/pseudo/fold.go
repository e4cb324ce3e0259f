package pseudo

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// Bounds on what is put together, for the reader's sake as much as for speed.
const (
	alwaysMoved       = 3 // parts, as of one operation on two variables
	largestTest       = 16
	largestExpression = 32
	largestCondition  = 8 * largestExpression
	farthestUse       = 64
)

func size(e *ir.Expr) int { return e.Count(func(*ir.Expr) bool { return true }) }

func readsMemory(e *ir.Expr) bool { return e.Op == ir.Load || e.Acts() }

func replacing(v ir.Var, value *ir.Expr) func(*ir.Expr) *ir.Expr {
	return func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.Variable && e.Var() == v {
			return value
		}
		return e
	}
}

// spreadTests puts comparisons in the place of the flags that hold them, and variables in the place of their copies,
// for as long as their operands stay the same. It does the same for arithmetic that is used once, perhaps in a later block.
func (f *function) spreadTests(origins []ir.Var) {
	ends, reads := make([][]ir.Stmt, len(f.blocks)), make([]int, len(origins))
	for _, b := range f.blocks {
		for _, s := range b.stmts {
			s.walk(func(e *ir.Expr) {
				if e.Op == ir.Variable {
					reads[e.Value]++
				}
			})
		}
	}
	for i, b := range f.blocks {
		var known []ir.Stmt
		for n, p := range b.preds {
			if n == 0 {
				known = slices.Clone(ends[p.index])
			}
			known = slices.DeleteFunc(known, func(s ir.Stmt) bool {
				return !slices.ContainsFunc(ends[p.index], func(o ir.Stmt) bool { return s.Vars[0] == o.Vars[0] && s.Value.Equal(o.Value) })
			})
		}
		for j := range b.stmts {
			s := &b.stmts[j]
			for _, k := range known {
				s.rewrite(replacing(k.Vars[0], k.Value))
			}
			known = slices.DeleteFunc(known, func(k ir.Stmt) bool {
				return slices.Contains(s.Vars, k.Vars[0]) || mentions(k.Value, s.Vars)
			})
			if !s.assigns() || s.keep || mentions(s.Value, s.Vars) {
				continue
			}
			worthMoving := f.isFlag(origins[s.Vars[0]]) || reads[s.Vars[0]] == 1
			if s.copies() || worthMoving && size(s.Value) <= largestTest && !s.Value.Any(readsMemory) {
				known = append(known[max(0, len(known)-largestTest):], s.Stmt)
			}
		}
		ends[i] = known
	}
}

func (d *Decompiler) isFlag(v ir.Var) bool  { return v >= d.Flag && v < d.EndOfFlags }
func (d *Decompiler) isFloat(v ir.Var) bool { return v >= d.FirstFloat && v < d.Flag }

// fold moves each value that is used once to its use, and reports whether there was any.
func (f *function) fold(after []set) (changed bool) {
	for index, b := range f.blocks {
		uses, reads := make([]int, len(b.stmts)), map[ir.Var]int{}
		for v := range after[index].all() {
			reads[v] = 2
		}
		for i := len(b.stmts) - 1; i >= 0; i-- {
			for _, v := range b.stmts[i].Vars {
				uses[i], reads[v] = reads[v], 0
			}
			b.stmts[i].walk(func(e *ir.Expr) {
				if e.Op == ir.Variable {
					reads[e.Var()]++
				}
			})
		}
		start := len(b.stmts) - 1
		for i := start - 1; i >= 0; i-- {
			if s := b.stmts[i]; uses[i] == 1 && len(s.Vars) == 1 && !s.keep && moveToUse(&s, b.stmts[start:]) {
				changed = true
			} else {
				start--
				b.stmts[start] = s
			}
		}
		b.stmts = b.stmts[start:]
	}
	return changed
}

// moveToUse puts a statement's value into the first later one that reads it, if nothing between them is in the way.
func moveToUse(s *stmt, later []stmt) bool {
	acts, loads := !s.Value.Pure(), s.Value.Any(readsMemory)
	// disturbs reports whether the order of a part and of the value matters.
	disturbs := func(e *ir.Expr) bool { return acts && readsMemory(e) || loads && e.Acts() }
	for i := range later[:min(len(later), farthestUse)] {
		user := &later[i]
		whole := user.Value
		if user.Place != nil {
			whole = &ir.Expr{Op: ir.Tuple, Args: []*ir.Expr{user.Place.Args[0], user.Value}}
		}
		if !mentions(whole, s.Vars) {
			overwrites := mentions(s.Value, user.Vars) || slices.Contains(user.Vars, s.Vars[0])
			if overwrites || loads && user.Place != nil || whole.Any(disturbs) {
				return false
			}
			continue
		}
		own := size(s.Value)
		tooLarge := own > alwaysMoved && own+size(whole) > largestExpression
		if s.Value.Op == ir.Asm || tooLarge || !comesFirst(whole, s.Vars, acts, disturbs) {
			return false
		}
		user.rewrite(replacing(s.Vars[0], s.Value))
		return true
	}
	return false
}

// comesFirst reports whether nothing that disturbs can be evaluated before a variable in e, in any order that C allows.
// If always is set, the variable must also be sure to be evaluated.
func comesFirst(e *ir.Expr, v []ir.Var, always bool, disturbs func(*ir.Expr) bool) bool {
	ordered := e.Op == ir.AndAlso || e.Op == ir.OrElse || e.Op == ir.Select
	for i, arg := range e.Args {
		if !mentions(arg, v) {
			if arg.Any(disturbs) {
				return false
			}
		} else if ordered && i > 0 && always || !comesFirst(arg, v, always, disturbs) {
			return false
		} else if ordered {
			break
		}
	}
	return true
}
