package disasm

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/analysis/program"
)

const (
	indent        = "    "
	commentColumn = 36
	usersShown    = 8
)

// A sheet is assembly being written.
type sheet struct {
	*Listing
	ir.Page
	own Block
}

func (l *Listing) sheet(b Block, emit func(ir.Line)) *sheet {
	return &sheet{l, ir.Page{Emit: emit, Text: make([]byte, 0, 96)}, b}
}

// Assembly lists a block. The links of a line last only until emit returns.
func (l *Listing) Assembly(b Block, emit func(ir.Line)) {
	s := l.sheet(b, emit)
	if b.Kind == Data {
		s.Put(".section ", b.Name)
		s.End(b.Address, nil)
	}
	end := b.Address + b.Size
	for at := b.Address; at < end; {
		if !l.is(at, isCode) {
			stop := end
			for next := at&^3 + 4; next < end && l.mark(next) != nil; next += 4 {
				if l.is(next, isCode) {
					stop = next
					break
				}
			}
			s.data(at, stop, b.Kind == Import)
			at = stop
			continue
		}
		if l.is(at, isFunction|isLabel) {
			s.label(at)
		}
		s.instruction(at)
		at += 4
	}
}

func (l *Listing) findLabels() []uint32 {
	labels := slices.AppendSeq(slices.Collect(maps.Keys(l.uses)), maps.Keys(l.symbols))
	slices.Sort(labels)
	return slices.Compact(labels)
}

func (s *sheet) label(at uint32) {
	s.Put(s.name(at), ":")
	s.users(at, " ; ")
	s.End(at, nil)
}

// users names the other blocks that refer to an address, and links each to the place where it does.
func (s *sheet) users(at uint32, opening string) {
	var last Block
	count := 0
	for _, from := range s.uses[at] {
		if from-last.Address < last.Size || from-s.own.Address < s.own.Size && s.own.Kind == Function && at != s.own.Address {
			continue
		}
		user, _ := s.BlockAt(from)
		last, count = user, count+1
		if count == 1 {
			s.comment(opening)
			s.Put("used by ")
		} else if count <= usersShown {
			s.Put(", ")
		}
		if count <= usersShown {
			s.Link(user.Name, from)
		}
	}
	if count > usersShown {
		s.Put(" and ", strconv.Itoa(count-usersShown), " more")
	}
}

func (s *sheet) comment(opening string) {
	for len(s.Text) > 0 && len(s.Text) < commentColumn {
		s.Text = append(s.Text, ' ')
	}
	s.Put(opening)
}

func (s *sheet) address(at uint32) {
	if s.program.SectionAt(at) == nil {
		s.Put(s.name(at))
	} else {
		s.Link(s.name(at), at)
	}
}

// pointer shows an address as the string that stands there, or else by its name.
func (s *sheet) pointer(at uint32) {
	if text, ok := s.stringAt(at); ok {
		s.Link(text, at)
	} else {
		s.address(at)
	}
}

func (s *sheet) instruction(at uint32) {
	s.Put(indent)
	s.Text = s.decoder.AppendText(s.Text, at)
	switch step := s.decoder.Step(at); {
	case step.Flow == ir.Jump || step.Flow == ir.Call:
		s.address(step.Target)
	case step.Flow == ir.SystemCall:
		if name := s.program.SystemCalls[step.Target].Name; name != "" {
			s.comment(" ; ")
			s.Put(name)
		}
	case step.Use == ir.Takes:
		s.comment(" ; ")
		s.pointer(step.Address)
	case step.Use != 0:
		s.comment(" ; ")
		s.content(step)
	}
	s.End(at, s.program.From(at)[:4:4])
}

// content shows the constant that an instruction loads, or else the variable's name.
func (s *sheet) content(step ir.Step) {
	value, constant := s.constantAt(step.Address)
	switch {
	case !constant || step.Size != 4:
		s.address(step.Address)
	case s.isPointer(step.Address):
		s.Put("=")
		s.pointer(value)
	default:
		s.Put("=")
		s.Link(fmt.Sprintf("0x%x", value), step.Address)
		if f := math.Abs(float64(math.Float32frombits(value))); s.program.Machine == program.PowerPC && f > 1e-12 && f < 1e12 {
			s.Put(" (", fmt.Sprint(math.Float32frombits(value)), ")")
		}
	}
}

// constantAt returns a word that lies among the code, and that no instruction is seen to change.
func (l *Listing) constantAt(at uint32) (uint32, bool) {
	return l.program.Word(at), l.program.InCode(at) && !l.written[at]
}

func (l *Listing) isPointer(at uint32) bool { return l.program.Relocations[at].Part == program.Whole }
