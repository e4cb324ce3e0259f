package disasm

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
)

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
	if !sound {
		return false
	}
	// Code that nothing reaches may be a leftover of the function around it, and no function of its own.
	unreached := start == ir.Possible && len(s.uses[entry]) == 0 && s.symbols[entry] == nil
	isLeftover := start == ir.Remainder || unreached && (s.unwinds(seen) || s.rejoins(entry, seen))
	s.follow(entry)
	if isLeftover {
		*s.mark(entry) &^= isFunction
	}
	return true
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

// trial follows control from an address, and reports whether it meets only instructions and comes to an end.
// likely says that the address has a prologue. The caller must clear the marks of what was seen.
func (s *search) trial(entry uint32, likely bool, seen *[]uint32) bool {
	ends := likely
	for pending := []uint32{entry}; len(pending) > 0; {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for called := false; !s.is(at, isOnTrial); at += 4 {
			m, step := s.mark(at), s.decoder.Step(at)
			s.trialSteps -= 1 + len(step.Cases)
			if s.trialSteps < 0 {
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
			called = step.Flow == ir.Call
			switch {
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
