package bos

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/trowel/trowel/internal/formats/ta/cob"
)

// A value is an expression, with what its constants mean where it stands.
type value struct {
	meaning meaning
	*node
}

func as(m meaning, n *node) value { return value{m, n} }

// say writes a pattern with a value for each %.
func (w *writer) say(pattern string, values ...value) {
	for _, v := range values {
		before, after, _ := strings.Cut(pattern, "%")
		w.put(before)
		w.expression(v.node, v.meaning)
		pattern = after
	}
	w.put(pattern)
}

// subject writes the start of a statement about a piece's axis.
func (w *writer) subject(keyword string, n *node, between string) {
	w.put(keyword, " ", w.program.Pieces[n.inline[0]], " ", between, " ", axes[n.inline[1]])
}

// keywords holds the statements that are a keyword and a piece or a value.
var keywords = func() map[int32]string {
	all := map[int32]string{}
	for _, statements := range []map[string]int32{pieceStatements, valueStatements} {
		for keyword, op := range statements {
			all[op] = keyword
		}
	}
	return all
}()

func (w *writer) command(n *node) {
	switch v := n.values; n.op {
	case cob.OpMove, cob.OpMoveNow:
		w.motion("move", distance, n)
	case cob.OpTurn, cob.OpTurnNow:
		w.motion("turn", angle, n)
	case cob.OpSpin:
		w.subject("spin", n, "around")
		w.say(" speed %", as(angle, v[1]))
		if !v[0].isZero() {
			w.say(" accelerate %", as(angle, v[0]))
		}
	case cob.OpStopSpin:
		w.subject("stop-spin", n, "around")
		if !v[0].isZero() {
			w.say(" decelerate %", as(angle, v[0]))
		}
	case cob.OpWaitForTurn:
		w.subject("wait-for-turn", n, "around")
	case cob.OpWaitForMove:
		w.subject("wait-for-move", n, "along")
	case cob.OpEmitSFX:
		w.say("emit-sfx % from ", as(effect, v[0]))
		w.put(w.program.Pieces[n.inline[0]])
	case cob.OpExplode:
		w.put("explode ", w.program.Pieces[n.inline[0]])
		w.say(" type %", as(explosion, v[0]))
	case cob.OpSet:
		w.say("set % to %", as(unitValue, v[0]), as(plain, v[1]))
	case cob.OpAttachUnit:
		w.say("attach-unit % to %", as(plain, v[0]), as(pieceNumber, v[1]))
	case cob.OpStart:
		w.put("start-script ", w.program.Scripts[n.inline[0]].Name)
		w.arguments(v, plain)
	case cob.OpCall:
		w.put("call-script ", w.program.Scripts[n.inline[0]].Name)
		w.arguments(v, plain)
	case cob.OpStoreLocal, cob.OpStoreStatic:
		w.assignment(n)
	case cob.OpDiscard:
		w.expression(v[0], plain)
	case cob.OpSignal, cob.OpSetSignalMask:
		w.say(keywords[n.op]+" %", as(signal, v[0]))
	case cob.OpSleep, cob.OpDropUnit:
		w.say(keywords[n.op]+" %", as(plain, v[0]))
	case cob.OpReturn:
		m := plain
		if w.role == "aimweapon" {
			m = truth
		}
		w.say("return (%)", as(m, v[0]))
	case opBareReturn:
		w.put("return")
	case opBreak:
		w.put("break")
	case opContinue:
		w.put("continue")
	default:
		w.put(keywords[n.op], " ", w.program.Pieces[n.inline[0]])
	}
}

func (w *writer) motion(keyword string, m meaning, n *node) {
	w.subject(keyword, n, "to")
	if len(n.values) == 1 {
		w.say(" % now", as(m, n.values[0]))
	} else {
		w.say(" % speed %", as(m, n.values[1]), as(m, n.values[0]))
	}
}

func (w *writer) assignment(n *node) {
	name, m := w.variable(n), plain
	if strings.HasPrefix(name, pieceParameter) {
		m = pieceNumber
	}
	w.say(name+" = %", as(m, n.values[0]))
}

func (w *writer) variable(n *node) string {
	switch number := int(n.inline[0]); {
	case n.op == cob.OpPushStatic || n.op == cob.OpStoreStatic:
		return w.statics[number]
	case number >= 0 && number < w.vars:
		return w.script.locals[number]
	default:
		return fmt.Sprint("undeclared_local_", uint32(number)) // which then fails to compile
	}
}

// foldedFlags returns a comment for an explosion whose flags a compiler has made one number, as their names would give other code.
func foldedFlags(n *node) string {
	if n.op != cob.OpExplode || !n.values[0].isConstant() {
		return ""
	}
	var found []string
	for bit := range 32 {
		if flag := n.values[0].inline[0] & (1 << bit); flag != 0 {
			found = append(found, cmp.Or(explosions[flag], fmt.Sprint(flag)))
		}
	}
	if len(found) < 2 {
		return ""
	}
	return " // " + strings.Join(found, " | ")
}
