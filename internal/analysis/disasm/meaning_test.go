package disasm_test

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/analysis/disasm"
	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/analysis/disasm/pseudo"
	"github.com/trowel/trowel/internal/testkit"
)

var programs = flag.String("programs", "", "a `file` that lists more executables for TestMeaning, one a line")

type registers [ir.Registers]uint32

func (w *world) stackArgument(sp uint32, place ir.Var) uint32 {
	return sp + uint32(w.StackArguments) + 4*uint32(place-pseudo.FirstStackArgument)
}

func (w *world) isOwn(target uint32) bool {
	b, ok := w.BlockAt(target)
	return ok && b.Kind == disasm.Function && b.Address == target
}

// outside records a call of unknown code with all that it could read, and changes what it may.
func (w *world) outside(target uint32, r *registers) {
	places := map[ir.Var]uint32{}
	for _, v := range slices.Concat(w.Words, w.Floats) {
		places[v] = r[v]
	}
	for _, v := range ir.Span(pseudo.FirstStackArgument, pseudo.FirstStackArgument+31) {
		places[v] = w.load(ir.Word, w.stackArgument(r[w.Stack], v))
	}
	w.called(target, places)
	for _, v := range w.Scratch {
		if kept := v == w.Link || target>>24 == 0xEF && v >= w.Flag; !kept {
			r[v] = w.outcome(v)
		}
	}
}

func (w *world) called(target uint32, places map[ir.Var]uint32) {
	if w.IsCode(target) {
		panic(halt("a made-up pointer leads into a function"))
	}
	w.events = append(w.events, event{fmt.Sprintf("call %x", target), places})
}

// runPlain runs a function one lifted instruction after another.
func (w *world) runPlain(at uint32, r *registers) {
	initial := *r
	defer w.forget(r[w.Stack])
	value := func(e *ir.Expr) uint32 {
		return w.evaluate(e, func(e *ir.Expr) uint32 {
			if e.Op == ir.Frame {
				return initial[w.Stack] + e.Value
			} else if e.Op == ir.Initial {
				return initial[e.Value]
			}
			return r[e.Value]
		})
	}
	run := func(stmts []ir.Stmt) {
		for _, s := range stmts {
			switch {
			case s.Value.Op == ir.Asm:
				for i, result := range w.assembly(s.Value, len(s.Vars), value) {
					r[s.Vars[i]] = result
				}
			case s.Value.Op == ir.Invoke:
				target := value(s.Value.Args[0])
				if s.Value.Args[0].Op != ir.Service {
					r[w.Link] = at + 4
				}
				if w.isOwn(target) {
					w.runPlain(target, r)
				} else {
					w.outside(target, r)
				}
			case s.Place != nil:
				w.store(s.Place.Type, value(s.Place.Args[0]), value(s.Value))
			default:
				r[s.Vars[0]] = value(s.Value)
			}
		}
	}
	for {
		w.step()
		if !w.IsCode(at) {
			panic(halt("no code"))
		}
		in := w.Decoder().Lift(at, w.Symbol(w.Decoder().Step(at).Target).Name)
		next := at + 4
		run(in.Before)
		if in.Guard == nil || value(in.Guard) != 0 {
			run(in.Stmts)
			if in.Target != nil {
				next = value(in.Target)
				if next == initial[w.Link] && in.Target.Op != ir.Address {
					return
				} else if !w.IsCode(next) {
					w.outside(next, r)
					return
				}
			}
		}
		at = next
	}
}

func (w *world) assembly(e *ir.Expr, count int, value func(*ir.Expr) uint32) (results []uint32) {
	text := e.Name
	for _, arg := range e.Args {
		if read := value(arg); !strings.HasPrefix(text, "mfcr") && !strings.HasPrefix(text, "mrs") { // these show only some of the flags
			text += fmt.Sprintf(" %x", read)
		}
	}
	w.events = append(w.events, event{what: text})
	for i := range count {
		results = append(results, w.outcome(ir.Var(i))&1)
	}
	return results
}

// A flatFunction is structured code, laid out as steps that each go on to the next or, if their test fails, to another.
type flatFunction struct {
	*pseudo.Function
	steps []flatStep
}

type flatStep struct {
	*pseudo.Node
	to    *int
	cases map[uint32]int
}

