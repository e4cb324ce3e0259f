package arm

import (
	"fmt"
	"math/bits"
	"strconv"
	"strings"
)

var (
	registerNames  = [16]string{"r0", "r1", "r2", "r3", "r4", "r5", "r6", "r7", "r8", "r9", "sl", "fp", "ip", "sp", "lr", "pc"}
	conditionNames = [16]string{"eq", "ne", "cs", "cc", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"}
	operationNames = [16]string{
		"and", "eor", "sub", "rsb", "add", "adc", "sbc", "rsc",
		"tst", "teq", "cmp", "cmn", "orr", "mov", "bic", "mvn",
	}
	shiftNames = [4]string{"lsl", "lsr", "asr", "ror"}
)

// A text is an instruction being written.
type text struct {
	word
	out []byte
}

// AppendText implements ir.Decoder.
func (d Decoder) AppendText(dst []byte, at uint32) []byte {
	t := text{d.word(at), dst}
	switch t.class() {
	case processing:
		t.processing()
	case multiply:
		t.name(either(t.accumulates(), "mla", "mul"), either(t.setsFlags(), "s", ""))
		t.registers(t.n(), t.m(), t.s())
		if t.accumulates() {
			t.put(", ", registerNames[t.d()])
		}
	case swap:
		t.name("swp", either(t.bytewise(), "b", ""))
		t.registers(t.d(), t.m())
		t.put(", [", registerNames[t.n()], "]")
	case readStatus:
		t.name("mrs")
		t.put(registerNames[t.d()], ", ", t.status())
	case writeStatus:
		t.name("msr")
		t.put(t.status(), "_")
		for i, field := range []string{"f", "s", "x", "c"} {
			t.put(either(t.bit(flagsField-i), field, ""))
		}
		t.put(", ")
		t.operand()
	case single:
		t.single()
	case multiple:
		t.multiple()
	case branch:
		t.name(either(t.links(), "bl", "b"))
	case interrupt:
		t.name("svc")
		t.out = fmt.Appendf(t.out, "0x%08x", t.service())
	default: // the 3DO has no coprocessor
		t.out = fmt.Appendf(t.out, ".inst   0x%08x", uint32(t.word))
	}
	return t.out
}

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// flagsField is the first of four bits that choose which bytes of the status are written.
const flagsField = 19

func (w word) status() string { return either(w.ofOtherMode(), "SPSR", "CPSR") }

func (t *text) put(pieces ...string) {
	for _, piece := range pieces {
		t.out = append(t.out, piece...)
	}
}

func (t *text) name(pieces ...string) {
	start := len(t.out)
	t.put(pieces...)
	t.put(conditionNames[t.condition()])
	t.put("        "[min(len(t.out)-start, 7):])
}

func (t *text) registers(numbers ...uint32) {
	for i, n := range numbers {
		t.put(either(i > 0, ", ", ""), registerNames[n])
	}
}

func (t *text) number(prefix string, n uint32) {
	t.put(prefix)
	if n < 4096 {
		t.out = strconv.AppendUint(t.out, uint64(n), 10)
	} else {
		t.out = strconv.AppendUint(append(t.out, "0x"...), uint64(n), 16)
	}
}

func (w word) rotatesThroughCarry() bool { return w&0xFF0 == 0x060 }

// distance returns a constant shift's, where 0 stands for 32 in shifts to the right.
func (w word) distance() uint32 { return either(w.amount() == 0 && w.shift() != 0, 32, w.amount()) }

func (t *text) distanceOperand() {
	if t.shiftsByRegister() {
		t.registers(t.s())
	} else {
		t.number("#", t.distance())
	}
}

func (t *text) shifted() {
	t.registers(t.m())
	if t.rotatesThroughCarry() {
		t.put(", rrx")
	} else if t.isShifted() {
		t.put(", ", shiftNames[t.shift()], " ")
		t.distanceOperand()
	}
}

func (t *text) operand() {
	if t.hasImmediate() {
		t.number("#", t.immediate())
	} else {
		t.shifted()
	}
}

func (t *text) processing() {
	const noOperation = 0xE1A00000
	name, s := operationNames[t.operation()], either(t.setsFlags(), "s", "")
	switch isShift := t.operation() == mov && !t.hasImmediate() && t.isShifted(); {
	case t.word == noOperation:
		t.put("nop")
		return
	case isShift && t.rotatesThroughCarry():
		t.name("rrx", s)
		t.registers(t.d(), t.m())
		return
	case isShift:
		t.name(shiftNames[t.shift()], s)
		t.registers(t.d(), t.m())
		t.put(", ")
		t.distanceOperand()
		return
	case t.compares():
		t.name(name, either(t.d() == pc, "p", ""))
		t.registers(t.n())
	case t.operation() == mov || t.operation() == mvn:
		t.name(name, s)
		t.registers(t.d())
	default:
		t.name(name, s)
		t.registers(t.d(), t.n())
	}
	t.put(", ")
	t.operand()
}

func (t *text) single() {
	const push, pop = 0x052D0004, 0x049D0004 // without their condition and register
	if plain := t.word & 0x0FFF0FFF; plain == push || plain == pop {
		t.name(either(t.loads(), "pop", "push"))
		t.put("{", registerNames[t.d()], "}")
		return
	}
	t.name(either(t.loads(), "ldr", "str"), either(t.bytewise(), "b", ""), either(t.writesBack() && !t.before(), "t", ""))
	t.put(registerNames[t.d()], ", [", registerNames[t.n()], either(t.before(), "", "]"))
	if t.hasRegisterOffset() {
		t.put(either(t.upwards(), ", ", ", -"))
		t.shifted()
	} else if t.offset() != 0 || !t.upwards() || !t.before() || t.writesBack() {
		t.number(either(t.upwards(), ", #", ", #-"), uint32(t.word)&0xFFF)
	}
	if t.before() {
		t.put(either(t.writesBack(), "]!", "]"))
	}
}

func (t *text) multiple() {
	name := either(t.loads(), "ldm", "stm")
	mode := either(t.upwards(), either(t.before(), "ib", "ia"), either(t.before(), "db", "da"))
	const push, pop = 0x092D0000, 0x08BD0000 // without their condition and registers
	onStack := t.word&0x0FFF0000 == push || t.word&0x0FFF0000 == pop
	switch {
	case onStack && bits.OnesCount16(uint16(t.word)) > 1:
		t.name(either(t.loads(), "pop", "push"))
	case onStack:
		t.name(name, "fd")
		t.put("sp!, ")
	default:
		if t.loads() || !t.writesBack() && !t.ofOtherMode() {
			mode = strings.TrimPrefix(mode, "ia")
		}
		t.name(name, mode)
		t.put(registerNames[t.n()], either(t.writesBack(), "!, ", ", "))
	}
	separator := "{"
	for r, name := range registerNames {
		if t.bit(r) {
			t.put(separator, name)
			separator = ", "
		}
	}
	t.put(either(t.ofOtherMode(), "}^", "}"))
}
