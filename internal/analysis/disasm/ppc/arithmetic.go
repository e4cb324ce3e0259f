package ppc

import (
	"math/bits"
	"strings"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// integer lifts the instructions that compute one general register.
func (l *lifter) integer() bool {
	var value, carried *ir.Expr
	into := l.d()
	if strings.HasPrefix(l.operands, "DA") {
		value, carried = l.arithmetic()
	} else if strings.HasPrefix(l.operands, "aS") {
		value, carried = l.bitwise()
		into = l.a()
	}
	if value == nil {
		return false
	}
	if carried != nil {
		l.Set(scratch, carried)
	}
	l.Set(ir.Var(into), value)
	if carried != nil {
		l.Set(carry, scratch.Expr())
	}
	if l.records && l.recordBit() || strings.HasSuffix(l.name, ".") {
		l.compare(0, ir.Lt, ir.Gt, ir.Eq, gpr(into), ir.Number(0))
	}
	return true
}

var plainOperations = map[string]ir.Op{"add": ir.Add, "mullw": ir.Mul, "mulli": ir.Mul, "divw": ir.Div, "divwu": ir.DivU,
	"fadd": ir.FloatAdd, "fsub": ir.FloatSub, "fdiv": ir.FloatDiv}

func (l *lifter) arithmetic() (value, carried *ir.Expr) {
	a, b := gpr(l.a()), gpr(l.b())
	switch {
	case l.operands == "DAI":
		b = l.immediate()
	case strings.HasSuffix(l.name, "ze"):
		b = ir.Number(0)
	case strings.HasSuffix(l.name, "me"):
		b = ir.Number(^uint32(0))
	}
	switch l.name {
	case "add", "mullw", "mulli", "divw", "divwu":
		return ir.New(plainOperations[l.name], a, b), nil
	case "addi":
		return ir.New(ir.Add, l.base(), b), nil
	case "addis":
		return l.base().With(ir.Add, uint32(l.word)<<16), nil
	case "subf":
		return ir.New(ir.Sub, b, a), nil
	case "neg":
		return ir.New(ir.Neg, a), nil
	case "mulhw", "mulhwu":
		return ir.Named(ir.Intrinsic, l.name, a, b), nil
	case "addic", "addic.", "addc":
		if b.Is(^uint32(0)) {
			return ir.New(ir.Add, a, b), a.With(ir.Ne, 0)
		}
		return ir.New(ir.Add, a, b), ir.Carry(a, b, ir.Number(0))
	case "subfic", "subfc":
		return ir.New(ir.Sub, b, a), ir.New(ir.GeU, b, a)
	case "adde", "addze", "addme":
		return ir.New(ir.Add, ir.New(ir.Add, a, b), carry.Expr()), ir.Carry(a, b, carry.Expr())
	case "subfe", "subfze", "subfme":
		return ir.New(ir.Sub, ir.New(ir.Sub, b, a), ir.New(ir.IsZero, carry.Expr())), ir.Carry(ir.New(ir.Not, a), b, carry.Expr())
	}
	return nil, nil
}

func (l *lifter) bitwise() (value, carried *ir.Expr) {
	s := gpr(l.d())
	b := gpr(l.b())
	name := strings.TrimSuffix(l.name, ".")
	if l.operands == "aSU" {
		b = ir.Number(uint32(l.word) & 0xFFFF)
		if strings.HasSuffix(name, "s") {
			b = b.With(ir.Shl, 16)
		}
	} else if strings.HasSuffix(name, "c") {
		b = ir.New(ir.Not, b)
	}
	switch name {
	case "and", "andc", "andi", "andis", "nand":
		value = ir.New(ir.And, s, b)
	case "or", "orc", "ori", "oris", "nor":
		if low := l.immediate(); name == "ori" && low.Op == ir.Address { // the other half has zeros here
			return ir.New(ir.Add, s, ir.Pointer(b.Value)), nil
		}
		value = ir.New(ir.Or, s, b)
	case "xor", "xori", "xoris", "eqv":
		value = ir.New(ir.Xor, s, b)
	case "slw":
		value = ir.New(ir.Shl, s, b.With(ir.And, 63))
	case "srw":
		value = ir.New(ir.Shr, s, b.With(ir.And, 63))
	case "sraw", "srawi":
		b = b.With(ir.And, 63)
		if name == "srawi" {
			b = ir.Number(l.b())
		}
		lost := ir.New(ir.And, s, ir.New(ir.Not, ir.New(ir.Shl, ir.Number(^uint32(0)), b)))
		return ir.New(ir.Sar, s, b), ir.New(ir.AndAlso, s.With(ir.Lt, 0), lost.With(ir.Ne, 0))
	case "cntlzw":
		value = ir.Named(ir.Intrinsic, "clz", s)
	case "extsb":
		value = s.With(ir.Shl, 24).With(ir.Sar, 24)
	case "extsh":
		value = s.With(ir.Shl, 16).With(ir.Sar, 16)
	case "rlwnm":
		value = ir.Named(ir.Intrinsic, "rotl", s, b.With(ir.And, 31)).With(ir.And, l.field())
	case "rlwinm":
		value = l.rotatedField(s)
	case "rlwimi":
		value = ir.New(ir.Or, gpr(l.a()).With(ir.And, ^l.field()), l.rotatedField(s))
	}
	if name == "nand" || name == "nor" || name == "eqv" {
		value = ir.New(ir.Not, value)
	}
	return value, nil
}

// field returns the mask of a rotation.
func (w word) field() uint32 {
	return bits.RotateLeft32(^uint32(0)<<(31-(w.e()-w.c())&31), -int(w.c()))
}

// rotatedField uses a shift where the mask keeps nothing of what comes round.
func (w word) rotatedField(s *ir.Expr) *ir.Expr {
	switch around := uint32(1)<<w.b() - 1; {
	case w.field()&around == 0:
		s = s.With(ir.Shl, w.b())
	case w.field()&^around == 0:
		s = s.With(ir.Shr, 32-w.b())
	default:
		s = s.RotateLeft(w.b())
	}
	return s.With(ir.And, w.field())
}

// floating lifts single precision, which is all that the 602 has in hardware.
func (l *lifter) floating() bool {
	if l.opcode() != 59 && l.opcode() != 63 || l.recordBit() {
		return false
	}
	a, b, c := fpr(l.a()), fpr(l.b()), fpr(l.c())
	var value *ir.Expr
	switch l.name {
	case "fadds", "fsubs", "fdivs":
		value = ir.New(plainOperations[l.name[:4]], a, b)
	case "fmuls":
		value = ir.New(ir.FloatMul, a, c)
	case "fmadds", "fnmadds":
		value = ir.New(ir.FloatAdd, ir.New(ir.FloatMul, a, c), b)
	case "fmsubs", "fnmsubs":
		value = ir.New(ir.FloatSub, ir.New(ir.FloatMul, a, c), b)
	case "fmr", "frsp", "fneg":
		value = b
	case "fabs", "fnabs":
		value = ir.Named(ir.Intrinsic, "fabsf", b)
	case "fres", "frsqrte":
		value = ir.Named(ir.Intrinsic, l.name, b)
	case "fsel":
		value = ir.New(ir.Select, ir.New(ir.FloatGe, a, &ir.Expr{Op: ir.FloatConst}), c, b)
	case "fctiwz":
		value = ir.Named(ir.Intrinsic, "as_float", ir.New(ir.Truncate, b))
	default:
		return false
	}
	if strings.HasPrefix(l.name, "fn") {
		value = ir.New(ir.FloatNeg, value)
	}
	l.Set(f0+ir.Var(l.d()), value)
	return true
}
