package pseudo

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// values holds, by variable, what it is known to be, or nil.
type values []*ir.Expr

var initials = func() (all values) {
	for v := range firstSlot {
		all = append(all, v.Initial())
	}
	return all
}()

// propagate puts what is Fixed in the place of the variables that hold it.
// It returns the values at each block's end, which last until the next call.
func (f *function) propagate() []values {
	states := make([]values, len(f.blocks)+1)
	f.room.values.reset()
	for i := range states {
		states[i] = f.room.values.take(f.vars)
	}
	clear(states[0][copy(states[0], initials):])
	states[0][f.Stack] = ir.Leaf(ir.Frame, 0)
	forward(f.blocks, states, func(to, from values) { copy(to, from) }, f.learn, func(into, from values) (changed bool) {
		for v, value := range into {
			if value != from[v] && value != nil && !value.Equal(from[v]) {
				into[v], changed = nil, true
			}
		}
		return changed
	})
	for i, b := range f.blocks {
		for j := range b.stmts {
			s := &b.stmts[j]
			if s.rewrite(f.substitute(states[i])); s.Value.Op == ir.Invoke && !f.spelledOut {
				f.observe(f.sites[s.Value.Value], states[i])
			}
			f.learn(states[i], s)
		}
	}
	return states
}

func (f *function) learn(known values, s *stmt) {
	var value *ir.Expr
	if s.assigns() {
		if value = s.Value.Map(f.substitute(known)); !value.Fixed() {
			value = nil
		}
	}
	for _, v := range s.Vars {
		known[v] = value
	}
}

func (f *function) substitute(known values) func(*ir.Expr) *ir.Expr {
	return func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.Variable && known[e.Value] != nil {
			return known[e.Value]
		}
		if e.Op == ir.Load && e.Type.Size() == 4 && e.Args[0].Op == ir.Address {
			if constant := f.Constant(e.Args[0].Value); constant != nil && e.Type == ir.Float {
				return &ir.Expr{Op: ir.FloatConst, Value: constant.Value}
			} else if constant != nil {
				return constant
			}
		}
		return e
	}
}

// findSharedCode reports whether the function jumps to another with its frame still in place, which is no call.
func (f *function) findSharedCode(ends []values) (found bool) {
	for i, b := range f.blocks {
		target, sp := b.last().Value, ends[i][f.Stack]
		if b.ending == leaves && target.Op == ir.Address && f.functions[target.Value] != nil && sp != nil && sp.Value != 0 && !slices.Contains(f.shared, target.Value) {
			f.shared, found = append(f.shared, target.Value), true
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
				if b.stmts = append(b.stmts, exit); !goesOn {
					b.end(exit.at, stops, nothing)
					continue
				}
			}
		}
		b.end(exit.at, returns, nothing)
		// With another stack pointer it mostly returns to someone else, as longjmp does, so callers keep their frames.
		moved := !known[f.Stack].Equal(&ir.Expr{Op: ir.Frame})
		comesBack, f.movesStack = true, f.movesStack || moved && (f.Link.Initial().Equal(known[f.Link]) || toCaller)
		for v := range ir.Var(ir.Registers) {
			if v != f.Stack && v != f.Link && !initials[v].Equal(known[v]) && (!moved || f.scratch.has(v)) {
				changes.add(v)
			}
		}
	}
	f.changes, f.comesBack = changes, comesBack && f.comesBack
}
