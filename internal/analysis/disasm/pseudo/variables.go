package pseudo

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// groups joins variables, and knows for each the register that it comes from.
type groups struct {
	parent, origins []ir.Var
}

func (g *groups) fresh(origin ir.Var) ir.Var {
	g.parent = append(g.parent, ir.Var(len(g.parent)))
	g.origins = append(g.origins, origin)
	return ir.Var(len(g.parent) - 1)
}

func (g *groups) find(v ir.Var) ir.Var {
	for v != Unused && g.parent[v] != v {
		v, g.parent[v] = g.parent[v], g.parent[g.parent[v]]
	}
	return v
}

// rename changes the variables that a statement reads, and then those that it writes.
func (s *stmt) rename(vars *slab[ir.Var], read, written func(ir.Var) ir.Var) {
	var change func(*ir.Expr) *ir.Expr // unlike Map, it cannot simplify a variable away
	change = func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.Variable {
			return read(e.Var()).Expr()
		} else if e.Args == nil {
			return e
		}
		args := make([]*ir.Expr, 0, 4)
		for _, arg := range e.Args {
			args = append(args, change(arg))
		}
		if slices.Equal(args, e.Args) {
			return e
		}
		return e.WithArgs(args...)
	}
	s.Value = change(s.Value)
	if s.Place != nil {
		s.Place = change(s.Place)
	}
	s.Vars = append(vars.take(len(s.Vars))[:0], s.Vars...)
	for i, v := range s.Vars {
		if v != Unused {
			s.Vars[i] = written(v)
		}
	}
}

// nameParameters makes variables of the initial values, by adding the returned offset to their numbers.
func (f *function) nameParameters() ir.Var {
	offset, entry := ir.Var(f.vars), &block{}
	for v := range f.visitNeeded(f.liveness(), nil).all() {
		if v == f.Stack {
			entry.add(f.address, ir.Stmt{Vars: []ir.Var{v}, Value: &ir.Expr{Op: ir.Frame}})
		} else if v < firstSlot {
			entry.add(f.address, ir.Stmt{Vars: []ir.Var{v}, Value: v.Initial()})
		}
	}
	f.blocks[0].stmts = append(entry.stmts, f.blocks[0].stmts...)
	for _, b := range f.blocks {
		for i := range b.stmts {
			s := &b.stmts[i]
			s.rewrite(func(e *ir.Expr) *ir.Expr {
				if e.Op == ir.Initial && e.Var() == f.Link {
					return ir.Named(ir.Intrinsic, "return_address")
				} else if e.Op == ir.Initial {
					return (offset + e.Var()).Expr()
				}
				return e
			})
		}
	}
	return offset
}

// splitVariables makes one variable of each set of writes that reach the same reads.
func (f *function) splitVariables(out *Function) {
	offset := f.nameParameters()
	after, g := f.removeDead(), &groups{}
	origin := func(v ir.Var) ir.Var {
		if v >= offset {
			return v - offset
		}
		return v
	}
	starts := make([]map[ir.Var]ir.Var, len(f.blocks))
	for i, b := range f.blocks {
		starts[i] = map[ir.Var]ir.Var{}
		for v := range f.backward(b, after[i].clone(), nil).all() {
			starts[i][v] = g.fresh(origin(v))
		}
	}
	current := make([]ir.Var, offset+firstSlot)
	for i, b := range f.blocks {
		for v, renamed := range starts[i] {
			current[v] = renamed
		}
		for j := range b.stmts {
			b.stmts[j].rename(&f.room.vars, func(v ir.Var) ir.Var { return current[v] }, func(v ir.Var) ir.Var {
				current[v] = g.fresh(origin(v))
				return current[v]
			})
		}
		for _, n := range b.next {
			for v, renamed := range starts[n.index] {
				g.parent[g.find(renamed)] = g.find(current[v])
			}
		}
	}
	for _, place := range f.order(f.inputs, f.parameters) {
		v, used := starts[0][offset+place]
		if !used {
			v = Unused
		}
		out.Parameters = append(out.Parameters, Parameter{v, place})
	}
	g = f.renumber(g, out)
	out.origins = f.renumber(f.mergeCopies(g), out).origins
}

// renumber gives each group one number, counted from 0.
func (f *function) renumber(old *groups, out *Function) *groups {
	g, numbers := &groups{}, slices.Repeat([]ir.Var{Unused}, len(old.parent))
	number := func(v ir.Var) ir.Var {
		v = old.find(v)
		if v == Unused {
			return v
		}
		if numbers[v] == Unused {
			numbers[v] = g.fresh(old.origins[v])
		}
		return numbers[v]
	}
	for i, p := range out.Parameters {
		out.Parameters[i].Var = number(p.Var)
	}
	for _, b := range f.blocks {
		for i := range b.stmts {
			b.stmts[i].rename(&f.room.vars, number, number)
		}
	}
	return g
}

func (s *stmt) copies() bool { return s.assigns() && !s.keep && s.Value.Op == ir.Variable }

// mergeCopies joins the two sides of each copy, unless they ever hold different values that are both needed.
func (f *function) mergeCopies(g *groups) *groups {
	var copies [][2]ir.Var
	var copied set
	for _, b := range f.blocks {
		for _, s := range b.stmts {
			if s.copies() {
				copies = append(copies, [2]ir.Var{s.Vars[0], s.Value.Var()})
				copied.add(s.Vars[0], s.Value.Var())
			}
		}
	}
	clashes, members := make([]set, len(g.parent)), make([]set, len(g.parent))
	clash := func(v ir.Var, live set, except ir.Var) {
		if !copied.has(v) {
			return
		}
		for other := range live.all() {
			if other != v && other != except && copied.has(other) {
				clashes[v].add(other)
				clashes[other].add(v)
			}
		}
	}
	atEntry := f.visitNeeded(f.liveness(), func(s *stmt, live set) {
		except := Unused
		if s.copies() {
			except = s.Value.Var()
		}
		for _, v := range s.Vars {
			clash(v, live, except)
		}
	})
	for v := range atEntry.all() {
		clash(v, atEntry, Unused)
	}
	for v := range copied.all() {
		members[v].add(v)
	}
	for _, pair := range copies {
		a, b := g.find(pair[0]), g.find(pair[1])
		rest := members[a].clone()
		for v := range clashes[b].all() {
			rest.remove(v)
		}
		if special := g.origins[a] == f.Stack || g.origins[b] == f.Stack; a != b && !special && slices.Equal(rest, members[a]) {
			g.parent[a] = b
			clashes[b].join(clashes[a])
			members[b].join(members[a])
		}
	}
	return g
}
