package ppc

import (
	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/analysis/program"
)

// A Decoder reads a program for the PowerPC 602.
type Decoder struct {
	Program *program.Program
	lows    []uint64 // a bit for each word that may hold the low half of an address, which spares most look-ups
}

const lowsSize = 1 << 13

// New returns the decoder of a program.
func New(p *program.Program) Decoder {
	d := Decoder{p, make([]uint64, lowsSize)}
	for at, r := range p.Relocations {
		if r.Part == program.Low {
			d.lows[at/256%lowsSize] |= 1 << (at / 4 % 64)
		}
	}
	return d
}

// lowHalf returns the address whose low half an instruction holds.
func (d Decoder) lowHalf(at uint32) (uint32, bool) {
	if d.lows[at/256%lowsSize]>>(at/4%64)&1 == 0 {
		return 0, false
	}
	r := d.Program.Relocations[at]
	return r.Target, r.Part == program.Low
}

func (d Decoder) word(at uint32) word { return word(d.Program.Word(at)) }

const (
	stackPointer = 1
	firstKept    = 14 // of the registers that a call leaves alone
)

// Step implements ir.Decoder.
func (d Decoder) Step(at uint32) ir.Step {
	w := d.word(at)
	f := w.form()
	if f == nil {
		return ir.Step{}
	}
	step := ir.Step{Flow: ir.Next}
	switch {
	case f.operands == "J":
		step.Flow = ir.Jump
		step.Conditional = w.options()&always != always
		step.Target = w.target(at)
		if w.links() {
			step.Flow = ir.Call
		}
	case f.operands == "j" && !w.links():
		step.Flow, step.Conditional = ir.Leave, w.options()&always != always
		if f.name == "bcctr" && !step.Conditional {
			step.Cases = d.table(at + 4)
			if step.Cases != nil {
				step.Flow = ir.Switch
			}
		}
	case f.name == "rfi", f.name == "sc" && d.returnsToCaller(at):
		step.Flow = ir.Leave
	case f.operands == "DAI" || f.operands == "aSU" || f.accesses():
		if target, ok := d.lowHalf(at); ok {
			step.Use, step.Address = ir.Takes, target
			if f.accesses() {
				step.Use, step.Size = ir.Reads, f.size()
				if f.name[0] == 's' {
					step.Use = ir.Writes
				}
			}
		}
	}
	return step
}

// returnsToCaller reports whether an sc ends one of the system's stubs, which store the address to go on at.
func (d Decoder) returnsToCaller(at uint32) bool {
	const storeR10 = 0x91410004 // stw r10,4(r1)
	return d.word(at-12) == storeR10 || d.word(at-8) == storeR10
}

func (w word) target(at uint32) uint32 {
	if w&2 != 0 {
		at = 0
	}
	if w.opcode() == 18 {
		return at + uint32(int32(w<<6)>>6)&^3
	}
	return at + uint32(w.signed())&^3
}

// table returns the addresses of code that stand in a row at an address.
func (d Decoder) table(at uint32) (cases []uint32) {
	for ; ; at += 4 {
		r := d.Program.Relocations[at]
		if r.Part != program.Whole || !d.Program.InCode(r.Target) {
			return cases
		}
		cases = append(cases, r.Target)
	}
}

const (
	keepStackPointer = 0x39610000 // addi r11,r1,0
	keepLink         = 0x7C0802A6 // mflr r0
)

func (w word) makesFrame() bool { return w>>16 == 0x9421 } // stwu r1,N(r1)

// undoesFrame reports whether an instruction takes back the caller's registers, or gives up the frame's room.
func (w word) undoesFrame(f *form) bool {
	restores := f.name == "lmw" || f.name == "lwz" && (w.d() == 0 || w.d() >= firstKept)
	return w.a() == stackPointer && (restores || f.name == "addi" && w.signed() > 0)
}

// Start implements ir.Decoder.
func (d Decoder) Start(at uint32) ir.Start {
	w := d.word(at)
	f := w.form()
	switch {
	case f == nil:
		return ir.Unlikely
	case w.makesFrame() && d.word(at-4) != keepStackPointer, w == keepStackPointer && d.word(at+4).makesFrame(), w == keepLink:
		return ir.Prologue
	case w.undoesFrame(f):
		return ir.Remainder
	case f.name == "bc", f.name == "twi", f.name == "lmw", f.name == "stmw" && w.a() != stackPointer, f.accesses() && f.size() == 8:
		return ir.Unlikely
	case f.operands == "" || f.operands[0] == 'J':
	case (f.operands[0] == 'D' || f.operands[0] == 'F') && w.d() >= firstKept, f.operands[0] == 'a' && w.a() >= firstKept:
		return ir.Unlikely // most floating-point numbers and letters read as such instructions
	}
	return ir.Possible
}
