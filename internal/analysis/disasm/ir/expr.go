package ir

import "slices"

// A Var is a register, a flag, or anything else that holds 32 bits and has no address.
type Var int32

// Registers bounds the Vars of a processor.
const Registers = 128

// Op is what an Expr does. Truth is 1 and falsehood 0.
type Op uint8

// The operations. A shift by 32 or more moves every bit out.
const (
	Const      Op = iota
	Address       // a constant that points into the program
	FloatConst    // by its bits
	Frame         // the stack pointer at the function's entry, plus Value
	Initial       // what the Var numbered Value held at the function's entry
	Variable
	Service // the system call numbered Value, as the target of an Invoke
	Load    // of a Type
	Extend  // the sign of a Type
	Add
	Sub
	Mul
	Div
	DivU
	And
	Or
	Xor
	Shl
	Shr
	Sar
	Not
	Neg
	Eq // each comparison is followed by its opposite
	Ne
	Lt
	Ge
	Gt
	Le
	LtU
	GeU
	GtU
	LeU
	FloatEq
	FloatNe
	FloatLt
	FloatGt
	FloatLe
	FloatGe
	IsZero
	AndAlso
	OrElse
	Select
	FloatAdd
	FloatSub
	FloatMul
	FloatDiv
	FloatNeg
	Truncate  // a float to an integer
	Intrinsic // the function Name, which has no effects
	Tuple
	Comma
	Invoke // Args[0], with the rest
	Assign // to a Variable
	Action // the function Name, which has effects
	Asm    // the instruction Name, which reads Args
)

// Type is that of a value in memory.
type Type uint8

// The types.
const (
	Word Type = iota
	U8
	S8
	U16
	S16
	Float
)

// Size is in bytes.
func (t Type) Size() int32 { return [...]int32{4, 1, 1, 2, 2, 4}[t] }

// An Expr is a computation. It never changes, so that it can be shared.
type Expr struct {
	Op    Op
	Type  Type
	Value uint32
	Name  string
	Args  []*Expr
}

// Leaf returns an expression that IsLeaf.
func Leaf(op Op, value uint32) *Expr {
	if place := value + leafRange; place < 2*leafRange {
		return &leaves[op][place]
	}
	return &Expr{Op: op, Value: value}
}

const leafRange = 256

// leaves are made once for the values near zero, since they are the commonest expressions.
var leaves = new([Service + 1][2 * leafRange]Expr)

func init() {
	for op := range leaves {
		for place := range leaves[op] {
			leaves[op][place].Op = Op(op)
			leaves[op][place].Value = uint32(place - leafRange)
		}
	}
}

// Number returns a constant.
func Number(n uint32) *Expr { return Leaf(Const, n) }

// Pointer returns an address in the program.
func Pointer(at uint32) *Expr { return Leaf(Address, at) }

// Expr returns the variable's value.
func (v Var) Expr() *Expr { return Leaf(Variable, uint32(v)) }

// Initial returns the variable's value at the function's entry.
func (v Var) Initial() *Expr { return Leaf(Initial, uint32(v)) }

// Memory returns the content of an address.
func Memory(t Type, address *Expr) *Expr { return (&Expr{Op: Load, Type: t}).WithArgs(address) }

// Named returns an Intrinsic, an Action or an Asm.
func Named(op Op, name string, args ...*Expr) *Expr { return &Expr{Op: op, Name: name, Args: args} }

// WithArgs returns e with other operands, not simplified. One or two of them share its allocation.
func (e *Expr) WithArgs(args ...*Expr) *Expr {
	if len(args) == 0 || len(args) > 2 {
		return &Expr{e.Op, e.Type, e.Value, e.Name, append([]*Expr(nil), args...)}
	}
	both := &struct {
		Expr
		args [2]*Expr
	}{Expr{Op: e.Op, Type: e.Type, Value: e.Value, Name: e.Name}, [2]*Expr{args[0], args[len(args)-1]}}
	both.Args = both.args[:len(args):len(args)]
	return &both.Expr
}

// IsLeaf reports whether e is nothing but its Op and its Value.
func (e *Expr) IsLeaf() bool { return e.Op <= Service }