func flatten(f *pseudo.Function) *flatFunction {
	out, labels := &flatFunction{Function: f}, map[int]*int{}
	pseudo.Walk(f.Body, func(n *pseudo.Node) { labels[n.Label] = new(int) })
	jump := func(unless *ir.Expr, to *int) {
		out.steps = append(out.steps, flatStep{Node: &pseudo.Node{Kind: pseudo.If, Stmt: ir.Stmt{Value: unless}}, to: to})
	}
	var lay func(nodes []*pseudo.Node, breaks, continues *int, choice flatStep)
	lay = func(nodes []*pseudo.Node, breaks, continues *int, choice flatStep) {
		for _, n := range nodes {
			start, middle, end, never := len(out.steps), new(int), new(int), ir.Number(0)
			switch n.Kind {
			case pseudo.If:
				jump(n.Value, middle)
				lay(n.Body, breaks, continues, choice)
				jump(never, end)
				*middle = len(out.steps)
				lay(n.Else, breaks, continues, choice)
			case pseudo.While, pseudo.DoWhile:
				if n.Kind == pseudo.While && n.Value != nil {
					jump(n.Value, end)
				}
				lay(n.Body, end, middle, choice)
				*middle = len(out.steps)
				if n.Kind == pseudo.DoWhile {
					jump(n.Value, end)
				}
				jump(never, &start)
			case pseudo.Switch:
				own := flatStep{n, new(int), map[uint32]int{}}
				out.steps = append(out.steps, own)
				lay(n.Body, end, continues, own)
				if *own.to == 0 {
					*own.to = len(out.steps)
				}
			case pseudo.Case:
				if n.Value == nil {
					*choice.to = start
				} else {
					choice.cases[n.Value.Value] = start
				}
			case pseudo.Label:
				*labels[n.Label] = start
			case pseudo.Goto, pseudo.Break, pseudo.Continue:
				jump(never, map[pseudo.Kind]*int{pseudo.Goto: labels[n.Label], pseudo.Break: breaks, pseudo.Continue: continues}[n.Kind])
			default:
				out.steps = append(out.steps, flatStep{Node: n})
			}
			*end = len(out.steps)
		}
	}
	lay(f.Body, nil, nil, flatStep{})
	return out
}

// An activation is one run of a function's structured form. It knows only the registers that the form names.
type activation struct {
	*world
	*flatFunction
	functions func(uint32) *flatFunction
	given     registers
	vars      map[ir.Var]uint32
}

func (a *activation) value(e *ir.Expr) uint32 {
	return a.evaluate(e, func(e *ir.Expr) uint32 {
		switch e.Op {
		case ir.Frame:
			return a.given[a.Stack] + e.Value
		case ir.Variable:
			return a.vars[e.Var()]
		case ir.Assign:
			a.vars[e.Args[0].Var()] = a.value(e.Args[1])
			return a.vars[e.Args[0].Var()]
		}
		return append(a.act(e, 1), 0)[0]
	})
}

func (a *activation) act(e *ir.Expr, count int) (results []uint32) {
	if e.Op == ir.Asm {
		return a.assembly(e, count, a.value)
	} else if e.Op == ir.Action || a.Calls[e.Value].Stack == nil {
		panic(halt("the stack is out of the ordinary"))
	}
	call, target, places := a.Calls[e.Value], a.value(e.Args[0]), map[ir.Var]uint32{}
	var r registers
	if call.Open {
		r = a.given
	}
	r[a.Stack] = a.value(call.Stack)
	for i, place := range call.Arguments {
		places[place] = a.value(e.Args[1+i])
	}
	for place, value := range places {
		if place < pseudo.FirstStackArgument {
			r[place] = value
		} else {
			a.store(ir.Word, a.stackArgument(r[a.Stack], place), value)
		}
	}
	if a.isOwn(target) {
		if e.Args[0].Op != ir.Address {
			panic(halt("a call through a pointer, whose arguments are guessed"))
		}
		r = a.runStructured(a.functions, target, r)
	} else {
		a.called(target, places)
		for _, v := range call.Results {
			r[v] = a.outcome(v)
		}
	}
	for _, v := range call.Results {
		results = append(results, r[v])
	}
	return results
}

