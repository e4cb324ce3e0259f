package pseudo

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// A filling is the history of the variables since the last call, which is all that tells the arguments of unknown code.
type filling struct {
	// On every path:
	valid     set // it was written, or is the function's own argument
	untouched set // it is the function's own argument
	// On some path:
	written set
	unread  set // it was written, and nothing has used it
	used    set // something has used it since
	// On some path, and across calls:
	spoiled  set // it holds what unknown code left
	original set // it holds what the caller left
}

func (s *filling) sets() [7]*set {
	return [...]*set{&s.valid, &s.untouched, &s.written, &s.unread, &s.used, &s.spoiled, &s.original}
}

func (s *filling) copy(from *filling) {
	others := from.sets()
	for i, own := range s.sets() {
		own.copy(*others[i])
	}
}

func (s *filling) meet(from *filling) (changed bool) {
	others := from.sets()
	for i, own := range s.sets() {
		if own == &s.valid || own == &s.untouched {
			changed = own.meet(*others[i]) || changed
		} else {
			changed = own.join(*others[i]) || changed
		}
	}
	return changed
}

// fill takes a filling past one statement.
func (f *function) fill(state *filling, s *stmt) {
	state.original.remove(s.Vars...)
	if s.Value.Op == ir.Invoke {
		callee := f.sites[s.Value.Value].callee
		state.copy(&filling{valid: callee.gives, written: callee.gives, spoiled: state.spoiled, original: state.original})
		for _, v := range s.Vars {
			state.spoiled.remove(v)
			if !callee.defines.has(v) {
				state.spoiled.add(v)
			}
		}
		return
	}
	state.unread.drop(s.reads[:])
	state.used.join(s.reads[:])
	state.used.remove(s.Vars...)
	state.untouched.remove(s.Vars...)
	state.spoiled.remove(s.Vars...)
	state.valid.add(s.Vars...)
	state.written.add(s.Vars...)
	state.unread.add(s.Vars...)
}

// guess decides the arguments of calls whose callee does not tell them, and whether the function has a result.
// In doubt it takes one too many, which does no harm.
func (f *function) guess() {
	room := f.room
	for len(room.fillings) <= len(f.blocks) {
		room.fillings = append(room.fillings, new(filling))
	}
	states, start := room.fillings, room.fillings[0]
	start.copy(&filling{written: f.inputs, valid: f.inputs})
	if !f.declared || f.variadic {
		start.valid.add(slices.Concat(f.Words, f.Floats)...)
		start.untouched.add(f.Words...)
	}
	start.original.add(slices.Concat(f.Words, f.Floats)...)
	forward(f.blocks, states, (*filling).copy, f.fill, (*filling).meet)
	var end *filling
	passesOn := false
	for i, b := range f.blocks {
		for j := range b.stmts {
			s := &b.stmts[j]
			if s.Value.Op == ir.Invoke {
				site := f.sites[s.Value.Value]
				f.guessArguments(site, states[i], s.reads[:])
				passesOn = passesOn || site.open
			} else if s.Value.Op == ir.Asm {
				s.Value = f.withoutIdleFlags(s.Value, states[i])
			}
			f.fill(states[i], s)
		}
		if b.ending == returns && end == nil {
			end = states[i]
		} else if b.ending == returns {
			end.meet(states[i])
		}
	}
	f.defines.remove(slices.Concat(f.Words[1:], f.Floats)...)
	for v := range f.changes.all() {
		fills := end != nil && !end.original.has(v)
		if slices.Index(f.Floats, v) == 0 { // a float result may well be the argument
			fills = end != nil && (!f.declared || f.gives.has(v))
		}
		if fills && !end.spoiled.has(v) {
			f.defines.add(v)
		}
	}
	f.open = f.variadic || passesOn
	if !f.declared {
		f.guessResult(end)
	} else if end != nil {
		f.outputs.join(f.gives)
	}
}

// junk reports whether a variable can only hold what unknown code left.
func (s *filling) junk(v ir.Var) bool {
	return s.spoiled.has(v) && !s.written.has(v) && !s.original.has(v)
}

// withoutIdleFlags keeps, of the flags that an instruction reads, those that this function has set.
func (f *function) withoutIdleFlags(asm *ir.Expr, state *filling) *ir.Expr {
	return ir.Named(ir.Asm, asm.Name, slices.DeleteFunc(slices.Clone(asm.Args), func(e *ir.Expr) bool {
		return f.isFlag(e.Var()) && (e.Op == ir.Initial || e.Op == ir.Variable && state.junk(e.Var()))
	})...)
}

