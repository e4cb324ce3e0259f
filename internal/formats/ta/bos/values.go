package bos

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/formats/ta/cob"
)

// A meaning says how a constant is written.
type meaning int

const (
	plain meaning = iota
	distance
	angle
	pieceNumber
	truth
	signal
	unitValue
	effect
	explosion
)

// within returns what the operands of an operator mean.
func (m meaning) within(o *operator) meaning {
	isMeasure, isMask := m == distance || m == angle, m == signal || m == explosion
	if isMeasure && o.level == sumLevel || isMask && o.op == cob.OpBitwiseOr {
		return m
	}
	return plain
}

func (w *writer) expression(n *node, m meaning) {
	switch n.op {
	case cob.OpPush:
		w.constant(n.inline[0], m)
	case cob.OpPushLocal, cob.OpPushStatic:
		w.put(w.variable(n))
	case cob.OpNot:
		w.put("!")
		w.operand(n.values[0], plain)
	case cob.OpBitwiseNot:
		w.put("~")
		w.operand(n.values[0], plain)
	case cob.OpRandom:
		w.put("rand")
		w.arguments(n.values, plain)
	case cob.OpGet, cob.OpGetWith:
		w.get(n.values[0], n.values[1:])
	case cob.OpPlaySound:
		w.put(`play-sound("`, strings.Map(printable, w.program.Sounds[n.inline[0]]), `", `)
		w.say("%)", as(plain, n.values[0]))
	default:
		if name := w.puff(n, m); name != "" {
			w.put(name)
		} else {
			w.operation(n, m, false)
		}
	}
}

// printable spoils a name with control characters, which then fails to compile to the same program.
func printable(r rune) rune {
	if !strconv.IsPrint(r) {
		return '?'
	}
	return r
}

// operand writes an expression so that nothing around it can take it apart.
func (w *writer) operand(n *node, m meaning) {
	// Scriptor would take an operator after a plain get as part of it.
	if n.op == cob.OpGet || operatorOf(n.op) != nil && w.puff(n, m) == "" {
		w.say("(%)", as(m, n))
	} else {
		w.expression(n, m)
	}
}

// operation writes a binary one with the parentheses that make C, Scriptor and a reader agree on it.
// Scriptor goes wrong where two operators end at once, so one that is followed by another closes its right operand.
func (w *writer) operation(n *node, m meaning, followed bool) {
	o, left, right := operatorOf(n.op), n.values[0], n.values[1]
	m = m.within(o)
	chained := o.level <= andLevel && (followed || left.op == n.op) // three conditions or more, which are all closed
	inner := operatorOf(left.op)
	switch {
	case inner != nil && (continues(inner, o) || standsBare(inner, o) && !chained):
		w.operation(left, m, true)
	case left.isZero() && n.op == cob.OpSubtract: // a negation
		w.put("0")
	default:
		w.operand(left, m)
	}
	w.put(" ", o.text, " ")
	if inner = operatorOf(right.op); inner != nil && standsBare(inner, o) && !followed && !chained {
		w.operation(right, m, false)
	} else {
		w.operand(right, m)
	}
}

// continues reports whether two operators read as one chain from the left.
func continues(first, second *operator) bool {
	return first.level == second.level && first.level != equalityLevel && first.level != orderLevel
}

// standsBare reports whether everyone knows that inner binds tighter than outer.
func standsBare(inner, outer *operator) bool {
	if inner.level >= sumLevel {
		return inner.level > outer.level && outer.level >= equalityLevel
	}
	return inner.level >= equalityLevel && outer.level <= andLevel
}

func (w *writer) arguments(values []*node, m meaning) {
	w.put("(")
	for i, n := range values {
		if i > 0 {
			w.put(", ")
		}
		w.expression(n, m)
	}
	w.put(")")
}

func (w *writer) get(id *node, arguments []*node) {
	w.put("get ")
	if len(id.values) == 0 {
		w.expression(id, unitValue)
	} else {
		w.say("(%)", as(plain, id))
	}
	for len(arguments) > 1 && arguments[len(arguments)-1].isZero() {
		arguments = arguments[:len(arguments)-1]
	}
	if len(arguments) == 1 && (id.equals(pieceXZ) || id.equals(pieceY)) {
		w.arguments(arguments, pieceNumber)
	} else if len(arguments) > 0 {
		w.arguments(arguments, plain)
	}
}

// puff returns the macro that an operation stands for, or "".
func (w *writer) puff(n *node, m meaning) string {
	if m == explosion || m == signal || n.op != cob.OpBitwiseOr || !n.values[0].equals(pointBased) || !n.values[1].isConstant() {
		return ""
	}
	v := n.values[1].inline[0]
	if puffs[v] == "" || w.stored[puffs[v]] {
		return ""
	}
	w.defines[puffs[v]] = define{puffs[v], fmt.Sprintf("(%d | %d)", pointBased, v), effect, pointBased | v}
	return puffs[v]
}

func (w *writer) constant(v int32, m meaning) {
	var macro string
	switch m {
	case distance:
		if digits := digitsOf(v, w.linear); digits != "" {
			w.put("[", digits, "]")
			return
		}
	case angle:
		if digits := digitsOf(v, w.angle); digits != "" {
			w.put("<", digits, ">")
			return
		}
	case pieceNumber:
		if v >= 0 && int(v) < len(w.program.Pieces) {
			w.put(w.program.Pieces[v])
			return
		}
	case truth:
		if truths[v] != "" {
			w.put(truths[v])
			return
		}
	case signal:
		macro = w.signals[v]
	case unitValue:
		macro = unitValues[v]
	case effect:
		macro = effects[v]
	case explosion:
		macro = explosions[v]
	}
	digits := strconv.Itoa(int(v))
	if macro == "" || w.stored[macro] {
		w.put(digits)
		return
	}
	w.defines[macro] = define{macro, digits, m, v}
	w.put(macro)
}

// digitsOf returns the shortest decimal that a scale turns into v, or "" if it finds none.
func digitsOf(v int32, scale float64) string {
	const mostPlaces = 8
	size := math.Abs(float64(v))
	for places := range mostPlaces + 1 {
		unit := math.Pow10(places)
		// Scaling rounds toward zero, so the decimal lies at the quotient or just above it.
		below := math.Floor(size / scale * unit)
		for _, steps := range [...]float64{below, below + 1} {
			if scaled(steps/unit, scale) == size {
				return strconv.FormatFloat(math.Copysign(steps/unit, float64(v)), 'f', places, 64)
			}
		}
	}
	return ""
}

// roundestAngle returns that of the usual scales under which the angles have fewer digits.
func roundestAngle(scripts []*script) Scale {
	exact, scriptor, saved := ExactAngle.factor(), ScriptorAngle.factor(), 0
	for _, s := range scripts {
		walk(s.body, func(n *node) {
			if n.op != cob.OpTurn && n.op != cob.OpTurnNow && n.op != cob.OpSpin {
				return
			}
			for _, v := range n.values {
				if v.isConstant() {
					saved += len(digitsOf(v.inline[0], exact)) - len(digitsOf(v.inline[0], scriptor))
				}
			}
		})
	}
	if saved > 0 {
		return ScriptorAngle
	}
	return ExactAngle
}
