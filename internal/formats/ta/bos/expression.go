package bos

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/formats/ta/cob"
)

func (c *compiler) expression() {
	c.operand()
	c.operations()
}

// operations compiles what follows an expression's first operand.
func (c *compiler) operations() {
	var pending chain
	warned := c.Dialect == Cavedog
	for {
		next, size := c.peekOperator()
		if next == nil {
			break
		}
		due, other := pending.dueInC(next), pending.dueInScriptor(next)
		if due != other && !warned {
			warned = true
			c.warn(c.peek().position, "Scriptor and C group the operators before this %s differently, and %s; add parentheses",
				next.text, c.whoseCode())
		}
		if c.Dialect == Scriptor {
			due = other
		}
		c.emitOperators(pending[len(pending)-due:])
		pending = append(pending[:len(pending)-due], next)
		c.skip(size)
		c.operand()
	}
	c.emitOperators(pending)
}

func (c *compiler) whoseCode() string {
	if c.Dialect == Scriptor {
		return "this is Scriptor's code"
	}
	return "this is C's code"
}

func (c *compiler) emitOperators(due chain) {
	for _, o := range slices.Backward(due) {
		c.emit(o.op)
	}
}

func (c *compiler) operand() {
	c.enter()
	defer c.leave()
	switch t := c.peek(); {
	case t.kind == word:
		c.named()
	case c.accept("("):
		c.expression()
		c.expect(")")
	case c.accept("["):
		c.constant(c.linear)
		c.expect("]")
	case c.accept("<"):
		c.constant(c.angle)
		c.expect(">")
	case t.kind == number, (c.is("-") || c.is("+")) && c.ahead(1).kind == number:
		c.constant(1)
	case c.accept("-"):
		c.emit(cob.OpPush, 0)
		c.operand()
		c.emit(cob.OpSubtract)
	case c.accept("!"):
		c.operand()
		c.emit(cob.OpNot)
	case c.accept("~"):
		c.operand()
		c.emit(cob.OpBitwiseNot)
	default:
		c.unexpected("a value")
	}
}

// named compiles an operand that starts with a word. A declared name wins over a keyword.
func (c *compiler) named() {
	if c.declared() {
		return
	}
	t := c.next()
	switch strings.ToLower(t.text) {
	case "true":
		c.emit(cob.OpPush, 1)
	case "false":
		c.emit(cob.OpPush, 0)
	case "not":
		c.operand()
		c.emit(cob.OpNot)
	case "get":
		c.get(t)
	case "rand":
		if c.arguments() != 2 {
			c.fail(t.position, "rand takes the lowest and the highest value")
		}
		c.emit(cob.OpRandom)
	case "play-sound":
		c.playSound()
	default:
		if !c.inDirective {
			c.fail(t.position, "there is no variable, piece or macro %v%s", t, usualDefinition(t.text))
		}
		c.emit(cob.OpPush, 0)
	}
}

// declared compiles the longest declared name that comes next, if there is one. Any hyphen after it subtracts.
func (c *compiler) declared() bool {
	for size := c.hyphenated(); size > 0; size -= 2 {
		name := c.joined(size)
		if n, found := c.locals.find(name); found {
			c.emit(cob.OpPushLocal, n)
		} else if n, found := c.statics.find(name); found {
			c.emit(cob.OpPushStatic, n)
		} else if n, found := c.pieces.find(name); found {
			c.emit(cob.OpPush, n)
		} else {
			continue
		}
		c.skip(size)
		return true
	}
	return false
}

// arguments compiles a list in parentheses, and returns its length.
func (c *compiler) arguments() (count int32) {
	c.expect("(")
	for more := !c.is(")"); more; more = c.accept(",") {
		c.expression()
		count++
	}
	c.expect(")")
	return count
}

const getArguments = 4

