package arm

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// The flags are kept as one truth value for each pair of conditions, so that a branch tests what was compared.
const (
	equal ir.Var = iota + 16
	carry
	negative
	overflow
	higher
	notLess
	greater
	result // these three hold values within one instruction
	base
	carryOut
)

var convention = func() *ir.Convention {
	c := &ir.Convention{
		Stack: sp, Link: lr, Words: ir.Span(0, 3),
		Scratch:    slices.Concat(ir.Span(0, 3), []ir.Var{ip, lr}, ir.Span(equal, carryOut)),
		FirstFloat: equal, Flag: equal, EndOfFlags: result,
	}
	copy(c.Names[:], registerNames[:])
	for v := equal; v <= greater; v++ {
		c.Names[v] = conditionNames[2*(v-equal)]
	}
	return c
}()

// Convention implements ir.Decoder.
func (Decoder) Convention() *ir.Convention { return convention }

// A lifter turns one instruction into statements.
type lifter struct {
	ir.Instruction
	word
	decoder Decoder
	at      uint32
}

// Lift implements ir.Decoder.
func (d Decoder) Lift(at uint32, _ string) ir.Instruction {
	l := lifter{word: d.word(at), decoder: d, at: at}
	if d.checksStack(at) {
		return l.Instruction
	}
	if c := l.condition(); c < always {
		l.Guard = (equal + ir.Var(c/2)).Expr()
		if c%2 == 1 {
			l.Guard = ir.New(ir.IsZero, l.Guard)
		}
	}
	switch l.class() {
	case processing:
		l.process()
	case multiply:
		product := ir.New(ir.Mul, l.read(l.m()), l.read(l.s()))
		if l.accumulates() {
			product = ir.New(ir.Add, product, l.read(l.d()))
		}
		l.Set(ir.Var(l.n()), product)
		if l.setsFlags() {
			l.test(l.read(l.n()))
			l.deriveFlags()
		}
	case single:
		l.transfer()
	case multiple:
		l.transferMany()
	case branch:
		if target := ir.Pointer(d.Step(at).Target); l.links() && target.Value == at+4 {
			l.Set(lr, target)
		} else {
			l.jump(target, l.links())
		}
	case interrupt:
		l.Do(ir.New(ir.Invoke, &ir.Expr{Op: ir.Service, Value: l.service()}))
	default:
		l.unknown()
	}
	return l.Instruction
}

// checksStack reports whether an instruction is the call, after "cmp sp, sl", that reports a full stack.
func (d Decoder) checksStack(at uint32) bool {
	const callIfLess, callIfLower, compareSP, compareIP = 0xBB, 0x3B, 0xE15D000A, 0xE15C000A
	return (d.word(at)>>24 == callIfLess || d.word(at)>>24 == callIfLower) && (d.word(at-4) == compareSP || d.word(at-4) == compareIP)
}

func (l *lifter) asm(reads ...*ir.Expr) *ir.Expr {
	return ir.Named(ir.Asm, string(l.decoder.AppendText(nil, l.at)), reads...)
}

// unknown keeps an instruction as assembly, with the registers that it reads and writes.
func (l *lifter) unknown() {
	const worksOnRegisters, movesRegister = 25, 4 // bits of a coprocessor's instruction
	flags := ir.Span(equal, greater)
	statusWritten := either(l.bit(flagsField) && !l.ofOtherMode(), flags, nil)
	switch class := l.class(); {
	case class == swap:
		l.Do(l.asm(l.read(l.m()), l.read(l.n())), ir.Var(l.d()))
	case class == readStatus && l.ofOtherMode():
		l.Do(l.asm(), ir.Var(l.d()))
	case class == readStatus:
		l.Do(l.asm(negative.Expr(), equal.Expr(), carry.Expr(), overflow.Expr()), ir.Var(l.d()))
	case class == writeStatus && l.hasImmediate():
		l.Do(l.asm(), statusWritten...)
	case class == writeStatus:
		l.Do(l.asm(l.read(l.m())), statusWritten...)
	case !l.bit(worksOnRegisters): // a coprocessor's load or store
		l.Do(l.asm(l.read(l.n())), either(l.writesBack(), []ir.Var{ir.Var(l.n())}, nil)...)
	case !l.bit(movesRegister):
		l.Do(l.asm())
	case l.loads():
		l.Do(l.asm(), either(l.d() == pc, flags, []ir.Var{ir.Var(l.d())})...)
	default:
		l.Do(l.asm(l.read(l.d())))
	}
}

func (l *lifter) read(register uint32) *ir.Expr {
	if register == pc {
		return ir.Pointer(l.at + 8)
	}
	return ir.Var(register).Expr()
}

// stored differs from read in that the pipeline has moved on by a word.
func (l *lifter) stored(register uint32) *ir.Expr {
	return either(register == pc, ir.Pointer(l.at+12), l.read(register))
}

func (l *lifter) jump(target *ir.Expr, calls bool) {
	if calls || l.decoder.linked(l.at) {
		l.Do(ir.New(ir.Invoke, target))
	} else {
		l.Target = target
	}
}

