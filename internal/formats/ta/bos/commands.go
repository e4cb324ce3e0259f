package bos

import (
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/formats/ta/cob"
)

// command compiles a statement that starts with a keyword and ends in a semicolon.
func (c *compiler) command() {
	first := c.peek()
	keyword := strings.ToLower(first.text)
	if keyword == "get" || keyword == "rand" || keyword == "play-sound" {
		c.expression()
		c.emit(cob.OpDiscard)
		return
	}
	c.skip(1)
	if op, found := pieceStatements[keyword]; found {
		c.emit(op, c.piece())
		return
	}
	if op, found := valueStatements[keyword]; found {
		c.expression()
		c.emit(op)
		return
	}
	switch keyword {
	case "var":
		c.declareAll(&c.locals, "variable")
	case "move":
		c.motion(cob.OpMove, cob.OpMoveNow)
	case "turn":
		c.motion(cob.OpTurn, cob.OpTurnNow)
	case "spin":
		c.spin()
	case "stop-spin":
		piece, axis := c.pieceAndAxis("around")
		c.optional("decelerate")
		c.emit(cob.OpStopSpin, piece, axis)
	case "wait-for-turn":
		piece, axis := c.pieceAndAxis("around")
		c.emit(cob.OpWaitForTurn, piece, axis)
	case "wait-for-move":
		piece, axis := c.pieceAndAxis("along")
		c.emit(cob.OpWaitForMove, piece, axis)
	case "emit-sfx":
		c.expression()
		c.expect("from")
		c.emit(cob.OpEmitSFX, c.piece())
	case "explode":
		piece := c.piece()
		c.expect("type")
		c.expression()
		c.emit(cob.OpExplode, piece)
	case "set":
		c.twoValues()
		c.emit(cob.OpSet)
	case "attach-unit":
		c.twoValues()
		c.emit(cob.OpPush, 0, cob.OpAttachUnit)
	case "start-script":
		c.call(cob.OpStart)
	case "call-script":
		c.call(cob.OpCall)
	case "return":
		c.returnStatement()
	case "break", "continue":
		c.leaveRound(first, keyword)
	default:
		c.fail(first.position, "expected a statement, and found %v", first)
	}
}

func (c *compiler) piece() int32 {
	name := c.name("the name of a piece")
	if n, found := c.pieces.find(name.text); found {
		return n
	}
	if c.Dialect != Cavedog {
		c.fail(name.position, `there is no piece %v; declare it with "piece", `+
			`or --set dialect=cavedog declares pieces as they are used`, name)
	}
	return c.declare(&c.pieces, name, "piece")
}

func (c *compiler) pieceAndAxis(between string) (piece, axis int32) {
	piece = c.piece()
	c.expect(between)
	n := slices.IndexFunc(axes, c.is)
	if n < 0 {
		c.unexpected("x-axis, y-axis or z-axis")
	}
	c.skip(1)
	return piece, int32(n)
}

// optional compiles the value after a keyword, or 0 if the keyword is not there.
func (c *compiler) optional(keyword string) {
	if c.accept(keyword) {
		c.expression()
	} else {
		c.emit(cob.OpPush, 0)
	}
}

func (c *compiler) twoValues() {
	c.expression()
	c.expect("to")
	c.expression()
}

// swap exchanges the code of two values, the second of which ends the code so far.
func (c *compiler) swap(first, second int) {
	slices.Reverse(c.code[first:second])
	slices.Reverse(c.code[second:])
	slices.Reverse(c.code[first:])
}

func (c *compiler) motion(gradual, now int32) {
	piece, axis := c.pieceAndAxis("to")
	target := len(c.code)
	c.expression()
	if c.accept("now") {
		c.emit(now, piece, axis)
		return
	}
	if !c.accept("speed") {
		c.unexpected(`"speed" or "now"`)
	}
	speed := len(c.code)
	c.expression()
	c.swap(target, speed)
	c.emit(gradual, piece, axis)
}

func (c *compiler) spin() {
	piece, axis := c.pieceAndAxis("around")
	c.expect("speed")
	speed := len(c.code)
	c.expression()
	acceleration := len(c.code)
	c.optional("accelerate")
	c.swap(speed, acceleration)
	c.emit(cob.OpSpin, piece, axis)
}

func (c *compiler) call(op int32) {
	name := c.name("the name of a script")
	count := c.arguments()
	c.calls = append(c.calls, call{name, len(c.code) + 1})
	c.emit(op, 0, count)
}
