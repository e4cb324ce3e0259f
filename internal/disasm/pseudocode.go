package disasm

import (
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/disasm/ir"
	"github.com/trowel/trowel/internal/disasm/pseudo"
	"github.com/trowel/trowel/internal/program"
)

// Pseudocode lists a function in the manner of C, and any other block as Assembly does.
func (l *Listing) Pseudocode(b Block) []ir.Line {
	if b.Kind != Function {
		return l.Assembly(b)
	}
	s := &sheet{Listing: l}
	function := l.decompiler().Decompile(b.Address)
	if function == nil {
		s.Put(fmt.Sprintf("// %s stays assembly: it has over %d instructions, or too much code is shared", b.Name, pseudo.MostInstructions))
		s.End(b.Address, nil)
		return append(s.Lines, l.Assembly(b)...)
	}
	if s.users(b.Address, "// "); len(s.Text) > 0 {
		s.End(b.Address, nil)
	}
	l.decompiler().Print(&s.Page, function)
	s.unshownData(b)
	return s.Lines
}

// unshownData lists, as comments, the data in a function's block that the code does not show as literals.
func (s *sheet) unshownData(b Block) {
	shown := true
	for _, line := range s.Assembly(b) {
		if s.is(line.Address&^3, isCode) {
			shown = true
			continue
		}
		if line.Bytes == nil { // a label
			_, isText := s.stringAt(line.Address)
			shown = isText || source{s.Listing}.Constant(line.Address) != nil && !s.taken(line.Address)
		}
		if !shown {
			s.Put("// ")
			for i := range line.Links {
				line.Links[i].Start, line.Links[i].End = line.Links[i].Start+len(s.Text), line.Links[i].End+len(s.Text)
			}
			s.Put(line.Text)
			s.End(line.Address, nil)
			s.Lines[len(s.Lines)-1].Links = line.Links
		}
	}
}

// taken reports whether the program holds an address as a value, and so may use it in ways that cannot be seen.
func (l *Listing) taken(at uint32) bool {
	return slices.ContainsFunc(l.uses[at], func(from uint32) bool {
		return !l.is(from, isCode) || l.decoder.Step(from).Use == ir.Takes
	})
}

// source is a Listing as the decompiler sees it.
type source struct{ *Listing }

func (s source) Name(at uint32) string { return s.name(at) }

func (s source) Exposed(at uint32) bool {
	return len(s.uses[at]) == 0 || s.symbols[at] != nil && s.program.Machine == program.PowerPC || at == s.program.Entry || s.taken(at)
}

func (s source) Symbol(at uint32) (routine program.Routine) {
	if symbol := s.symbols[at]; symbol != nil {
		routine = symbol.Routine
	}
	return routine
}

func (s source) Constant(at uint32) *ir.Expr {
	value, constant := s.constantAt(at)
	switch {
	case !constant || s.accessed[at] != 4 || s.taken(at):
		return nil
	case s.isPointer(at):
		return ir.Pointer(value)
	}
	return ir.Number(value)
}

func (s source) Literal(at uint32) ([]byte, string) {
	if quoted, ok := s.stringAt(at); ok {
		return s.literal(at), quoted
	}
	return nil, ""
}
