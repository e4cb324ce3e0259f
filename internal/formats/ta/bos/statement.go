package bos

import (
	"slices"

	"github.com/trowel/trowel/internal/formats/ta/cob"
)

// The statements that are a keyword and a piece, and a keyword and a value.
var (
	pieceStatements = map[string]int32{"show": cob.OpShow, "hide": cob.OpHide, "cache": cob.OpCache, "dont-cache": cob.OpDontCache,
		"shade": cob.OpShade, "dont-shade": cob.OpDontShade, "dont-shadow": cob.OpDontShadow}
	valueStatements = map[string]int32{"sleep": cob.OpSleep, "signal": cob.OpSignal, "set-signal-mask": cob.OpSetSignalMask,
		"drop-unit": cob.OpDropUnit}
)

var axes = []string{"x-axis", "y-axis", "z-axis"}

// A jump is a word of the code that waits for its target.
type jump struct {
	at        int
	reachable bool
}

type loop struct{ breaks, continues []jump }

func (c *compiler) jump(op int32) jump {
	c.emit(op, 0)
	j := jump{len(c.code) - 1, c.reachable}
	c.reachable = c.reachable && op != cob.OpJump
	return j
}

// land points jumps at the end of the code.
func (c *compiler) land(jumps ...jump) {
	for _, j := range jumps {
		c.code[j.at] = int32(len(c.code))
		c.reachable = c.reachable || j.reachable
	}
}

func (c *compiler) block() {
	open := c.peek()
	c.expect("{")
	for c.more() && !c.is("}") {
		c.statement()
	}
	if !c.accept("}") {
		c.fail(open.position, `this "{" has no "}"`)
	}
}

func (c *compiler) statement() {
	c.enter()
	defer c.leave()
	switch {
	case c.is("{"):
		c.block()
	case c.accept(";"), c.strayCharacter():
	case c.atAssignment(), c.atShorthand():
		c.assignment()
		c.expect(";")
	case c.accept("if"):
		c.ifStatement()
	case c.accept("while"):
		c.whileStatement()
	case c.accept("for"):
		c.forStatement()
	default:
		c.command()
		c.expect(";")
	}
}

// strayCharacter passes over one that a slip of the finger has left between statements.
func (c *compiler) strayCharacter() bool {
	t := c.peek()
	if t.text != "`" && t.text != "~" && t.text != ")" {
		return false
	}
	c.skip(1)
	c.stop(c.slip(t.position, "there is a stray %v", t))
	return true
}

func (c *compiler) atAssignment() bool {
	return c.isPair("++") || c.isPair("--") || c.peek().kind == word && c.ahead(c.hyphenated()).text == "="
}

// atShorthand reports whether one of C's short assignments comes next, such as x++ or x += 2.
func (c *compiler) atShorthand() bool {
	_, isLocal := c.locals.find(c.peek().text)
	_, isStatic := c.statics.find(c.peek().text)
	operator := c.ahead(1).text + c.ahead(2).text
	return (isLocal || isStatic) && slices.Contains([]string{"++", "--", "+=", "-=", "*=", "/=", "|=", "&="}, operator)
}

func (c *compiler) assignment() {
	if c.atShorthand() {
		c.fail(c.peek().position, `BOS has no x++, x += and the like; write "++%s" or "%[1]s = %[1]s + 1"`, c.peek().text)
	}
	var step int32
	if c.isPair("++") {
		step = cob.OpAdd
	} else if c.isPair("--") {
		step = cob.OpSubtract
	}
	if step != 0 {
		c.skip(2)
	}
	name := c.name("a variable")
	push, store := int32(cob.OpPushLocal), int32(cob.OpStoreLocal)
	n, found := c.locals.find(name.text)
	if !found {
		push, store = cob.OpPushStatic, cob.OpStoreStatic
		if n, found = c.statics.find(name.text); !found {
			c.fail(name.position, `there is no variable %v; declare it with "var" or "static-var"`, name)
		}
	}
	if step != 0 {
		c.emit(push, n, cob.OpPush, 1, step)
	} else {
		c.expect("=")
		c.expression()
	}
	c.emit(store, n)
}

func (c *compiler) condition() {
	c.expect("(")
	c.expression()
	c.expect(")")
}

func (c *compiler) ifStatement() {
	c.condition()
	past := c.jump(cob.OpJumpIfZero)
	c.statement()
	if c.accept("else") {
		otherwise := past
		past = c.jump(cob.OpJump)
		c.land(otherwise)
		c.statement()
	}
	c.land(past)
}

func (c *compiler) whileStatement() {
	test := len(c.code)
	c.condition()
	c.loopBody(test, nil, c.jump(cob.OpJumpIfZero))
}

func (c *compiler) forStatement() {
	c.expect("(")
	if !c.is(";") {
		c.assignment()
	}
	c.expect(";")
	test := len(c.code)
	var exits []jump
	if !c.is(";") {
		c.expression()
		exits = append(exits, c.jump(cob.OpJumpIfZero))
	}
	c.expect(";")
	tested := len(c.code)
	if !c.is(")") {
		c.assignment()
		c.accept(";") // which Scriptor allows
	}
	c.expect(")")
	step := slices.Clone(c.code[tested:])
	c.code = c.code[:tested]
	c.loopBody(test, step, exits...)
	if exits == nil {
		c.endlessUntil = len(c.code)
	}
}

// loopBody follows the code of a loop's condition, which starts at test.
func (c *compiler) loopBody(test int, step []int32, exits ...jump) {
	outer := c.loop
	c.loop = &loop{breaks: exits}
	c.statement()
	c.land(c.loop.continues...)
	if len(step) == 0 {
		for _, j := range c.loop.continues {
			c.code[j.at] = int32(test)
		}
	}
	c.emit(step...)
	c.emit(cob.OpJump, int32(test))
	c.reachable = false
	c.land(c.loop.breaks...)
	c.loop = outer
}

func (c *compiler) returnStatement() {
	switch {
	case !c.is(";"):
		c.expression()
	case c.scriptorReturns:
		c.emit(cob.OpDeclare)
	default:
		c.emit(cob.OpPush, 0)
	}
	c.emit(cob.OpReturn)
	c.reachable = false
}

func (c *compiler) leaveRound(at *token, keyword string) {
	switch {
	case c.loop == nil:
		c.fail(at.position, "this %s is in no loop", keyword)
	case keyword == "break":
		c.loop.breaks = append(c.loop.breaks, c.jump(cob.OpJump))
	default:
		c.loop.continues = append(c.loop.continues, c.jump(cob.OpJump))
	}
}
