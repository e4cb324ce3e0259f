package pseudo

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// needed reports whether a statement matters, given the variables that are read after it.
func (s *stmt) needed(live set) bool {
	return len(s.Vars) == 0 || s.keep || slices.ContainsFunc(s.Vars, live.has) || s.Value.Any(func(e *ir.Expr) bool {
		return e.Acts() || e.Op == ir.Load && e.Args[0].Op == ir.Const // hardware, where reading can have effects
	})
}

// backward takes the variables that are read after a block to those read from its start.
// It shows visit each statement that matters, with those read after it.
func (f *function) backward(b *block, live set, visit func(*stmt, set)) set {
	if !f.spelledOut && b.ending == returns {
		live.join(f.outputs)
	} else if b.ending == leaves {
		live.add(f.Words...)
	}
	read := func(e *ir.Expr) {
		if e.Op == ir.Variable {
			live.add(e.Var())
		}
	}
	for i := len(b.stmts) - 1; i >= 0; i-- {
		s := &b.stmts[i]
		if !s.needed(live) {
			continue
		}
		if visit != nil {
			visit(s, live)
		}
		live.remove(s.Vars...)
		s.walk(read)
		if s.Value.Op == ir.Invoke && !f.spelledOut {
			_, arguments := f.arguments(f.sites[s.Value.Value])
			for _, argument := range arguments {
				argument.Walk(read)
			}
		}
	}
	return live
}

// liveness returns the variables that are read after each block.
func (f *function) liveness() []set {
	after := make([]set, len(f.blocks))
	stale := slices.Repeat([]bool{true}, len(f.blocks))
	words := (f.vars + 63) / 64 // enough, unless the variables have been split
	for i := range after {
		after[i] = f.room.words.take(words)[:0]
	}
	before := set(f.room.words.take(words))
	for slices.Contains(stale, true) {
		for i, b := range slices.Backward(f.blocks) {
			if !stale[i] {
				continue
			}
			stale[i] = false
			before.copy(after[i])
			before = f.backward(b, before, nil)
			for _, p := range b.preds {
				stale[p.index] = after[p.index].join(before) || stale[p.index]
			}
		}
	}
	return after
}

// visitNeeded shows visit every statement that matters, and returns the variables that are read from the entry.
func (f *function) visitNeeded(after []set, visit func(*stmt, set)) (atEntry set) {
	for i, b := range slices.Backward(f.blocks) {
		atEntry.copy(after[i])
		atEntry = f.backward(b, atEntry, visit)
	}
	return atEntry
}

// removeDead drops the statements and results that do not matter, and returns the liveness.
func (f *function) removeDead() []set {
	after := f.liveness()
	var live set
	for i, b := range f.blocks {
		first := len(b.stmts) // those that are kept move to the end, which has been passed
		live.copy(after[i])
		live = f.backward(b, live, func(s *stmt, live set) {
			if s.assigns() && s.Value.Op == ir.Variable && s.Value.Var() == s.Vars[0] {
				return
			}
			trimmed := *s
			if !s.keep && slices.ContainsFunc(s.Vars, func(v ir.Var) bool { return !live.has(v) }) {
				trimmed.Vars = nil
				for n, v := range s.Vars {
					if live.has(v) {
						trimmed.Vars = slices.Concat(trimmed.Vars, slices.Repeat([]ir.Var{Unused}, n-len(trimmed.Vars)), []ir.Var{v})
					}
				}
			}
			first--
			b.stmts[first] = trimmed
		})
		b.stmts = b.stmts[first:]
	}
	return after
}
