package pseudo

import "github.com/trowel/trowel/internal/analysis/disasm/ir"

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
			s.rewrite(f.substitute(states[i]))
			if s.Value.Op == ir.Invoke && !f.spelledOut {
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
		value = s.Value.Map(f.substitute(known))
		if !value.Fixed() {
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