// IsNamed reports whether e has a Name.
func (e *Expr) IsNamed() bool { return e.Op == Intrinsic || e.Op == Action || e.Op == Asm }

// Var returns the variable of a Variable or an Initial.
func (e *Expr) Var() Var { return Var(e.Value) }

// Is reports whether e is a certain constant.
func (e *Expr) Is(n uint32) bool { return e.Op == Const && e.Value == n }

// Fixed reports whether e is the same throughout one run of a function.
func (e *Expr) Fixed() bool { return e.Op <= Initial }

// Acts reports whether e itself, apart from its operands, has effects.
func (e *Expr) Acts() bool { return e.Op >= Invoke }

// Equal reports whether two expressions are written alike. Either may be nil.
func (e *Expr) Equal(o *Expr) bool {
	return e == o || e != nil && o != nil && e.Op == o.Op && e.Type == o.Type && e.Value == o.Value && e.Name == o.Name &&
		slices.EqualFunc(e.Args, o.Args, (*Expr).Equal)
}

// Walk visits e, which may be nil, and all its operands.
func (e *Expr) Walk(visit func(*Expr)) {
	if e != nil {
		visit(e)
		for _, arg := range e.Args {
			arg.Walk(visit)
		}
	}
}

// Count returns how many parts of e pass a test.
func (e *Expr) Count(test func(*Expr) bool) (n int) {
	e.Walk(func(part *Expr) {
		if test(part) {
			n++
		}
	})
	return n
}

// Any reports whether a part of e passes a test.
func (e *Expr) Any(test func(*Expr) bool) bool {
	if test(e) {
		return true
	}
	for _, arg := range e.Args {
		if arg.Any(test) {
			return true
		}
	}
	return false
}

// Map rewrites e from its leaves up, and simplifies what changed.
func (e *Expr) Map(change func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	if len(e.Args) == 0 {
		return change(e)
	}
	args, same := make([]*Expr, 0, 4), true
	for _, arg := range e.Args {
		mapped := arg.Map(change)
		args = append(args, mapped)
		same = same && mapped == arg
	}
	if same {
		return change(e)
	}
	changed, simplified := e.simplifiedWith(args)
	if simplified {
		return changed
	}
	return change(changed)
}

// A Stmt evaluates Value, and puts it in memory or in variables. Only what Acts can fill several.
type Stmt struct {
	Vars  []Var
	Place *Expr // a Load
	Value *Expr
	// Links is set on a store that only chains this frame to the caller's.
	Links bool
}

// An Instruction is what one word of code does: Before, and then, if Guard is nil or true, Stmts and a jump to any Target.
type Instruction struct {
	Before []Stmt
	Guard  *Expr
	Stmts  []Stmt
	Target *Expr
}

// Set adds an assignment.
func (in *Instruction) Set(v Var, value *Expr) { in.Do(value, v) }

// Do adds a statement that fills any number of variables.
func (in *Instruction) Do(value *Expr, vars ...Var) {
	in.add(Stmt{Vars: vars, Value: value})
}

// Store adds a store.
func (in *Instruction) Store(t Type, address, value *Expr) {
	in.add(Stmt{Place: Memory(t, address), Value: value})
}

func (in *Instruction) add(s Stmt) {
	if len(in.Stmts) == 1 { // one that has two sets flags or moves many registers, and has many more
		in.Stmts = append(make([]Stmt, 0, 8), in.Stmts...)
	}
	in.Stmts = append(in.Stmts, s)
}

// A Convention is how a processor's functions call each other.
type Convention struct {
	Names            [Registers]string
	Stack, Link      Var
	Words, Floats    []Var // the arguments. The first of each is also the result
	Scratch          []Var // what a call may change
	FirstFloat, Flag Var   // the floats are from FirstFloat up to Flag, where the truth values start
	EndOfFlags       Var
	StackArguments   int32 // their offset from the stack pointer
}

// Span returns the variables from first to last.
func Span(first, last Var) (vars []Var) {
	for v := first; v <= last; v++ {
		vars = append(vars, v)
	}
	return vars
}