func (w *world) runStructured(functions func(uint32) *flatFunction, at uint32, given registers) (returned registers) {
	a := &activation{w, functions(at), functions, given, map[ir.Var]uint32{}}
	defer w.forget(given[w.Stack])
	for _, p := range a.Parameters {
		if p.Place < pseudo.FirstStackArgument {
			a.vars[p.Var] = given[p.Place]
		} else {
			a.vars[p.Var] = w.load(ir.Word, w.stackArgument(given[w.Stack], p.Place))
		}
	}
	for i := 0; i < len(a.flatFunction.steps); {
		w.step()
		s := a.flatFunction.steps[i]
		i++
		switch {
		case s.Kind == pseudo.If:
			if a.value(s.Value) == 0 {
				i = *s.to
			}
		case s.Kind == pseudo.Switch:
			i = s.cases[a.value(s.Value)]
			if i == 0 {
				i = *s.to
			}
		case s.Kind == pseudo.Return:
			for n, v := range a.Results {
				returned[v] = a.value(s.Value.Args[n])
			}
			return returned
		case s.Kind == pseudo.Stop:
			panic(halt("no return"))
		case s.Place != nil:
			value := a.value(s.Value)
			w.store(s.Place.Type, a.value(s.Place.Args[0]), value)
		case len(s.Vars) > 1:
			for n, result := range a.act(s.Value, len(s.Vars))[:len(s.Vars)] {
				a.vars[s.Vars[n]] = result
			}
		default:
			a.vars[append(slices.Clip(s.Vars), pseudo.Unused)[0]] = a.value(s.Value)
		}
	}
	return returned
}

func finishes(run func()) (finished bool) {
	defer func() {
		if r := recover(); r != nil {
			if _, ok := r.(halt); !ok {
				panic(r)
			}
		}
	}()
	run()
	return true
}

// difference runs a function in both forms. It returns how they differ, and whether both came to the end.
func difference(l *disasm.Listing, functions func(uint32) *flatFunction, at, seed uint32) (string, bool) {
	plain, structured := newWorld(l, seed), newWorld(l, seed)
	var given, got registers
	for v := range ir.Var(ir.Registers) {
		given[v] = plain.fit(v, plain.invent(1, uint32(v)))
	}
	given[plain.Stack], given[plain.Link] = stackTop, 0x7FFFFFF0
	want := given
	whole := finishes(func() { plain.runPlain(at, &want) })
	whole = finishes(func() { got = structured.runStructured(functions, at, given) }) && whole
	for i := range min(len(plain.events), len(structured.events)) {
		a, b := plain.events[i], structured.events[i]
		if a.what != b.what {
			return fmt.Sprintf("event %d is %s, want %s", i, b.what, a.what), whole
		}
		for place, value := range b.places {
			if a.places[place] != value {
				return fmt.Sprintf("event %d, %s, has %x in place %d, want %x", i, a.what, value, place, a.places[place]), whole
			}
		}
	}
	if whole && len(plain.events) != len(structured.events) {
		return fmt.Sprintf("there are %d events, want %d", len(structured.events), len(plain.events)), whole
	}
	for _, v := range functions(at).Results {
		if whole && got[v] != want[v] {
			return fmt.Sprintf("%s is %x, want %x", plain.Names[v], got[v], want[v]), whole
		}
	}
	return "", whole
}

// TestMeaning runs each function as structured code and as the plain intermediate form, on the same made-up inputs.
func TestMeaning(t *testing.T) {
	files := map[string][]byte{}
	for _, m := range machines {
		files[m.name] = m.build(t, generate(m, 1, 60), "")
	}
	if *programs != "" {
		for path := range strings.Lines(string(testkit.Must(os.ReadFile(*programs)))) {
			files[strings.TrimSpace(path)] = testkit.Must(os.ReadFile(strings.TrimSpace(path)))
		}
	}
	functionsRun, runs, finished := 0, 0, 0
	for name, data := range files {
		l, made := list(t, data), map[uint32]*flatFunction{}
		functions := func(at uint32) *flatFunction {
			if made[at] == nil {
				made[at] = flatten(l.Decompile(at))
			}
			return made[at]
		}
		for _, b := range l.Blocks() {
			for seed := uint32(0); seed < 4 && b.Kind == disasm.Function; seed++ {
				problem, whole := difference(l, functions, b.Address, b.Address+seed)
				functionsRun, runs, finished = functionsRun+int(truth(seed == 0)), runs+1, finished+int(truth(whole))
				if problem != "" {
					t.Errorf("%s: %s: %s", name, b.Name, problem)
					break
				}
			}
		}
	}
	t.Logf("%d functions, %d runs, %d to the end", functionsRun, runs, finished)
	if finished < runs/2 {
		t.Error("too few runs came to the end")
	}
}
