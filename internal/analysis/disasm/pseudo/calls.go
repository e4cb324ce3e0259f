package pseudo

import (
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/analysis/program"
)

// A routine is what callers know of a function, an import or a system call.
type routine struct {
	own             *function // nil if its code is not known
	name            string
	declared        bool     // it has a signature
	parameters      []ir.Var // those of the signature
	inputs, outputs set      // what it reads of its callers', and what they read of its own
	changes         set
	gives           set  // the result registers in which it seems to leave something
	defines         set  // the registers in which it never leaves what unknown code left
	open            bool // it may take more arguments than are known
	variadic        bool
	movesStack      bool // it may return with another stack pointer
	comesBack       bool
}

// A site is one call.
type site struct {
	callee  *routine
	stack   *ir.Expr
	words   [3]*ir.Expr // what is known of the first argument registers
	guessed set         // the arguments of an open callee
	ready   set         // the registers that were filled for it
	junk    set         // those that surely were not
	open    bool        // the caller's own further arguments are still in place
}

// word returns where an argument that is no float travels.
func (d *Decompiler) word(n int) ir.Var {
	if n < len(d.Words) {
		return d.Words[n]
	}
	return FirstStackArgument + ir.Var(min(n-len(d.Words), mostStackWords-1))
}

// declare returns a routine that keeps to the convention.
func (d *Decompiler) declare(symbol program.Routine) *routine {
	result, arguments, declared := strings.Cut(symbol.Signature, ":")
	arguments, variadic := strings.CutSuffix(arguments, ".")
	r := &routine{name: symbol.Name, declared: declared, changes: d.scratch, comesBack: result != "n", variadic: variadic}
	r.open = r.variadic || !declared
	words, floats := 0, 0
	for _, letter := range arguments {
		if letter == 'f' && floats < len(d.Floats) {
			r.parameters = append(r.parameters, d.Floats[floats])
			floats++
		} else {
			r.parameters = append(r.parameters, d.word(words))
			words++
		}
	}
	r.inputs.add(r.parameters...)
	if result == "f" && d.Floats != nil {
		r.gives.add(d.Floats[0])
	} else if result != "v" {
		r.gives.add(d.Words[0])
	}
	if !declared {
		r.defines.add(d.Words[1])
	}
	r.defines.add(d.Words[0])
	if d.Floats != nil && (result == "f" || !declared) {
		r.defines.add(d.Floats[0])
	}
	return r
}

// call makes a site for an Invoke, and reports whether it can return.
func (f *function) call(s *stmt) bool {
	target, symbol := s.Value.Args[0], program.Routine{}
	if target.Op == ir.Service {
		symbol = f.program.SystemCalls[target.Value]
	} else if target.Op == ir.Address {
		symbol = f.Symbol(target.Value)
	}
	var callee *routine
	if own := f.functions[target.Value]; own != nil && target.Op == ir.Address {
		own.analyse() // unless that is under way, and the convention has to do
		callee = own.routine
	} else if callee = f.foreign[symbol]; callee == nil {
		callee = f.declare(symbol)
		f.foreign[symbol] = callee
	}
	changes := callee.changes.clone()
	changes.add(f.Link)
	if target.Op == ir.Service { // the processor keeps these aside
		changes.remove(append(ir.Span(f.Flag, f.EndOfFlags-1), f.Link)...)
	}
	s.Vars = changes.list()
	s.Value = &ir.Expr{Op: ir.Invoke, Value: uint32(len(f.sites)), Args: s.Value.Args}
	f.sites = append(f.sites, &site{callee: callee})
	f.sites[s.Value.Value].guessed.add(f.Words...) // until there is a better guess
	return callee.comesBack
}

// observe keeps what is known of the registers at a call.
func (f *function) observe(s *site, known values) {
	s.stack = known[f.Stack]
	for i := range s.words {
		s.words[i] = known[f.Words[i]]
	}
}

// order lists places as a signature would: those that are declared, the words without gaps, and the rest.
func (d *Decompiler) order(places set, declared []ir.Var) []ir.Var {
	list := append(make([]ir.Var, 0, len(d.Words)), declared...)
	words := 0
	for n := range len(d.Words) + mostStackWords {
		if places.has(d.word(n)) {
			words = n + 1
		}
	}
	add := func(v ir.Var) {
		if !slices.Contains(list, v) {
			list = append(list, v)
		}
	}
	for n := range words {
		add(d.word(n))
	}
	for v := range places.all() {
		add(v)
	}
	return list
}

// results lists the registers that a function returns.
func (f *function) results() []ir.Var {
	list := f.outputs.list()
	if i := slices.Index(list, f.Words[0]); i > 0 {
		list[0], list[i] = list[i], list[0]
	}
	return list
}

var ignored = ir.Named(ir.Intrinsic, "_")

// arguments returns the places and values that a call passes.
func (f *function) arguments(s *site) (places []ir.Var, values []*ir.Expr) {
	wanted := s.guessed.clone()
	if s.callee.variadic { // its code takes all the registers, in case they hold arguments
		wanted.add(s.callee.parameters...)
		wanted.add(f.Words[0])
		for v := range s.callee.inputs.all() {
			if v < FirstStackArgument && !slices.Contains(f.Words, v) && !f.isFloat(v) && !f.isFlag(v) {
				wanted.add(v)
			}
		}
	} else {
		wanted.join(s.callee.inputs)
	}
	for v := range s.junk.all() {
		wanted.remove(v)
	}
	places = f.order(wanted, s.callee.parameters)
	values = make([]*ir.Expr, 0, len(places))
	for _, place := range places {
		if wanted.has(place) || s.ready.has(place) {
			values = append(values, f.passed(s, place))
		} else {
			values = append(values, ignored)
		}
	}
	return places, values
}

