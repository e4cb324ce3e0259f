package pseudo

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// findSharedCode reports whether the function jumps to another with its frame still in place, which is no call.
func (f *function) findSharedCode(ends []values) (found bool) {
	for i, b := range f.blocks {
		target, sp := b.last().Value, ends[i][f.Stack]
		toFunction := b.ending == leaves && target.Op == ir.Address && f.functions[target.Value] != nil
		if toFunction && sp != nil && sp.Value != 0 && !slices.Contains(f.shared, target.Value) {
			f.shared = append(f.shared, target.Value)
			found = true
		}
	}
	return found
}

// resolveExits makes each jump out of the function a return, or a call and a return, and finds what the function changes.
func (f *function) resolveExits(ends []values) {
	var changes set
	if f.lost {
		changes.join(f.scratch)
	}
	comesBack := f.lost
	for i, b := range f.blocks {
		for j := range b.stmts {
			s := &b.stmts[j]
			s.keep = s.keep || slices.Contains(s.Vars, f.Stack) && s.Value.Op != ir.Frame
		}
		if b.ending != leaves {
			continue
		}
		exit, known := *b.last(), ends[i]
		b.stmts = b.body()
		if sp := known[f.Stack]; sp != nil && !sp.Equal(&ir.Expr{Op: ir.Frame}) {
			b.add(exit.at, ir.Stmt{Value: ir.Named(ir.Action, "set_stack_pointer", sp)})
		}
		toCaller := exit.Value.Equal(f.Link.Initial())
		if !toCaller {
			// A jump to the link register is a return, even where its value has been lost sight of.
			byLink := exit.Value.Equal(f.Link.Expr())
			if !f.Link.Initial().Equal(known[f.Link]) {
				b.add(exit.at, ir.Stmt{Value: ir.Named(ir.Action, "set_return_address", f.Link.Expr())})
			}
			if !byLink {
				exit.Value = ir.New(ir.Invoke, exit.Value)
				goesOn := f.call(&exit)
				f.observe(f.sites[exit.Value.Value], known)
				f.learn(known, &exit)
				b.stmts = append(b.stmts, exit)
				if !goesOn {
					b.end(exit.at, stops, nothing)
					continue
				}
			}
		}
		b.end(exit.at, returns, nothing)
		// With another stack pointer it mostly returns to someone else, as longjmp does, so callers keep their frames.
		moved := !known[f.Stack].Equal(&ir.Expr{Op: ir.Frame})
		comesBack = true
		f.movesStack = f.movesStack || moved && (f.Link.Initial().Equal(known[f.Link]) || toCaller)
		for v := range ir.Var(ir.Registers) {
			if v != f.Stack && v != f.Link && !initials[v].Equal(known[v]) && (!moved || f.scratch.has(v)) {
				changes.add(v)
			}
		}
	}
	f.changes, f.comesBack = changes, comesBack && f.comesBack
}
