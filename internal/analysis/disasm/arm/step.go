// Package arm reads the instructions of the ARM60, which is of architecture version 3.
package arm

import (
	"math/bits"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/analysis/program"
)

// A Decoder reads a program for the ARM60.
type Decoder struct{ Program *program.Program }

func (d Decoder) word(at uint32) word { return word(d.Program.Word(at)) }

// A word is one instruction.
type word uint32

// The registers that have a job.
const (
	sl = iota + 10
	fp
	ip
	sp
	lr
	pc
)

// The operations of data processing.
const (
	and = iota
	eor
	sub
	rsb
	add
	adc
	sbc
	rsc
	tst
	teq
	cmp
	cmn
	orr
	mov
	bic
	mvn
)

const always = 14

func (w word) bit(n int) bool    { return w>>n&1 != 0 }
func (w word) condition() uint32 { return uint32(w) >> 28 }
func (w word) operation() uint32 { return uint32(w) >> 21 & 15 }
func (w word) n() uint32         { return uint32(w) >> 16 & 15 }
func (w word) d() uint32         { return uint32(w) >> 12 & 15 }
func (w word) s() uint32         { return uint32(w) >> 8 & 15 }
func (w word) m() uint32         { return uint32(w) & 15 }
func (w word) shift() uint32     { return uint32(w) >> 5 & 3 }
func (w word) amount() uint32    { return uint32(w) >> 7 & 31 }
func (w word) immediate() uint32 { return bits.RotateLeft32(uint32(w)&255, -2*int(w.s())) }
func (w word) compares() bool    { return w.operation()&12 == tst }
func (w word) setsFlags() bool   { return w.bit(20) }
func (w word) loads() bool       { return w.bit(20) }
func (w word) writesBack() bool  { return w.bit(21) }
func (w word) bytewise() bool    { return w.bit(22) }
func (w word) upwards() bool     { return w.bit(23) }
func (w word) before() bool      { return w.bit(24) }

// Bits whose meaning depends on the class.
func (w word) hasImmediate() bool      { return w.bit(25) } // of data processing, and of a write to the status
func (w word) hasRegisterOffset() bool { return w.bit(25) } // of a single load or store
func (w word) links() bool             { return w.bit(24) } // of a branch
func (w word) ofOtherMode() bool       { return w.bit(22) } // of the status, and of a multiple load or store
func (w word) accumulates() bool       { return w.bit(21) } // of a multiplication
func (w word) shiftsByRegister() bool  { return w.bit(4) }

// isShifted reports whether a register operand has a shift.
func (w word) isShifted() bool { return w&0xFF0 != 0 }

// service returns the number of a system call.
func (w word) service() uint32 { return uint32(w) & 0xFFFFFF }

// offset returns the constant of a single load or store.
func (w word) offset() uint32 {
	if w.upwards() {
		return uint32(w) & 0xFFF
	}
	return -(uint32(w) & 0xFFF)
}

type class uint8

const (
	invalid class = iota
	processing
	multiply
	swap
	readStatus
	writeStatus
	single
	multiple
	branch
	coprocessor
	interrupt
)

// class tests the special patterns before the groups that they lie in. A case that returns nothing is invalid.
func (w word) class() class {
	switch group := w >> 25 & 7; {
	case w.condition() > always:
	case w&0x0FE0F0F0 == 0x90, w&0x0FE000F0 == 0x200090:
		return multiply
	case w&0x0FB00FF0 == 0x01000090:
		return swap
	case w&0x0FBF0FFF == 0x010F0000:
		return readStatus
	case w&0x0FB0FFF0 == 0x0120F000, w&0x0FB0F000 == 0x0320F000:
		return writeStatus
	case group == 0 && w&0x90 == 0x90, group == 3 && w.bit(4):
	case group < 2:
		if (w.setsFlags() || !w.compares()) && (w.operation() != mov || w.n() == 0) {
			return processing
		}
	case group < 4:
		return single
	case group == 4:
		if w&0xFFFF != 0 {
			return multiple
		}
	case group == 5:
		return branch
	case group == 7 && w.bit(24):
		return interrupt
	default:
		return coprocessor
	}
	return invalid
}

func (w word) writesPC() bool {
	switch w.class() {
	case processing:
		return w.d() == pc && !w.compares()
	case single:
		return w.loads() && w.d() == pc
	case multiple:
		return w.loads() && w.bit(pc)
	}
	return false
}