// noteInputs adds what the function reads of its caller's, and reports whether that is new.
func (f *function) noteInputs(after []set) bool {
	var inputs set
	atEntry := f.visitNeeded(after, func(s *stmt, _ set) {
		s.walk(func(e *ir.Expr) {
			if e.Op == ir.Initial {
				inputs.add(e.Var())
			}
		})
	})
	for v := range atEntry.all() {
		if v < firstSlot {
			inputs.add(v)
		}
	}
	inputs.remove(f.Stack, f.Link)
	return f.inputs.join(inputs)
}

// settle makes each function return what its callers read, and take what it needs for that.
func settle(all []*function) {
	callers, queued := map[*routine][]*function{}, map[*function]bool{}
	var queue []*function
	push := func(functions ...*function) {
		for _, f := range functions {
			if f.packed != nil && !queued[f] {
				queue = append(queue, f)
				queued[f] = true
			}
		}
	}
	for _, f := range all {
		for _, s := range f.sites {
			callers[s.callee] = append(callers[s.callee], f)
		}
	}
	for push(all...); len(queue) > 0; queue = queue[1:] {
		f := queue[0]
		queued[f] = false
		giveBack := f.borrowRoom()
		f.blocks = f.room.unpack(f.packed)
		after := f.liveness()
		if f.noteInputs(after) {
			push(callers[f.routine]...)
		}
		f.visitNeeded(after, func(s *stmt, live set) {
			if s.Value.Op != ir.Invoke || f.sites[s.Value.Value].callee.own == nil {
				return
			}
			callee := f.sites[s.Value.Value].callee
			for _, v := range s.Vars {
				if v != f.Link && live.has(v) && callee.defines.has(v) && !callee.outputs.has(v) {
					callee.outputs.add(v)
					push(callee.own)
				}
			}
		})
		giveBack()
	}
}

// spellOutCalls gives calls their arguments and results, and returns their values.
func (f *function) spellOutCalls() []Call {
	calls, after := make([]Call, len(f.sites)), f.liveness()
	undefined := map[*stmt][]ir.Var{}
	var passed set
	f.visitNeeded(after, func(s *stmt, live set) {
		if s.Value.Op != ir.Invoke {
			return
		}
		site := f.sites[s.Value.Value]
		call := Call{Stack: site.stack, Open: site.open, Results: f.resultsOf(site.callee, live)}
		calls[s.Value.Value] = call
		for _, v := range s.Vars {
			if live.has(v) && !slices.Contains(call.Results, v) {
				undefined[s] = append(undefined[s], v)
			}
		}
	})
	for _, b := range f.blocks {
		if !slices.ContainsFunc(b.stmts, func(s stmt) bool { return s.Value.Op == ir.Invoke }) && b.ending != returns {
			continue
		}
		spelled := f.room.stmts.take(len(b.stmts))[:0]
		for i, s := range b.stmts {
			if s.Value.Op == ir.Invoke {
				call := &calls[s.Value.Value]
				places, values := f.arguments(f.sites[s.Value.Value])
				call.Arguments, s.Vars = places, call.Results
				s.Value = &ir.Expr{Op: ir.Invoke, Value: s.Value.Value, Args: slices.Concat(s.Value.Args, values)}
				for _, value := range values {
					if value.Op == ir.Variable {
						passed.add(value.Var())
					}
				}
			}
			spelled = append(spelled, s)
			if s.Value.Op == ir.Invoke && f.sites[s.Value.Value].callee.movesStack {
				spelled = append(spelled, stmt{Stmt: ir.Stmt{Value: ir.Named(ir.Action, "stack_may_have_moved")}, at: s.at})
			}
			for _, v := range undefined[&b.stmts[i]] {
				spelled = append(spelled, stmt{Stmt: ir.Stmt{Vars: []ir.Var{v}, Value: ir.Named(ir.Intrinsic, "undefined")}, at: s.at})
			}
		}
		b.stmts = spelled
		if b.ending == returns {
			b.last().Value = &ir.Expr{Op: ir.Tuple}
			for _, v := range f.results() {
				b.last().Value.Args = append(b.last().Value.Args, v.Expr())
			}
		}
	}
	for _, b := range f.blocks {
		for i := range b.stmts {
			if s := &b.stmts[i]; s.keep && s.Vars[0] >= FirstStackArgument && passed.has(s.Vars[0]) {
				s.keep = false
			}
		}
	}
	f.spelledOut = true
	return calls
}

// resultsOf lists the registers that a call fills. Of unknown code, the convention allows two words or a float.
func (f *function) resultsOf(callee *routine, live set) []ir.Var {
	if callee.own != nil {
		return callee.own.results()
	}
	if f.Floats != nil && live.has(f.Floats[0]) && (!callee.declared || callee.gives.has(f.Floats[0])) {
		return f.Floats[:1]
	}
	return f.Words[:2]
}
