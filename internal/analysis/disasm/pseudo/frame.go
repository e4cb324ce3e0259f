package pseudo

import (
	"maps"
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// After the registers come the words that a caller passes on the stack, and then the function's own.
const (
	// FirstStackArgument is where the first argument that finds no register travels.
	FirstStackArgument ir.Var = ir.Registers
	firstSlot                 = FirstStackArgument + mostStackWords
)

// A frame says which words of the stack have become variables. The others stay memory.
type frame struct {
	slots      map[int32]ir.Var // the function's own, by offset from the stack pointer at the entry
	stackWords set              // those of the arguments on the stack
	saves      set              // the slots that only keep the caller's registers
	lost       bool             // control runs into data
	spelledOut bool             // calls and returns name their values
}

// A slotUse is how a word of the stack is used by its own address.
type slotUse struct {
	loaded, stored bool
	data           bool // it is stored to with something other than a caller's register
	partly         bool // or as a float
}

// A survey is what a function does with its stack.
type survey struct {
	uses        map[int32]*slotUse
	escapes     []int32      // offsets whose address goes elsewhere, after which anything near them may be used unseen
	saves       []int32      // offsets that only keep the caller's registers
	exposed     map[int]bool // the regions that a pointer can reach
	argumentsAt int32
	homed       bool // the last argument register is stored right below those on the stack
}

func (f *function) survey() *survey {
	v := &survey{argumentsAt: f.StackArguments, uses: map[int32]*slotUse{}, exposed: map[int]bool{}}
	use := func(access *ir.Expr) *slotUse {
		at := int32(access.Args[0].Value)
		for _, word := range []int32{at &^ 3, (at + access.Type.Size() - 1) &^ 3} {
			if v.uses[word] == nil {
				v.uses[word] = &slotUse{}
			}
			v.uses[word].partly = v.uses[word].partly || access.Type != ir.Word || at%4 != 0
		}
		return v.uses[at&^3]
	}
	direct := func(e *ir.Expr) bool { return e != nil && e.Op == ir.Load && e.Args[0].Op == ir.Frame }
	var findEscapes func(*ir.Expr)
	findEscapes = func(e *ir.Expr) {
		if e.Op == ir.Frame {
			v.escapes = append(v.escapes, int32(e.Value))
		}
		for i := 0; i < len(e.Args) && !direct(e); i++ {
			findEscapes(e.Args[i])
		}
	}
	f.visitNeeded(f.liveness(), func(s *stmt, _ set) {
		if s.Place != nil {
			findEscapes(s.Place)
		}
		if !s.Links {
			findEscapes(s.Value)
		}
	})
	for _, b := range f.blocks {
		for _, s := range b.stmts {
			s.walk(func(e *ir.Expr) {
				if direct(e) {
					use(e).loaded = true
				}
			})
			if direct(s.Place) {
				u := use(s.Place)
				saved := s.Value.Op == ir.Initial && (s.Value.Var() == f.Link || !f.scratch.has(s.Value.Var()))
				u.stored, u.data = true, u.data || !saved && !s.Links
				v.homed = v.homed || int32(s.Place.Args[0].Value) == f.StackArguments-4 && s.Value.Equal(f.Words[len(f.Words)-1].Initial())
			}
		}
	}
	for at, u := range v.uses {
		if u.stored && !u.data && at < f.StackArguments {
			v.saves = append(v.saves, at)
		}
	}
	slices.Sort(v.saves)
	slices.Sort(v.escapes)
	v.escapes = slices.Compact(v.escapes)
	v.findExposed()
	return v
}

// region numbers the stretches into which the saved registers cut the stack, since no object spans one of those.
// The arguments on the stack are a region of their own, unless those from the registers are stored right below them.
func (v *survey) region(at int32) int {
	if at >= v.argumentsAt && !v.homed {
		return -1
	}
	n, _ := slices.BinarySearch(v.saves, at)
	return n
}

func (v *survey) isSave(at int32) bool {
	_, found := slices.BinarySearch(v.saves, at)
	return found
}

func (v *survey) isExposed(at int32) bool { return v.exposed[v.region(at)] }

func (v *survey) findExposed() {
	for _, at := range v.escapes {
		v.exposed[v.region(at)] = true
		// This is no object's address but the frame's, to which code adds an index and then any offset.
		if v.isSave(at) || at >= 0 && at < v.argumentsAt {
			for _, next := range v.saves {
				v.exposed[v.region(next)] = true
				v.exposed[v.region(min(next+4, v.argumentsAt-4))] = true
			}
		}
	}
}

// findSlots makes variables of the words that nothing can reach through a pointer.
func (f *function) findSlots() {
	v := f.survey()
	for _, at := range v.escapes {
		f.variadic = f.variadic || v.region(at) == v.region(f.StackArguments) && !f.declared
	}
	f.slots = map[int32]ir.Var{}
	entry, count := &block{}, 0
	for i := range ir.Var(mostStackWords) {
		at := f.StackArguments + 4*int32(i)
		if u := v.uses[at]; !v.isExposed(at) && (u == nil || !u.partly) {
			f.stackWords.add(FirstStackArgument + i)
			count++
		} else if u != nil { // it stays memory, which the argument fills at the entry
			place := ir.Memory(ir.Word, ir.Leaf(ir.Frame, uint32(at)))
			entry.add(f.address, ir.Stmt{Place: place, Value: (FirstStackArgument + i).Initial()})
		}
	}
	for _, at := range slices.Backward(slices.Sorted(maps.Keys(v.uses))) {
		u := v.uses[at]
		hidden := !v.isExposed(at) || !u.loaded && at < v.escapes[0] // the latter can only be arguments of calls
		if v.isSave(at) || at < f.StackArguments && u.stored && !u.partly && hidden && count+len(f.slots) < mostSlots {
			f.slots[at] = ir.Var(f.vars)
			if v.isSave(at) {
				f.saves.add(ir.Var(f.vars))
			}
			f.vars++
		}
	}
	f.promoteAll(v)
	f.blocks[0].stmts = append(entry.stmts, f.blocks[0].stmts...)
}

// promoteAll puts the slots' variables in the place of their loads and stores.
func (f *function) promoteAll(v *survey) {
	for _, b := range f.blocks {
		for i := range b.stmts {
			s := &b.stmts[i]
			s.rewrite(f.promote)
			if s.Place == nil {
				continue
			}
			if slot := f.promote(s.Place); slot.Op == ir.Variable {
				// A value that is never loaded may be for a callee that is not known to take it.
				at := int32(s.Place.Args[0].Value)
				s.keep = !v.uses[at].loaded && !f.saves.has(slot.Var()) && (s.Value.Op != ir.Initial || v.isExposed(at))
				s.Vars, s.Place = []ir.Var{slot.Var()}, nil
			}
		}
	}
}

// promote returns the variable that stands for a load, or else the expression itself.
func (f *function) promote(e *ir.Expr) *ir.Expr {
	if e.Op != ir.Load || e.Args[0].Op != ir.Frame || e.Type.Size() != 4 {
		return e
	}
	at := int32(e.Args[0].Value)
	if slot, ok := f.slots[at]; ok {
		return slot.Expr()
	}
	if n := at - f.StackArguments; n%4 == 0 && f.stackWords.has(FirstStackArgument+ir.Var(n/4)) {
		return (FirstStackArgument + ir.Var(n/4)).Expr()
	}
	return e
}

// passed returns the value that a call finds in a register or on the stack.
func (f *function) passed(s *site, place ir.Var) *ir.Expr {
	if place < FirstStackArgument {
		return place.Expr()
	}
	sp := s.stack
	if sp == nil {
		sp = f.Stack.Expr()
	}
	return f.promote(ir.Memory(ir.Word, sp.With(ir.Add, uint32(f.StackArguments)+4*uint32(place-FirstStackArgument))))
}
