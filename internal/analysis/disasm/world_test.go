package disasm_test

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/trowel/trowel/internal/analysis/disasm"
	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

const stackTop, stackSize = 0x9ABC0000, 0x10000 // away from the made-up pointers

// A world is the memory and the outside that a function runs in. What is not known of them is made up from a seed.
type world struct {
	*disasm.Listing
	*ir.Convention
	seed   uint32
	memory map[uint32]byte
	stack  map[uint32]byte
	events []event
	steps  int
}

// An event is a store, or a call of the outside with what it can find in each place.
type event struct {
	what   string
	places map[ir.Var]uint32
}

// A halt ends a run that cannot go on, which is no fault.
type halt string

func newWorld(l *disasm.Listing, seed uint32) *world {
	return &world{Listing: l, Convention: l.Decoder().Convention(), seed: seed, memory: map[uint32]byte{}, stack: map[uint32]byte{}}
}

// invent mostly gives small numbers, so that both ways of a branch are taken.
func (w *world) invent(a, b uint32) uint32 {
	h := (w.seed*0x9E3779B1 ^ a) * 0x85EBCA6B
	h = (h ^ h>>15 ^ b) * 0xC2B2AE35
	h ^= h >> 13
	return [...]uint32{0, 1, h >> 29, h >> 26, -(h >> 30), 0x40000000 | h>>4&^3, 0x40000000 | h>>4&^3, h}[h&7]
}

func (w *world) step() {
	w.steps++
	if w.steps > 3000 {
		panic(halt("too long"))
	}
}

func onStack(at uint32) bool { return at-(stackTop-stackSize) < 2*stackSize }

func (w *world) load(t ir.Type, at uint32) (value uint32) {
	for end := at + uint32(t.Size()); at != end; at++ {
		b, written := w.memory[at]
		if data := w.Program().From(at); onStack(at) {
			b = w.stack[at]
		} else if !written && data != nil {
			b = data[0]
		} else if !written {
			b = byte(w.invent(at&^3, 0) >> (24 - 8*(at%4)))
		}
		value = value<<8 | uint32(b)
	}
	return extend(t, value)
}

func extend(t ir.Type, value uint32) uint32 {
	if t == ir.S8 {
		return uint32(int8(value))
	} else if t == ir.S16 {
		return uint32(int16(value))
	}
	return value
}

func (w *world) store(t ir.Type, at, value uint32) {
	into := w.stack
	if !onStack(at) {
		if w.Program().InCode(at &^ 3) {
			panic(halt("a made-up pointer leads into the code"))
		}
		into, w.events = w.memory, append(w.events, event{what: fmt.Sprintf("store %x at %x", value<<(32-8*t.Size()), at)})
	}
	for i := t.Size() - 1; i >= 0; i, value = i-1, value>>8 {
		into[at+uint32(i)] = byte(value)
	}
}

// forget clears the frames that are gone, where only one of the two forms has saved registers.
func (w *world) forget(sp uint32) {
	for at := range w.stack {
		if at < sp+uint32(w.StackArguments) {
			delete(w.stack, at)
		}
	}
}

// outcome returns what the latest event leaves in a register.
func (w *world) outcome(v ir.Var) uint32 {
	return w.fit(v, w.invent(uint32(len(w.events)), uint32(v)+1))
}

func (w *world) fit(v ir.Var, value uint32) uint32 {
	if v >= w.Flag && v < w.EndOfFlags {
		return value & 1
	}
	return value
}

// evaluate leaves variables and what acts to other.
func (w *world) evaluate(e *ir.Expr, other func(*ir.Expr) uint32) uint32 {
	arg := func(i int) uint32 { return w.evaluate(e.Args[i], other) }
	switch e.Op {
	case ir.Const, ir.Address, ir.FloatConst:
		return e.Value
	case ir.Service:
		return 0xEF000000 | e.Value
	case ir.Frame, ir.Initial, ir.Variable, ir.Invoke, ir.Assign, ir.Action, ir.Asm:
		return other(e)
	case ir.AndAlso:
		return truth(arg(0) != 0 && arg(1) != 0)
	case ir.OrElse:
		return truth(arg(0) != 0 || arg(1) != 0)
	case ir.Select:
		return arg(2 - int(truth(arg(0) != 0)))
	}
	var operands [2]uint32
	for i := range e.Args {
		operands[i] = arg(i)
	}
	a, b := operands[0], operands[1]
	switch {
	case e.Op == ir.Load:
		return w.load(e.Type, a)
	case e.Op == ir.Extend:
		return extend(e.Type, a)
	case e.Name == "rotl":
		return bits.RotateLeft32(a, int(b))
	case e.Name == "clz":
		return uint32(bits.LeadingZeros32(a))
	case e.Name == "as_int", e.Name == "as_float":
		return a
	case e.Name == "undefined", e.Name == "return_address":
		panic(halt(e.Name))
	case e.Op == ir.Intrinsic:
		return w.invent(a, b) & 1
	}
	return operations[e.Op](a, b)
}