// linked reports whether the instruction before has pointed lr at the one after, which makes a jump a call.
func (d Decoder) linked(at uint32) bool {
	const movLRPC = 0x01A0E00F
	before := d.word(at - 4)
	return before&0x0FFFFFFF == movLRPC && (before.condition() == always || before.condition() == d.word(at).condition())
}

// Step implements ir.Decoder.
func (d Decoder) Step(at uint32) ir.Step {
	w := d.word(at)
	step := ir.Step{Flow: ir.Next, Conditional: w.condition() != always}
	switch class := w.class(); {
	case class == invalid:
		return ir.Step{}
	case class == interrupt:
		step.Flow, step.Target = ir.SystemCall, w.service()
	case class == branch:
		step.Flow, step.Target = ir.Jump, at+8+uint32(int32(w<<8)>>6)
		if w.links() || d.linked(at) {
			step.Flow = ir.Call
		}
	case class == single && w.n() == pc && !w.hasRegisterOffset() && w.before():
		step.Use = ir.Writes
		step.Address = at + 8 + w.offset()
		step.Size = 4
		if w.loads() {
			step.Use = ir.Reads
		}
		if w.bytewise() {
			step.Size = 1
		}
	case w.addsConstant() && w.n() == pc && w.d() != pc:
		step.Use, step.Address = ir.Takes, at+8+w.added()
		// A far address takes two instructions.
		if next := d.word(at + 4); next.addsConstant() && next.n() == w.d() && next.d() == w.d() && next.condition() == w.condition() {
			step.Address += next.added()
		}
	}
	if w.writesPC() && !d.linked(at) {
		step.Flow, step.Cases = ir.Leave, d.cases(at)
		if step.Cases != nil {
			step.Flow = ir.Switch
		}
	}
	if step.Conditional && (step.Flow == ir.Jump || step.Flow == ir.Leave) {
		step.Conditional = !d.decided(at)
	}
	return step
}

// decided reports whether an instruction's condition must hold, because control has just left on the opposite one.
func (d Decoder) decided(at uint32) bool {
	condition := d.word(at).condition()
	const farthest = 32 // bytes
	for back := at - 4; at-back <= farthest; back -= 4 {
		w := d.word(back)
		class := w.class()
		sameOrOpposite := w.condition()|1 == condition|1
		keepsFlags := class == single || class == multiple || class == processing && !w.setsFlags() || class == branch && !w.links()
		if !sameOrOpposite || !keepsFlags || d.linked(back) {
			return false
		}
		if w.condition() != condition && (class == branch || w.writesPC()) {
			return true
		}
	}
	return false
}

func (w word) addsConstant() bool {
	return w.class() == processing && w.hasImmediate() && (w.operation() == add || w.operation() == sub)
}

func (w word) added() uint32 {
	if w.operation() == sub {
		return -w.immediate()
	}
	return w.immediate()
}

// cases returns the places to which "add pc, pc, rN, lsl #2" can lead, where a comparison before it bounds rN.
func (d Decoder) cases(at uint32) (cases []uint32) {
	const lower, lowerOrSame, addToPC, compareConstant = 3, 9, 0x008FF100, 0xE3500000
	w := d.word(at)
	if w&0x0FFFFFF0 != addToPC || w.condition() != lower && w.condition() != lowerOrSame {
		return nil
	}
	for back := uint32(4); back <= 16; back += 4 {
		before := d.word(at - back)
		if before&0xFFF0F000 != compareConstant || before.n() != w.m() {
			keepsFlags := before.class() == single || before.class() == processing && !before.setsFlags()
			if keepsFlags && before.d() != w.m() {
				continue
			}
			return nil
		}
		count := before.immediate()
		if w.condition() == lowerOrSame {
			count++
		}
		for i := uint32(0); i < count; i++ {
			if i+1 < count && d.word(at+8+4*i).class() != branch && !d.word(at+8+4*i).writesPC() {
				return nil
			}
			cases = append(cases, at+8+4*i)
		}
		break
	}
	return cases
}

// Start implements ir.Decoder.
func (d Decoder) Start(at uint32) ir.Start {
	const movIPSP, pushWithLR = 0xE1A0C00D, 0xE92D4000
	switch w := d.word(at); {
	case w == movIPSP, w&0xFFFF4000 == pushWithLR && d.word(at-4) != movIPSP:
		return ir.Prologue
	case w.condition() == always && w.class() == multiple && w.n() == fp:
		return ir.Remainder
	case w.condition() != always || w.class() == invalid || w.class() == coprocessor:
		return ir.Unlikely
	}
	return ir.Possible
}
