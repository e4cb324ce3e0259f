package pseudo

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// A builder makes a block for each instruction's guard, and one for the rest of it.
type builder struct {
	*function
	lifted  map[uint32]*ir.Instruction
	made    map[point]*block
	pending []point
}

// A point is the start of an instruction, or the part of it that its guard lets through.
type point struct {
	at     uint32
	passed bool // the guard
}

// build reports whether the function is within the limits.
func (f *function) build() bool {
	b := &f.room.builder
	b.start(f)
	f.sites = nil
	entry := &block{at: f.address}
	entry.end(f.address, jumps, nothing, b.reach(f.address, nil))
	for i := 0; i < len(b.pending); i++ {
		f.budget--
		if f.budget < 0 || len(b.lifted) > MostInstructions {
			return false
		}
		b.fill(b.made[b.pending[i]], b.pending[i])
	}
	f.blocks = []*block{entry}
	f.tidyFlow()
	return true
}

func (b *builder) start(f *function) {
	const small = 256 // clearing a map takes as long as the most that it ever held
	if b.made == nil || len(b.made) > small || len(b.lifted) > small {
		b.lifted, b.made = map[uint32]*ir.Instruction{}, map[point]*block{}
	}
	clear(b.lifted)
	clear(b.made)
	b.function, b.pending = f, b.pending[:0]
}

// lift returns nil where the function has no instruction.
func (b *builder) lift(at uint32) *ir.Instruction {
	in := b.lifted[at]
	if in == nil && b.IsCode(at) && (at == b.address || b.functions[at] == nil || slices.Contains(b.shared, at)) {
		callee := ""
		if step := b.decoder.Step(at); step.Flow == ir.Call || step.Flow == ir.Jump {
			callee = b.Symbol(step.Target).Name
		}
		in = new(b.decoder.Lift(at, callee))
		b.lifted[at] = in
	}
	return in
}

// reach returns the block for an address. It passes the guards that a truth decides, so a run of them becomes one if.
func (b *builder) reach(at uint32, truth *ir.Expr) *block {
	p := point{at: at}
	for ; truth != nil && b.budget > 0; p.at += 4 {
		in := b.lift(p.at)
		if in == nil || in.Guard == nil || in.Before != nil {
			break
		}
		p.passed = in.Guard.Equal(truth)
		if !in.Guard.Equal(opposite(truth)) {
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
	made := b.made[p]
	if made == nil {
		made = &b.room.blocks.take(1)[0]
		*made = block{at: p.at, preds: made.preds[:0]}
		b.made[p] = made
		b.pending = append(b.pending, p)
	}
	return made
}

// fill gives a block the statements of its point, and ends it with the way on.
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
		into.stmts = b.room.stmts.take(len(in.Before) + 1)[:0]
		for _, s := range in.Before {
			into.add(at, s)
		}
		into.end(at, branches, in.Guard, b.block(point{at, true}), b.reach(at+4, opposite(in.Guard)))
		return
	}
	truth := in.Guard
	into.stmts = b.room.stmts.take(len(in.Stmts) + 1)[:0]
	for _, s := range in.Stmts {
		into.add(at, s)
		if s.Value.Op == ir.Invoke && !b.call(into.last()) {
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
			into.keys = append(into.keys, ir.Pointer(target))
			into.next = append(into.next, b.reach(target, nil))
		}
		b.budget -= len(step.Cases)
	} else if step.Flow == ir.Jump && in.Target.Op == ir.Address {
		into.end(at, jumps, nothing, b.reach(in.Target.Value, nil))
	} else {
		into.end(at, leaves, in.Target)
	}
}
