package ir

import "math/bits"

// New returns an operation in its simplest form.
func New(op Op, args ...*Expr) *Expr {
	e, _ := (&Expr{Op: op}).simplifiedWith(args)
	return e
}

// simplifiedWith returns e with other operands in its simplest form, and reports whether that is another form.
func (e *Expr) simplifiedWith(args []*Expr) (*Expr, bool) {
	if e.Op >= Add && e.Op <= Sar || e.Op.Compares() { // these mostly come to something else, so nothing is made in vain
		if simple := simplifyBinary(e.Op, args[0], args[1]); simple != nil {
			return simple, true
		}
		return e.WithArgs(args...), false
	}
	plain := e.WithArgs(args...)
	simple := simplify(plain)
	return simple, simple != plain
}

// With returns an operation on e and a constant.
func (e *Expr) With(op Op, n uint32) *Expr { return New(op, e, Number(n)) }

// RotateLeft returns e rotated by a constant.
func (e *Expr) RotateLeft(n uint32) *Expr {
	return simplify(Named(Intrinsic, "rotl", e, Number(n&31)))
}

// Compares reports whether the operation compares integers.
func (op Op) Compares() bool { return op >= Eq && op <= LeU }

// IsTruth reports whether e can only be 0 or 1 because of its operation.
func (e *Expr) IsTruth() bool { return e.Op >= Eq && e.Op <= OrElse }

// mirrored gives the operation that does the same with its operands swapped, or 0.
var mirrored = [...]Op{Add: Add, Mul: Mul, And: And, Or: Or, Xor: Xor, Eq: Eq, Ne: Ne,
	Lt: Gt, Gt: Lt, Le: Ge, Ge: Le, LtU: GtU, GtU: LtU, LeU: GeU, GeU: LeU}

