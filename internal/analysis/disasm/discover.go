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
	isOnTrial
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
	jumps      [][2]uint32 // from and to
	trialSteps int         // left, so that failed trials stay in proportion to the size
}

func (l *Listing) discover() {
	s := &search{Listing: l}
	for _, section := range l.program.Sections {
		var marks []mark
		if section.Code {
			marks = make([]mark, section.Size/4)
		}
		l.marks, s.trialSteps = append(l.marks, marks), s.trialSteps+16*len(marks)
	}
	tableEnd := uint32(0) // of a switch, whose cases are no functions
	for _, at := range slices.Sorted(maps.Keys(l.program.Relocations)) {
		if r := l.program.Relocations[at]; r.Part == program.Whole {
			l.set(at, isData)
			l.uses[r.Target] = append(l.uses[r.Target], at)
			if at >= tableEnd && l.program.Machine == program.PowerPC && l.program.InCode(at) {
				tableEnd = at + 4*uint32(len(l.decoder.Step(at-4).Cases))
			}
			if at >= tableEnd {
				s.candidates = append(s.candidates, r.Target)
			}
		}
	}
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
			if pending = s.note(at, step, pending); !s.goesOn(step) {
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
			s.jumps = append(s.jumps, [2]uint32{at, step.Target})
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

// try takes an address for a function's if everything that it reaches makes sense as one.
func (s *search) try(entry uint32) bool {
	if m := s.mark(entry); m == nil || *m&(isCode|isData) != 0 {
		return false
	}
	start := s.decoder.Start(entry)
	if start == ir.Unlikely || start == ir.Possible && len(textAt(s.program.From(entry), plainText)) >= 4 {
		return false
	}
	var seen []uint32
	sound := s.trial(entry, start == ir.Prologue, &seen)
	for _, at := range seen {
		*s.mark(at) &^= isOnTrial
	}
	if sound {
		dead := start == ir.Remainder || start == ir.Possible && len(s.uses[entry]) == 0 && s.symbols[entry] == nil && (s.unwinds(seen) || s.rejoins(entry, seen))
		if s.follow(entry); dead {
			*s.mark(entry) &^= isFunction
		}
	}
	return sound
}

// unwinds reports whether code takes down a frame that it has not made.
func (s *search) unwinds(code []uint32) bool {
	has := func(kind ir.Start) bool {
		return slices.ContainsFunc(code, func(at uint32) bool { return s.decoder.Start(at) == kind })
	}
	return has(ir.Remainder) && !has(ir.Prologue)
}

// rejoins reports whether code that nothing reaches jumps into the body of the function that it lies in.
func (s *search) rejoins(entry uint32, code []uint32) bool {
	const farthest = 1 << 14
	return slices.ContainsFunc(code, func(from uint32) bool {
		step := s.decoder.Step(from)
		if step.Flow != ir.Jump || !s.is(step.Target, isCode) || s.is(step.Target, isFunction) {
			return false
		}
		at, end := min(entry, step.Target), max(entry, step.Target)
		for at < end && end-at < farthest && !s.is(at, isFunction) {
			at += 4
		}
		return at == end
	})
}

func (s *search) trial(entry uint32, likely bool, seen *[]uint32) bool {
	ends := likely
	for pending := []uint32{entry}; len(pending) > 0; {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for called := false; !s.is(at, isOnTrial); at += 4 {
			m, step := s.mark(at), s.decoder.Step(at)
			if s.trialSteps--; s.trialSteps < 0 {
				return false
			}
			if m == nil || *m&(isCode|isData) != 0 || step.Flow == ir.Invalid {
				if called && likely { // that call does not return
					break
				}
				return false
			}
			*m |= isOnTrial
			*seen = append(*seen, at)
			direct := step.Flow == ir.Call || step.Flow == ir.Jump
			switch called = step.Flow == ir.Call; {
			case direct && (s.is(step.Target, isCode) || s.isImport(step.Target)):
				ends = ends || !called && !step.Conditional
			case direct && (s.mark(step.Target) == nil || s.is(step.Target, isData)):
				return false
			case step.Flow == ir.Jump:
				pending = append(pending, step.Target)
			case step.Flow == ir.Switch:
				pending = append(pending, step.Cases...)
			case step.Flow == ir.Leave:
				ends = true
			}
			if !s.goesOn(step) {
				break
			}
		}
	}
	return ends
}

func (l *Listing) isImport(at uint32) bool {
	return l.symbols[at] != nil && l.symbols[at].Kind == program.Import
}

// findTailCalls makes functions of those that are only ever jumped to.
func (s *search) findTailCalls() {
	starts := s.functionStarts()
	for _, jump := range s.jumps {
		from, _ := slices.BinarySearch(starts, jump[0]+1)
		to, _ := slices.BinarySearch(starts, jump[1]+1)
		toFrame := s.decoder.Start(jump[1]) == ir.Prologue
		calls := from != to || toFrame
		if s.decoder.Step(jump[0]).Conditional { // a function may test a few things before it makes its frame, but it does not make two
			calls = toFrame && (from != to || from > 0 && s.decoder.Start(starts[from-1]) == ir.Prologue)
		}
		if calls && !s.fallenInto(jump[1]) {
			s.set(jump[1], isFunction)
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
