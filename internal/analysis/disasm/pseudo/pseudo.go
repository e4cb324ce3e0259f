// Package pseudo turns functions in the intermediate form into structured code in the manner of C.
//
// New analyses every function, callees first: build.go makes its blocks, values.go spreads what is constant, frame.go
// makes variables of the stack, exits.go finds its returns, and calls.go and guess.go find what it takes and gives.
// Each is then put away by packed.go.
// Decompile works on a copy of one: variables.go splits registers by lifetime, fold.go and flow.go shorten it,
// and structure.go nests it.
package pseudo

import (
	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/analysis/program"
)

// A Source is a program whose code has been told from its data.
type Source interface {
	IsCode(at uint32) bool
	// Exposed reports whether a function may be called from places that cannot be seen.
	Exposed(at uint32) bool
	// Symbol returns what the file says of an address.
	Symbol(at uint32) program.Routine
	// Constant returns the word at an address if it cannot change, or nil.
	Constant(at uint32) *ir.Expr
	Name(at uint32) string
	// Literal returns the string at an address if it cannot change, as it is and quoted.
	Literal(at uint32) (text []byte, quoted string)
}

// Limits that keep time and memory in proportion to the program.
const (
	// MostInstructions is the size of the largest function.
	MostInstructions = 10000
	mostSlots        = 256
	mostStackWords   = 32 // among the arguments
	deepestCalls     = 1000
	sharing          = 4 // how often each instruction may be lifted, on average, since functions can share code
)

// A Decompiler holds what is known of a program's functions. It is safe for concurrent use.
type Decompiler struct {
	Source
	*ir.Convention
	program   *program.Program
	decoder   ir.Decoder
	functions map[uint32]*function
	foreign   map[program.Routine]*routine // those whose code is not known
	scratch   set
	budget    int // how many more blocks may be built, in all functions
	depth     int // of the functions that are being analysed, each for its caller
}

// A function is its blocks, and what its callers need to know.
type function struct {
	*Decompiler
	*routine
	address uint32
	packed  *packed  // nil if it is too large
	blocks  []*block // in reverse postorder, while it is worked on
	room    *room    // while it is worked on
	sites   []*site  // by the Value of an Invoke
	shared  []uint32 // the functions whose code is also part of this one
	frame
	vars             int // how many there are
	sorts            int // how often its blocks have been sorted
	started, guessed bool
}

// New analyses the functions that start at some addresses.
func New(p *program.Program, decoder ir.Decoder, source Source, starts []uint32) *Decompiler {
	d := &Decompiler{Source: source, Convention: decoder.Convention(), program: p, decoder: decoder, functions: map[uint32]*function{}}
	d.foreign = map[program.Routine]*routine{}
	d.scratch.add(d.Scratch...)
	d.budget = MostInstructions
	for _, section := range p.Sections {
		if section.Code {
			d.budget += sharing * int(section.Size/4)
		}
	}
	all := make([]*function, len(starts))
	for i, at := range starts {
		all[i] = &function{Decompiler: d, address: at, routine: d.declare(source.Symbol(at)), vars: int(firstSlot)}
		all[i].own, d.functions[at] = all[i], all[i]
	}
	for _, f := range all {
		f.analyse()
	}
	settle(all)
	return d
}

func (f *function) analyse() {
	if f.started || f.depth > deepestCalls {
		return
	}
	f.started = true
	f.depth++
	defer func() { f.depth-- }()
	defer f.borrowRoom()()
	for again := true; again; again = f.findSharedCode(f.propagate()) {
		if !f.build() {
			f.own = nil
			return
		}
	}
	f.findSlots()
	f.resolveExits(f.propagate())
	f.guess()
	f.guessed = true
	f.noteInputs(f.liveness())
	f.packed = pack(f.blocks)
}

// A Function is structured code.
type Function struct {
	Address    uint32
	Parameters []Parameter
	Open       bool     // it takes further arguments, or passes them on
	Results    []ir.Var // the registers in which it returns them
	Body       []*Node
	Calls      []Call // by the Value of an Invoke
	origins    []ir.Var
}

// A Parameter is a variable of a Function, or Unused, and where the caller puts its value.
type Parameter struct{ Var, Place ir.Var }

// A Call says where the arguments and results of an Invoke travel.
type Call struct {
	Arguments, Results []ir.Var
	Stack              *ir.Expr // the stack pointer, or nil if it varies
	Open               bool     // the function's own further arguments are still in place
}

// Unused stands for a result or parameter that nothing reads.
const Unused ir.Var = -1

// Decompile returns nil if no function starts at an address, or if it is past the limits.
func (d *Decompiler) Decompile(at uint32) *Function {
	original := d.functions[at]
	if original == nil || original.packed == nil {
		return nil
	}
	f := new(*original)
	defer f.borrowRoom()()
	f.blocks = f.room.unpack(f.packed)
	defer f.room.keepStatements()
	f.sort()
	out := &Function{Address: at, Open: f.open, Results: f.results(), Calls: f.spellOutCalls()}
	f.propagate()
	f.removeDead()
	f.tidyFlow()
	f.copyReturns()
	f.splitVariables(out)
	const rounds = 12
	for round := 0; round < rounds; round++ {
		f.spreadTests(out.origins)
		changed := f.fold(f.removeDead())
		changed = f.shortenFlow() || changed
		if !changed {
			break
		}
	}
	f.joinTests()
	out.Body = structure(f.blocks)
	return out
}
