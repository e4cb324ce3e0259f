package disasm

import (
	"maps"
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/analysis/program"
)

// A mark is what is known of a word in a section of code.
type mark uint8

const (
	isCode mark = 1 << iota
	isData
	isFunction
	isLabel
	isOnTrial // the trial of a possible function has passed it
)

// mark returns nil where no instruction can stand.
func (l *Listing) mark(at uint32) *mark {
	for i := range l.program.Sections {
		if index := (at - l.program.Sections[i].Address) / 4; index < uint32(len(l.marks[i])) && at%4 == 0 {
			return &l.marks[i][index]
		}
	}
	return nil
}

func (l *Listing) is(at uint32, any mark) bool {
	m := l.mark(at)
	return m != nil && *m&any != 0
}

func (l *Listing) set(at uint32, more mark) {
	if m := l.mark(at); m != nil {
		*m |= more
	}
}

// A search tells code from data. It follows control from what is surely code, then tries
// the addresses that the program holds, and at last whatever lies between.
type search struct {
	*Listing
	candidates []uint32
	jumps      []jump
	trialSteps int // left, so that failed trials stay in proportion to the size
}

type jump struct{ from, to uint32 }

func (l *Listing) discover() {
	s := &search{Listing: l}
	for _, section := range l.program.Sections {
		var marks []mark
		if section.Code {
			marks = make([]mark, section.Size/4)
		}
		l.marks = append(l.marks, marks)
		s.trialSteps += 16 * len(marks)
	}
	s.notePointers()
	if l.program.Entry != 0 {
		s.follow(l.program.Entry)
	}
	for _, symbol := range l.program.Symbols {
		if symbol.Kind == program.Function {
			s.follow(symbol.Address)
		} else {
			s.candidates = append(s.candidates, symbol.Address)
		}
	}
	s.tryCandidates()
	s.findTailCalls()
	for i, section := range l.program.Sections {
		for index := range l.marks[i] {
			if l.marks[i][index] == 0 && s.try(section.Address+4*uint32(index)) {
				s.tryCandidates()
			}
		}
	}
	s.findTailCalls()
	for _, users := range l.uses {
		slices.Sort(users)
	}
}

// notePointers marks the relocated words as data, and makes candidates of what they point at.
func (s *search) notePointers() {
	tableEnd := uint32(0) // of a switch, whose cases are no functions
	for _, at := range slices.Sorted(maps.Keys(s.program.Relocations)) {
		if r := s.program.Relocations[at]; r.Part == program.Whole {
			s.set(at, isData)
			s.taken[r.Target] = true
			s.uses[r.Target] = append(s.uses[r.Target], at)
			if at >= tableEnd && s.program.Machine == program.PowerPC && s.program.InCode(at) {
				tableEnd = at + 4*uint32(len(s.decoder.Step(at-4).Cases))
			}
			if at >= tableEnd {
				s.candidates = append(s.candidates, r.Target)
			}
		}
	}
}

func (s *search) tryCandidates() {
	for i := 0; i < len(s.candidates); i++ {
		if at := s.candidates[i]; !s.is(at, isCode) {
			s.try(at)
		} else if s.symbols[at] != nil || s.decoder.Start(at) == ir.Prologue && !s.fallenInto(at) {
			s.set(at, isFunction)
		}
	}
	s.candidates = s.candidates[:0]
}

func (l *Listing) fallenInto(at uint32) bool {
	return l.is(at-4, isCode) && l.goesOn(l.decoder.Step(at-4))
}

func (l *Listing) goesOn(step ir.Step) bool {
	signature := ""
	if step.Flow == ir.Call {
		signature = source{l}.Symbol(step.Target).Signature
	} else if step.Flow == ir.SystemCall {
		signature = l.program.SystemCalls[step.Target].Signature
	}
	return step.GoesOn() && (step.Conditional || signature == "" || signature[0] != 'n')
}

// follow marks a function, and all that it reaches, as code.
func (s *search) follow(entry uint32) {
	s.set(entry, isFunction)
	for pending := []uint32{entry}; len(pending) > 0; {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for m := s.mark(at); m != nil && *m&(isCode|isData) == 0; m = s.mark(at) {
			step := s.decoder.Step(at)
			if step.Flow == ir.Invalid {
				break
			}
			*m |= isCode
			pending = s.note(at, step, pending)
			if !s.goesOn(step) {
				break
			}
			at += 4
		}
	}
}

// note records what an instruction refers to, and adds the code that it leads to.
func (s *search) note(at uint32, step ir.Step, pending []uint32) []uint32 {
	if step.Use != 0 {
		s.uses[step.Address] = append(s.uses[step.Address], at)
		if step.Use == ir.Takes {
			s.candidates = append(s.candidates, step.Address)
			s.taken[step.Address] = true
		} else {
			s.set(step.Address&^3, isData)
			s.accessed[step.Address] = step.Size
		}
		if step.Use == ir.Writes {
			s.written[step.Address&^3] = true
		}
	}
	switch step.Flow {
	case ir.Call, ir.Jump:
		s.uses[step.Target] = append(s.uses[step.Target], at)
		if step.Flow == ir.Call && step.Target != at+4 { // a call of the next instruction only asks for its address
			s.set(step.Target, isFunction)
		} else {
			s.set(step.Target, isLabel)
			s.jumps = append(s.jumps, jump{at, step.Target})
		}
		return append(pending, step.Target)
	case ir.Switch:
		for _, target := range step.Cases {
			s.set(target, isLabel)
		}
		return append(pending, step.Cases...)
	}
	return pending
}

func (l *Listing) isImport(at uint32) bool {
	return l.symbols[at] != nil && l.symbols[at].Kind == program.Import
}

// findTailCalls makes functions of those that are only ever jumped to.
func (s *search) findTailCalls() {
	starts := s.functionStarts()
	for _, jump := range s.jumps {
		from, _ := slices.BinarySearch(starts, jump.from+1)
		to, _ := slices.BinarySearch(starts, jump.to+1)
		toFrame := s.decoder.Start(jump.to) == ir.Prologue
		calls := from != to || toFrame
		// A function may test a few things before it makes its frame, but it does not make two.
		if s.decoder.Step(jump.from).Conditional {
			calls = toFrame && (from != to || from > 0 && s.decoder.Start(starts[from-1]) == ir.Prologue)
		}
		if calls && !s.fallenInto(jump.to) {
			s.set(jump.to, isFunction)
		}
	}
}

func (l *Listing) functionStarts() (starts []uint32) {
	for i, section := range l.program.Sections {
		for index, m := range l.marks[i] {
			if m&isFunction != 0 && m&isCode != 0 {
				starts = append(starts, section.Address+4*uint32(index))
			}
		}
	}
	return starts
}
