package pseudo

import (
	"fmt"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

// C's levels of precedence.
const (
	lowest = iota
	assignment
	choice
	logicalOr
	logicalAnd
	bitwise // C has three, which few readers remember
	comparison
	shift
	sum
	product
	unary
	primary
)

// A signedness is the type that an operation needs of its operand. Variables are ints.
type signedness uint8

const (
	either signedness = iota
	signed
	unsigned
	mask // either, but constants are shown as bits
)

var operators = map[ir.Op]struct {
	sign      string
	level     int
	needs     signedness
	compounds bool
}{
	ir.Add: {"+", sum, either, true}, ir.Sub: {"-", sum, either, true}, ir.Mul: {"*", product, either, true},
	ir.Div: {"/", product, signed, false}, ir.DivU: {"/", product, unsigned, false},
	ir.And: {"&", bitwise, mask, true}, ir.Or: {"|", bitwise, mask, true}, ir.Xor: {"^", bitwise, mask, true},
	ir.Shl: {"<<", shift, either, true}, ir.Shr: {">>", shift, unsigned, false}, ir.Sar: {">>", shift, signed, true},
	ir.Eq: {"==", comparison, either, false}, ir.Ne: {"!=", comparison, either, false},
	ir.Lt: {"<", comparison, signed, false}, ir.Ge: {">=", comparison, signed, false},
	ir.Gt: {">", comparison, signed, false}, ir.Le: {"<=", comparison, signed, false},
	ir.LtU: {"<", comparison, unsigned, false}, ir.GeU: {">=", comparison, unsigned, false},
	ir.GtU: {">", comparison, unsigned, false}, ir.LeU: {"<=", comparison, unsigned, false},
	ir.FloatEq: {"==", comparison, either, false}, ir.FloatNe: {"!=", comparison, either, false},
	ir.FloatLt: {"<", comparison, either, false}, ir.FloatGe: {">=", comparison, either, false},
	ir.FloatGt: {">", comparison, either, false}, ir.FloatLe: {"<=", comparison, either, false},
	ir.FloatAdd: {"+", sum, either, true}, ir.FloatSub: {"-", sum, either, true},
	ir.FloatMul: {"*", product, either, true}, ir.FloatDiv: {"/", product, either, true},
	ir.AndAlso: {"&&", logicalAnd, either, false}, ir.OrElse: {"||", logicalOr, either, false},
	ir.Assign: {"=", assignment, either, false},
}

var (
	prefixes  = map[ir.Op]string{ir.Not: "~", ir.Neg: "-", ir.FloatNeg: "-", ir.IsZero: "!", ir.Truncate: "(int)"}
	typeNames = [...]string{ir.Word: "int", ir.U8: "u8", ir.S8: "s8", ir.U16: "u16", ir.S16: "s16", ir.Float: "float"}
)

const smallNumber = 0x10000

// subtraction shows the addition of a negative constant as what it is.
func subtraction(e *ir.Expr) *ir.Expr {
	if e.Op == ir.Add && e.Args[1].Op == ir.Const && -e.Args[1].Value < smallNumber {
		return &ir.Expr{Op: ir.Sub, Args: []*ir.Expr{e.Args[0], ir.Number(-e.Args[1].Value)}}
	}
	return e
}

// isUnsigned reports whether C takes an expression, as it is printed, for unsigned.
func isUnsigned(e *ir.Expr) bool {
	switch e.Op {
	case ir.Const:
		return int32(e.Value) <= -smallNumber
	case ir.Shr, ir.DivU:
		return true
	case ir.Shl, ir.Not, ir.Neg:
		return isUnsigned(e.Args[0])
	case ir.Add, ir.Sub, ir.Mul, ir.And, ir.Or, ir.Xor, ir.Select:
		return isUnsigned(e.Args[len(e.Args)-2]) || isUnsigned(e.Args[len(e.Args)-1])
	case ir.Comma:
		return isUnsigned(e.Args[1])
	}
	return false
}

func (p *printer) level(e *ir.Expr) int {
	switch {
	case operators[e.Op].sign != "":
		return operators[e.Op].level
	case e.Op == ir.Select:
		return choice
	case e.Op == ir.Comma:
		return lowest - 1
	case e.Op <= ir.Frame, e.Op == ir.Load, e.Op == ir.Extend, prefixes[e.Op] != "":
		return unary
	}
	return primary
}

// expression writes e, in parentheses if it binds less than a level.
func (p *printer) expression(e *ir.Expr, level int, needs signedness) {
	if needs == signed && isUnsigned(e) || needs == unsigned && !isUnsigned(e) {
		p.Put(map[signedness]string{signed: "(int)", unsigned: "(u32)"}[needs])
		level = unary
	}
	if p.level(e) < level {
		p.Put("(")
		defer p.Put(")")
	}
	e = subtraction(e)
	switch e.Op {
	case ir.Const:
		p.Put(number(e.Value, needs == mask))
	case ir.FloatConst:
		p.Put(floatText(e.Value))
	case ir.Address:
		p.pointer(e.Value)
	case ir.Frame:
		p.Put("&", frameName(int32(e.Value)))
	case ir.Variable:
		p.Put(p.names[e.Var()])
	case ir.Load:
		p.load(e)
	case ir.Extend:
		p.Put("(", typeNames[e.Type], ")")
		p.expression(e.Args[0], unary, either)
	case ir.Select:
		p.condition(e.Args[0], logicalOr)
		p.Put(" ? ")
		p.expression(e.Args[1], logicalOr, either)
		p.Put(" : ")
		p.expression(e.Args[2], choice, either)
	case ir.Comma:
		p.list(e.Args)
	case ir.Invoke:
		p.invoke(e)
	case ir.Asm:
		p.Put(`asm("`, strings.Join(strings.Fields(e.Name), " "), `"`)
		for _, arg := range e.Args {
			p.Put(", ")
			p.expression(arg, assignment, either)
		}
		p.Put(")")
	case ir.Intrinsic, ir.Action:
		p.Put(e.Name)
		if e != ignored {
			p.Put("(")
			p.list(e.Args)
			p.Put(")")
		}
	default:
		p.operation(e)
	}
}

func (p *printer) operation(e *ir.Expr) {
	o := operators[e.Op]
	if prefix := prefixes[e.Op]; prefix != "" {
		level := unary
		p.Put(prefix)
		if prefix == "-" && e.Args[0].Op != ir.Load {
			level = primary // so that two signs cannot meet
		}
		p.expression(e.Args[0], level, either)
		return
	}
	for i, arg := range e.Args {
		level := o.level + 1
		switch {
		case i == 0 && (arg.Op == e.Op && o.level != comparison || o.level >= sum), i == 1 && arg.Op == e.Op && o.level <= logicalAnd:
			level = o.level
		case o.level == bitwise || o.level == shift:
			level = product
		case o.level == logicalOr:
			level = bitwise
		}
		if i == 1 {
			p.Put(" ", o.sign, " ")
		}
		p.operand(e, i, level)
	}
}

func (p *printer) operand(e *ir.Expr, i, level int) {
	o := operators[e.Op]
	if e.Op == ir.AndAlso || e.Op == ir.OrElse {
		p.condition(e.Args[i], level)
		return
	}
	// One unsigned operand makes the other so, but the distance of a shift has no say.
	if o.level == shift && i == 1 || o.needs == unsigned && o.level != shift && (i == 1 || isUnsigned(e.Args[1])) {
		o.needs = either
	}
	p.expression(e.Args[i], level, o.needs)
}

// condition writes a value of which only the truth matters.
func (p *printer) condition(e *ir.Expr, level int) {
	if (e.Op == ir.Ne || e.Op == ir.Eq) && e.Args[0].Op == ir.And && e.Args[1].Is(0) {
		if level > lowest {
			level = unary
		}
		if e.Op == ir.Eq {
			p.Put("!")
			level = unary
		}
		e = e.Args[0]
	}
	p.expression(e, level, either)
}

func (p *printer) list(values []*ir.Expr) {
	for i, value := range values {
		if i > 0 {
			p.Put(", ")
		}
		p.expression(value, assignment, either)
	}
}

func number(n uint32, asBits bool) string {
	switch {
	case asBits && n != 0 && -n < smallNumber:
		return "~" + number(^n, true)
	case -n < smallNumber, n < 10, !asBits && (n <= 4096 || n%100 == 0 && bits.TrailingZeros32(n) < 8 && n < 1<<31):
		return strconv.Itoa(int(int32(n)))
	}
	return fmt.Sprintf("0x%x", n)
}

func floatText(n uint32) string {
	f := float64(math.Float32frombits(n))
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return fmt.Sprintf("as_float(0x%x)", n)
	}
	text := strconv.FormatFloat(f, 'g', -1, 32)
	if !strings.ContainsAny(text, ".e") {
		text += ".0"
	}
	return text + "f"
}