func (c *compiler) get(keyword *token) {
	c.accept("UNKNOWN_UNIT_VALUE") // which other decompilers write before a number in parentheses
	c.operand()
	if c.is("(") {
		count := c.arguments()
		if count > getArguments {
			c.fail(keyword.position, "get takes up to %d arguments, not %d", getArguments, count)
		}
		for range getArguments - count {
			c.emit(cob.OpPush, 0)
		}
		c.emit(cob.OpGetWith)
		return
	}
	if next, _ := c.peekOperator(); next != nil && c.Dialect != Cavedog {
		c.warn(keyword.position, "Scriptor takes this %s as part of what to get, C does not, and %s; add parentheses",
			next.text, c.whoseCode())
		if c.Dialect == Scriptor {
			c.operations()
		}
	}
	c.emit(cob.OpGet)
}

func (c *compiler) playSound() {
	c.expect("(")
	if c.peek().kind != quoted {
		c.unexpected("the name of a sound in quotes")
	}
	name := *c.next()
	name.text = strings.Trim(name.text, `"`)
	n, found := c.sounds.find(name.text)
	if !found {
		n = c.declare(&c.sounds, name, "sound")
	}
	c.expect(",")
	c.expression()
	c.expect(")")
	c.emit(cob.OpPlaySound, n)
}

// constant compiles a signed number.
func (c *compiler) constant(scale float64) {
	for c.is("-") || c.is("+") {
		if c.next().text == "-" {
			scale = -scale
		}
	}
	t := c.peek()
	value, ok := parseNumber(t.text)
	if t.kind != number || !ok {
		c.unexpected("a number")
		return
	}
	c.skip(1)
	if whole := math.Trunc(value); math.Abs(scale) == 1 && value != whole {
		c.warn(t.position, "%v comes to %.0f, as scripts have only whole numbers; a distance is written as [%s], and an angle as <%[3]s>",
			t, whole, t.text)
	}
	highest := float64(math.MaxInt32)
	if scale == 1 { // a mask may have the top bit
		highest = math.MaxUint32
	}
	if value = scaled(value, scale); value < math.MinInt32 || value > highest {
		c.stop(c.slip(t.position, "%v comes to %g, which does not fit 32 bits", t, value))
	}
	c.emit(cob.OpPush, int32(int64(math.Mod(value, 1<<32))))
}

// scaled is how the game's compilers convert. With 32-bit floats or with rounding, real files come out otherwise.
func scaled(value, scale float64) float64 { return math.Trunc(value * scale) }

func parseNumber(text string) (float64, bool) {
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		n, err := strconv.ParseUint(text[2:], 16, 64)
		return float64(n), err == nil
	}
	if strings.Trim(text, "0123456789.") != "" {
		return 0, false
	}
	if whole, rest, _ := strings.Cut(text, "."); strings.Contains(rest, ".") { // as in 97.5.000000, which Scriptor takes
		text = text[:len(whole)+1+strings.Index(rest, ".")]
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}

// evaluate returns the value of an #if's condition.
func evaluate(condition []token, at position, limits fault.Limits) (int32, error) {
	c := newCompiler(condition, at, Options{Limits: limits}.withDefaults(), new(remarks))
	c.inDirective = true
	c.expression()
	if c.more() {
		c.unexpected("the end of the condition")
	}
	if c.err != nil {
		return 0, c.err
	}
	var stack []int32
	for p, next := (cob.Program{Code: c.code}), 0; next < len(p.Code); {
		op, inline := p.Instruction(next)
		switch top := len(stack) - 1; {
		case p.Code[next] == cob.OpPush:
			stack = append(stack, inline[0])
		case op.Combine != nil:
			stack = append(stack[:top-1], op.Combine(stack[top-1], stack[top]))
		case p.Code[next] == cob.OpNot:
			stack[top] = int32(1 - min(uint32(stack[top]), 1))
		case p.Code[next] == cob.OpBitwiseNot:
			stack[top] = ^stack[top]
		default:
			return 0, at.mistake("a condition may have only numbers, macros and operators")
		}
		next += 1 + len(inline)
	}
	return stack[0], nil
}
