// Package ir is what the processors have in common: how an instruction moves control, and what it computes.
package ir

// A Decoder reads the instructions of one program.
type Decoder interface {
	Step(at uint32) Step
	// AppendText appends an instruction in GNU syntax. Of a direct jump or call it leaves out the target, which comes last.
	AppendText(dst []byte, at uint32) []byte
	// Start judges whether a function could begin here.
	Start(at uint32) Start
	// Lift says what an instruction computes. callee is the name of its direct target, if that has one.
	Lift(at uint32, callee string) Instruction
	Convention() *Convention
}

// Start says how much a place looks like the beginning of a function.
type Start uint8

// The grades, from the weakest.
const (
	Unlikely  Start = iota
	Remainder       // of a function, which the compiler left although nothing reaches it
	Possible
	Prologue
)

// Flow says where control goes from an instruction.
type Flow uint8

// The flows.
const (
	Invalid Flow = iota // no instruction of this processor
	Next
	Jump
	Call
	SystemCall // Target is its number
	Switch
	Leave // a return, or a jump to a computed address
)

// Use says what an instruction does with an address.
type Use uint8

// The uses.
const (
	Takes Use = iota + 1
	Reads
	Writes
)

// A Step is the part of an instruction that finding code needs.
type Step struct {
	Flow        Flow
	Conditional bool
	Use         Use // of Address, or 0
	Size        uint8
	Target      uint32
	Address     uint32
	Cases       []uint32
}

// GoesOn reports whether the next instruction can follow, given that calls return.
func (s Step) GoesOn() bool {
	return s.Flow != Invalid && (s.Conditional || s.Flow == Next || s.Flow == Call || s.Flow == SystemCall)
}