// shifter returns a register operand, and the last bit that was shifted out of it or nil.
func (l *lifter) shifter() (value, out *ir.Expr) {
	m := l.read(l.m())
	bit := func(of *ir.Expr, n uint32) *ir.Expr { return of.With(ir.And, 1<<n).With(ir.Ne, 0) }
	switch {
	case !l.isShifted():
		return m, nil
	case l.rotatesThroughCarry():
		return ir.New(ir.Or, m.With(ir.Shr, 1), carry.Expr().With(ir.Shl, 31)), bit(m, 0)
	}
	by := either(l.shiftsByRegister(), l.read(l.s()).With(ir.And, 255), ir.Number(l.distance()))
	op := ir.Shl + ir.Op(l.shift())
	switch shiftNames[l.shift()] {
	case "ror":
		value = ir.Named(ir.Intrinsic, "rotl", m, ir.New(ir.Neg, by).With(ir.And, 31))
		out = bit(value, 31)
	case "lsl":
		value, out = ir.New(op, m, by), bit(ir.New(op, m, by.With(ir.Sub, 1)), 31)
	default:
		value, out = ir.New(op, m, by), bit(ir.New(op, m, by.With(ir.Sub, 1)), 0)
	}
	if l.shiftsByRegister() {
		out = ir.New(ir.Select, by.With(ir.Eq, 0), carry.Expr(), out)
	} else if value.Op == ir.Sar && l.distance() == 32 {
		value = m.With(ir.Sar, 31)
	} else if l.distance() == 32 {
		value = ir.Number(0)
	}
	return value, out
}

func (l *lifter) process() {
	a := l.read(l.n())
	b := ir.Number(l.immediate())
	out := either(l.s() != 0, ir.Number(l.immediate()>>31), nil)
	if !l.hasImmediate() {
		b, out = l.shifter()
	}
	op := l.operation()
	if op == rsb || op == rsc {
		a, b = b, a
	}
	var value *ir.Expr
	switch op {
	case and, tst:
		value = ir.New(ir.And, a, b)
	case eor, teq:
		value = ir.New(ir.Xor, a, b)
	case orr:
		value = ir.New(ir.Or, a, b)
	case bic:
		value = ir.New(ir.And, a, ir.New(ir.Not, b))
	case mov:
		value = b
	case mvn:
		value = ir.New(ir.Not, b)
	case add, cmn:
		value = ir.New(ir.Add, a, b)
	case adc:
		value = ir.New(ir.Add, ir.New(ir.Add, a, b), carry.Expr())
	case sub, rsb, cmp:
		value = ir.New(ir.Sub, a, b)
	case sbc, rsc:
		value = ir.New(ir.Sub, ir.New(ir.Sub, a, b), ir.New(ir.IsZero, carry.Expr()))
	}
	switch {
	case l.d() == pc:
		if l.setsFlags() { // it also restores the processor's mode
			l.Do(l.asm())
		}
		if !l.compares() {
			l.jump(value, false)
		}
	case l.setsFlags():
		l.processWithFlags(a, b, value, out)
	default:
		l.Set(ir.Var(l.d()), value)
	}
}

// processWithFlags is for an operation on a and b that comes to value. out is the shifter's carry, or nil.
func (l *lifter) processWithFlags(a, b, value, out *ir.Expr) {
	op := l.operation()
	if op == cmn && b.Op == ir.Const && b.Value<<1 != 0 {
		op, b = cmp, ir.New(ir.Neg, b)
	}
	subtracts := op == sub || op == rsb || op == cmp
	switch op {
	case sub, rsb, cmp, sbc, rsc:
		l.Set(overflow, ir.New(ir.And, ir.New(ir.Xor, a, b), ir.New(ir.Xor, a, value)).With(ir.Lt, 0))
		out = either(subtracts, ir.New(ir.GeU, a, b), ir.Carry(a, ir.New(ir.Not, b), carry.Expr()))
	case add, cmn, adc:
		l.Set(overflow, ir.New(ir.And, ir.New(ir.Xor, a, value), ir.New(ir.Xor, b, value)).With(ir.Lt, 0))
		out = ir.Carry(a, b, either(op == adc, carry.Expr(), ir.Number(0)))
	}
	if subtracts {
		l.Set(higher, ir.New(ir.GtU, a, b))
		l.Set(notLess, ir.New(ir.Ge, a, b))
		l.Set(greater, ir.New(ir.Gt, a, b))
	}
	if out != nil {
		l.Set(carryOut, out)
	}
	if !l.compares() {
		l.Set(ir.Var(l.d()), value)
		value = l.read(l.d())
	}
	l.test(value)
	if out != nil {
		l.Set(carry, carryOut.Expr())
	}
	if !subtracts {
		l.deriveFlags()
	}
}

func (l *lifter) test(value *ir.Expr) {
	l.Set(equal, value.With(ir.Eq, 0))
	l.Set(negative, value.With(ir.Lt, 0))
}

// deriveFlags works out the conditions that combine several flags, where no comparison gives them directly.
func (l *lifter) deriveFlags() {
	unequal := ir.New(ir.IsZero, equal.Expr())
	l.Set(higher, ir.New(ir.AndAlso, carry.Expr(), unequal))
	l.Set(notLess, ir.New(ir.Eq, negative.Expr(), overflow.Expr()))
	l.Set(greater, ir.New(ir.AndAlso, notLess.Expr(), unequal))
}