func (p *printer) pointer(at uint32) {
	switch _, quoted := p.Literal(at); {
	case p.program.SectionAt(at) == nil:
		p.Put(number(at, false))
	case quoted != "":
		p.Link(quoted, at)
	case p.functions[at] != nil:
		p.Link(p.Name(at), at)
	default:
		p.Put("&")
		p.global(at)
	}
}

// global names a place. One within an import has no name of its own.
func (p *printer) global(at uint32) {
	if name := p.Name(at); strings.Contains(name, "+") {
		p.Put("*(int *)(&")
		p.Link(strings.Replace(name, "+", " + ", 1), at)
		p.Put(")")
	} else {
		p.Link(name, at)
	}
}

func (p *printer) load(e *ir.Expr) {
	address := e.Args[0]
	named := address.Op == ir.Address && p.program.SectionAt(address.Value) != nil
	if e.Type != ir.Word || !named && address.Op != ir.Frame {
		p.Put("*(", typeNames[e.Type], " *)")
		p.expression(address, unary, either)
	} else if named {
		p.global(address.Value)
	} else {
		p.Put(frameName(int32(address.Value)))
	}
}

func (p *printer) invoke(e *ir.Expr) {
	switch target := e.Args[0]; {
	case target.Op == ir.Service && p.program.SystemCalls[target.Value].Name != "":
		p.Put(p.program.SystemCalls[target.Value].Name)
	case target.Op == ir.Service:
		p.Put(fmt.Sprintf("swi_%x", target.Value))
	case target.Op == ir.Address && p.program.SectionAt(target.Value) != nil:
		p.Link(p.Name(target.Value), target.Value)
	default:
		p.expression(target, primary, either)
	}
	p.Put("(")
	p.list(e.Args[1:])
	if p.function.Calls[e.Value].Open && len(e.Args) > 1 {
		p.Put(", ...")
	} else if p.function.Calls[e.Value].Open {
		p.Put("...")
	}
	p.Put(")")
}
