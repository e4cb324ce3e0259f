package script

import (
	"github.com/trowel/trowel/internal/fault"
)

func (a *assembler) startsTest(name token) bool {
	return a.dialect.properties != nil && (name.text == "if" || name.text == "case" || name.text == "cases")
}

// chain assembles a test, its blocks, and the tests that follow its else.
func (a *assembler) chain(name token, target int) {
	var exits []int // the jumps to the chain's end
	for a.err == nil {
		a.test(name, target)
		if a.accept("else") {
			a.expect("goto")
			a.destination()
			break
		}
		failed := a.put(0)
		a.block()
		if !a.accept("else") {
			exits = append(exits, failed)
			break
		}
		a.putOperation(a.dialect.instructions.byName("goto"), noTarget)
		exits = append(exits, a.put(0))
		a.land(failed, len(a.words))
		target = a.target()
		if !a.startsTest(a.next) {
			if target != noTarget {
				a.miss("if, case or cases")
			}
			a.block()
			break
		}
		name = a.take()
	}
	for _, exit := range exits {
		a.land(exit, len(a.words))
	}
}

// test stores all of a test but its jump.
func (a *assembler) test(name token, target int) {
	if o := a.dialect.instructions.byName(name.text); o != nil {
		a.putOperation(o, target)
		a.arguments(o)
		return
	}
	code := a.putOperation(&operation{}, target)
	a.expression(plain, 0)
	comparison := a.dialect.instructions.byName(a.next.text)
	if comparison == nil || comparison.form != compares {
		a.miss("one of == != >= > <= <")
		return
	}
	a.take()
	a.words[code] |= comparison.code
	a.expression(plain, 0)
}

func (a *assembler) block() {
	a.expect("{")
	opening := a.last
	a.depth++
	if a.depth > deepest {
		a.failWith(fault.DoesNotFit, opening, "blocks may nest %d deep", deepest)
	}
	for !a.accept("}") {
		if a.next.text == "" {
			a.fail(opening, "this block is never closed")
			break
		}
		a.statement()
	}
	a.depth--
}

// destination stores a jump to a label, or one by a number of words.
func (a *assembler) destination() {
	switch {
	case !a.continues():
		a.miss("a label")
	case a.next.isNumber():
		a.put(a.number())
	default:
		a.pending = append(a.pending, pendingJump{a.put(0), a.take()})
	}
}