func truth(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

func onFloats(f func(a, b float32) float32) func(a, b uint32) uint32 {
	return func(a, b uint32) uint32 { return math.Float32bits(f(math.Float32frombits(a), math.Float32frombits(b))) }
}

func floatTest(f func(a, b float32) bool) func(a, b uint32) uint32 {
	return func(a, b uint32) uint32 { return truth(f(math.Float32frombits(a), math.Float32frombits(b))) }
}

var operations = map[ir.Op]func(a, b uint32) uint32{
	ir.Add:      func(a, b uint32) uint32 { return a + b },
	ir.Sub:      func(a, b uint32) uint32 { return a - b },
	ir.Mul:      func(a, b uint32) uint32 { return a * b },
	ir.Div:      func(a, b uint32) uint32 { return uint32(int32(a) / int32(max(b, 1))) },
	ir.DivU:     func(a, b uint32) uint32 { return a / max(b, 1) },
	ir.And:      func(a, b uint32) uint32 { return a & b },
	ir.Or:       func(a, b uint32) uint32 { return a | b },
	ir.Xor:      func(a, b uint32) uint32 { return a ^ b },
	ir.Shl:      func(a, b uint32) uint32 { return a << b },
	ir.Shr:      func(a, b uint32) uint32 { return a >> b },
	ir.Sar:      func(a, b uint32) uint32 { return uint32(int32(a) >> b) },
	ir.Not:      func(a, _ uint32) uint32 { return ^a },
	ir.Neg:      func(a, _ uint32) uint32 { return -a },
	ir.Eq:       func(a, b uint32) uint32 { return truth(a == b) },
	ir.Ne:       func(a, b uint32) uint32 { return truth(a != b) },
	ir.Lt:       func(a, b uint32) uint32 { return truth(int32(a) < int32(b)) },
	ir.Ge:       func(a, b uint32) uint32 { return truth(int32(a) >= int32(b)) },
	ir.Gt:       func(a, b uint32) uint32 { return truth(int32(a) > int32(b)) },
	ir.Le:       func(a, b uint32) uint32 { return truth(int32(a) <= int32(b)) },
	ir.LtU:      func(a, b uint32) uint32 { return truth(a < b) },
	ir.GeU:      func(a, b uint32) uint32 { return truth(a >= b) },
	ir.GtU:      func(a, b uint32) uint32 { return truth(a > b) },
	ir.LeU:      func(a, b uint32) uint32 { return truth(a <= b) },
	ir.IsZero:   func(a, _ uint32) uint32 { return truth(a == 0) },
	ir.Comma:    func(_, b uint32) uint32 { return b },
	ir.FloatNeg: func(a, _ uint32) uint32 { return a ^ 1<<31 },
	ir.Truncate: func(a, _ uint32) uint32 { return uint32(int32(math.Float32frombits(a))) },
	ir.FloatAdd: onFloats(func(a, b float32) float32 { return a + b }),
	ir.FloatSub: onFloats(func(a, b float32) float32 { return a - b }),
	ir.FloatMul: onFloats(func(a, b float32) float32 { return a * b }),
	ir.FloatDiv: onFloats(func(a, b float32) float32 { return a / b }),
	ir.FloatEq:  floatTest(func(a, b float32) bool { return a == b }),
	ir.FloatNe:  floatTest(func(a, b float32) bool { return a != b }),
	ir.FloatLt:  floatTest(func(a, b float32) bool { return a < b }),
	ir.FloatGt:  floatTest(func(a, b float32) bool { return a > b }),
	ir.FloatLe:  floatTest(func(a, b float32) bool { return a <= b }),
	ir.FloatGe:  floatTest(func(a, b float32) bool { return a >= b }),
}