func truth(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

func compute(op Op, a, b uint32) (uint32, bool) {
	switch op {
	case Add:
		return a + b, true
	case Sub:
		return a - b, true
	case Mul:
		return a * b, true
	case And:
		return a & b, true
	case Or:
		return a | b, true
	case Xor:
		return a ^ b, true
	case Shl:
		return a << b, true
	case Shr:
		return a >> b, true
	case Sar:
		return uint32(int32(a) >> b), true
	case Eq, Ne:
		return truth(a == b == (op == Eq)), true
	case Lt, Ge:
		return truth(int32(a) < int32(b) == (op == Lt)), true
	case Gt, Le:
		return truth(int32(a) > int32(b) == (op == Gt)), true
	case LtU, GeU:
		return truth(a < b == (op == LtU)), true
	case GtU, LeU:
		return truth(a > b == (op == GtU)), true
	}
	return 0, false
}

// possibleBits returns the bits that can be set in e.
func (e *Expr) possibleBits() uint32 {
	switch {
	case e.Op == Const:
		return e.Value
	case e.IsTruth():
		return 1
	case e.Op == Load && e.Type == U8:
		return 0xFF
	case e.Op == Load && e.Type == U16:
		return 0xFFFF
	case e.Op == And:
		return e.Args[0].possibleBits() & e.Args[1].possibleBits()
	case e.Op == Or, e.Op == Xor:
		return e.Args[0].possibleBits() | e.Args[1].possibleBits()
	case (e.Op == Shl || e.Op == Shr) && e.Args[1].Op == Const:
		shifted, _ := compute(e.Op, e.Args[0].possibleBits(), e.Args[1].Value)
		return shifted
	}
	return ^uint32(0)
}

// Pure reports whether e can be left out or repeated.
func (e *Expr) Pure() bool { return !e.Any((*Expr).Acts) }

// simplify returns e itself if it knows nothing simpler. It never drops an operand that acts.
func simplify(e *Expr) *Expr {
	if len(e.Args) == 0 {
		return e
	}
	a := e.Args[0]
	switch {
	case e.Op == IsZero:
		return opposite(e)
	case e.Op == Not && a.Op == Const:
		return Number(^a.Value)
	case e.Op == Neg && a.Op == Const:
		return Number(-a.Value)
	case (e.Op == Not || e.Op == Neg) && a.Op == e.Op, e.Name == "as_int" && a.Name == "as_float":
		return a.Args[0]
	case e.Op == Extend && a.Op == Load && a.Type.Size() == e.Type.Size():
		return Memory(e.Type, a.Args[0])
	case e.Op == Intrinsic && e.Name == "rotl" && e.Args[1].Is(0):
		return a
	case e.Op == Intrinsic && e.Name == "rotl" && e.Args[1].Op == Const && a.Op == Const:
		return Number(bits.RotateLeft32(a.Value, int(e.Args[1].Value)))
	case e.Op == Select && a.IsTruth() && e.Args[1].Is(1) && e.Args[2].Is(0):
		return a
	case e.Op == Select && e.Args[1].Is(0) && e.Args[2].Is(1):
		return New(IsZero, a)
	case e.Op == OrElse && (a.Op == FloatLt || a.Op == FloatGt) && e.Args[1].Equal(&Expr{Op: FloatEq, Args: a.Args}) && a.Pure():
		return New(a.Op+FloatLe-FloatLt, a.Args...)
	}
	return e
}

func opposite(e *Expr) *Expr {
	switch a := e.Args[0]; {
	case a.Op == Const:
		return Number(truth(a.Value == 0))
	case a.Op >= Eq && a.Op <= FloatNe:
		return New(Eq+((a.Op-Eq)^1), a.Args...)
	case a.Op == Comma:
		return New(Comma, a.Args[0], New(IsZero, a.Args[1]))
	case a.Op == IsZero:
		return a.Args[0].With(Ne, 0)
	case a.Op == AndAlso || a.Op == OrElse:
		return New(AndAlso+OrElse-a.Op, New(IsZero, a.Args[0]), New(IsZero, a.Args[1]))
	}
	return e
}

// simplifyBinary returns nil if it knows nothing simpler than op(a, b).
func simplifyBinary(op Op, a, b *Expr) *Expr {
	placed := func(e *Expr) bool { return e.Op == Address || e.Op == Frame }
	offset := func(e *Expr) bool { return e.Op == Add && (e.Args[1].Op == Const || placed(e.Args[1])) }
	if other := mirrored[op]; other != 0 && b.Op != Const && (a.Op == Const || op == Add && placed(a) && !placed(b)) {
		return New(other, b, a)
	}
	switch {
	case b.Op == Const:
		return withConstant(op, a, b.Value)
	case op == Add && placed(b) && a.Op == Add && a.Args[1].Op == Const:
		return New(Add, a.Args[0], New(Add, b, a.Args[1]))
	case op == Add && !placed(b) && offset(a):
		return New(Add, New(Add, a.Args[0], b), a.Args[1])
	case op == Add && b.Op == Neg:
		return New(Sub, a, b.Args[0])
	case op == Sub && a.Is(0):
		return New(Neg, b)
	case op == Add || op == Sub:
		x, m := a.multiple()
		if y, n := b.multiple(); x.Equal(y) && x.Pure() {
			factor, _ := compute(op, m, n)
			return x.With(Mul, factor)
		}
	case (op == And || op == Or) && a.Equal(b) && a.Pure():
		return a
	}
	return nil
}

// multiple splits e into a value and a constant factor.
func (e *Expr) multiple() (*Expr, uint32) {
	switch {
	case e.Op == Mul && e.Args[1].Op == Const:
		return e.Args[0], e.Args[1].Value
	case e.Op == Shl && e.Args[1].Op == Const:
		return e.Args[0], 1 << e.Args[1].Value
	}
	return e, 1
}

// withConstant returns nil if it knows nothing simpler than op(a, n).
func withConstant(op Op, a *Expr, n uint32) *Expr {
	if value, ok := compute(op, a.Value, n); ok && a.Op == Const {
		return Number(value)
	}
	equality := op == Eq || op == Ne
	switch {
	case op == Sub:
		return a.With(Add, -n)
	case n == 0 && (op == Add || op >= Or && op <= Sar), n == 1 && op == Mul, op == And && a.possibleBits()&^n == 0:
		return a
	case op == Add && (a.Op == Address || a.Op == Frame):
		return Leaf(a.Op, a.Value+n)
	case op == Add && a.Op == Add && a.Args[1].Op <= Frame:
		return New(Add, a.Args[0], a.Args[1].With(Add, n))
	case n == 0 && (op == And || op == Mul) && a.Pure():
		return Number(0)
	case op == Ne && n == 0 && a.IsTruth():
		return a
	case (op == Eq && n == 0 || op == Xor && n == 1) && a.IsTruth():
		return New(IsZero, a)
	case equality && n == 0 && (a.Op == Sub || a.Op == Xor):
		return New(op, a.Args...)
	case op == Shr && n == 5 && a.Op == Intrinsic && a.Name == "clz":
		return a.Args[0].With(Eq, 0)
	case len(a.Args) != 2 || a.Args[1].Op != Const:
		return nil
	}
	x, m := a.Args[0], a.Args[1].Value
	switch {
	case op == a.Op && (op == And || op == Or || op == Xor || op == Mul):
		both, _ := compute(op, m, n)
		return x.With(op, both)
	case equality && a.Op == Add:
		return x.With(op, n-m)
	case n >= 32:
	case op == Shl && a.Op == Mul:
		return x.With(Mul, m<<n)
	case m >= 32:
	case op == a.Op && op >= Shl && op <= Sar && m+n < 32:
		return x.With(op, m+n)
	case op == Shr && a.Op == Shl && m == n:
		return x.With(And, ^uint32(0)>>n)
	case op == Sar && a.Op == Shl && m == n && n == 16:
		return simplify(&Expr{Op: Extend, Type: S16, Args: []*Expr{x}})
	case op == Sar && a.Op == Shl && m == n && n == 24:
		return simplify(&Expr{Op: Extend, Type: S8, Args: []*Expr{x}})
	}
	return nil
}

// Carry returns whether a + b + in, where in is 0 or 1, needs a 33rd bit.
func Carry(a, b, in *Expr) *Expr {
	sum := New(Add, a, b)
	if in.Is(0) {
		return New(LtU, sum, a)
	}
	return New(OrElse, New(LtU, sum, a), New(LtU, New(Add, sum, in), sum))
}