// guessResult takes the filling at the function's returns, which is nil if it has none.
func (f *function) guessResult(end *filling) {
	f.gives = nil
	if end == nil {
		return
	}
	for _, v := range slices.Concat(f.Floats[:min(1, len(f.Floats))], f.Words[:1]) {
		if !end.valid.has(v) || !end.written.has(v) || !f.changes.has(v) {
			continue
		}
		meant := end.unread.has(v) && (f.Exposed(f.address) || !end.used.has(v) && !end.original.has(v))
		f.gives.add(v)
		if meant || f.Exposed(f.address) && f.outputs == nil && (v == f.Words[0] || !end.written.has(f.Words[0])) {
			f.outputs.add(v)
		}
	}
	if len(f.results()) > 1 && !f.Exposed(f.address) { // one is a leftover, and the callers will tell which
		f.outputs = nil
	}
}

// guessArguments takes the filling before a call. target holds the registers from which the callee's address comes.
func (f *function) guessArguments(s *site, state *filling, target set) {
	s.guessed, s.ready = nil, state.written.clone()
	s.ready.meet(state.valid)
	for _, v := range slices.Concat(f.Words, f.Floats) {
		if state.junk(v) {
			s.junk.add(v)
		}
	}
	// A function that is still being analysed calls itself, and will tell its own inputs.
	if callee := s.callee; !callee.open || callee.own != nil && !callee.own.guessed && !callee.declared && callee.own.started {
		return
	}
	words := f.countFilled(f.Words, state, target)
	floats := f.countFilled(f.Floats, state, nil)
	for n := len(f.Words); n < len(f.Words)+mostStackWords && state.valid.has(f.Words[len(f.Words)-1]); n++ {
		slot := f.passed(s, f.word(n))
		if slot.Op != ir.Variable || !state.valid.has(slot.Var()) || !state.written.has(slot.Var()) || f.saves.has(slot.Var()) {
			break
		}
		words = n + 1
	}
	formatWords, formatFloats, hasFormat := f.countFormat(s)
	if hasFormat && strings.Contains(s.callee.name, "printf") {
		words, floats = 0, 0
	}
	words = max(words, formatWords, len(s.callee.parameters))
	floats = max(floats, formatFloats)
	for n := range words {
		s.guessed.add(f.word(n))
	}
	s.guessed.add(f.Floats[:min(floats, len(f.Floats))]...)
	for words < len(f.Words) && s.callee.inputs.has(f.Words[words]) && !s.callee.variadic {
		words++
	}
	s.open = !hasFormat && words < len(f.Words) && state.untouched.has(f.Words[words])
}

// countFilled returns how many of a row of registers seem to be arguments.
func (f *function) countFilled(registers []ir.Var, state *filling, target set) (count int) {
	const likely = 4 // compilers take later registers for scratch work
	for n, v := range registers {
		if !state.valid.has(v) {
			break
		}
		if state.written.has(v) && !target.has(v) && (state.unread.has(v) || n < likely || count == n) {
			count = n + 1
		}
	}
	return count
}

var conversion = regexp.MustCompile(`%[-+ #0-9.*]*[hlL]*.`)

// countFormat returns how many arguments a call has, if one of them is a format for printf.
func (f *function) countFormat(s *site) (words, floats int, found bool) {
	for n, value := range s.words {
		if !s.callee.variadic || value == nil || value.Op != ir.Address {
			continue
		}
		text, _ := f.Literal(value.Value)
		if text == nil || s.callee.declared && (n != len(s.callee.parameters)-1 || !strings.Contains(s.callee.name, "printf")) ||
			!s.callee.declared && !bytes.Contains(text, []byte("%")) {
			continue
		}
		for _, match := range conversion.FindAll(text, -1) {
			words += bytes.Count(match, []byte("*"))
			switch {
			case bytes.HasSuffix(match, []byte("%")):
			case !bytes.ContainsAny(match, "eEfgG"):
				words++
			case f.Floats != nil:
				floats++
			default:
				words += 2
			}
		}
		return n + 1 + words, floats, true
	}
	return 0, 0, false
}
