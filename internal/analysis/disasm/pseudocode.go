package disasm

import (
	"fmt"

	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/analysis/disasm/pseudo"
	"github.com/trowel/trowel/internal/analysis/program"
)

// Pseudocode lists a function in the manner of C, and any other block as Assembly does.
func (l *Listing) Pseudocode(b Block, emit func(ir.Line)) {
	if b.Kind != Function {
		l.Assembly(b, emit)
		return
	}
	s, function := l.sheet(b, emit), l.decompiler().Decompile(b.Address)
	if function == nil {
		s.Put(fmt.Sprintf("// %s stays assembly: it has over %d instructions, or too much code is shared", b.Name, pseudo.MostInstructions))
		s.End(b.Address, nil)
		l.Assembly(b, emit)
		return
	}
	s.users(b.Address, "// ")
	if len(s.Text) > 0 {
		s.End(b.Address, nil)
	}
	l.decompiler().Print(&s.Page, function)
	l.unshownData(b, emit)
}

// unshownData lists, as comments, the data in a function's block that the code does not show as literals.
func (l *Listing) unshownData(b Block, emit func(ir.Line)) {
	const opening = "// "
	shown := true
	l.Assembly(b, func(line ir.Line) {
		if l.is(line.Address&^3, isCode) {
			shown = true
		} else if line.Bytes == nil { // a label
			_, isText := l.stringAt(line.Address)
			shown = isText || source{l}.Constant(line.Address) != nil
		}
		if !shown {
			for i := range line.Links {
				line.Links[i].Start += len(opening)
				line.Links[i].End += len(opening)
			}
			emit(ir.Line{Address: line.Address, Text: opening + line.Text, Links: line.Links})
		}
	})
}

// source is a Listing as the decompiler sees it.
type source struct{ *Listing }

func (s source) Name(at uint32) string { return s.name(at) }

func (s source) Exposed(at uint32) bool {
	exported := s.symbols[at] != nil && s.program.Machine == program.PowerPC // on the ARM, a name is only for debuggers
	return len(s.uses[at]) == 0 || exported || at == s.program.Entry || s.taken[at]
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
	case !constant || s.accessed[at] != 4 || s.taken[at]:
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
