package disasm

import (
	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/analysis/disasm/pseudo"
	"github.com/trowel/trowel/internal/analysis/program"
)

func (l *Listing) Program() *program.Program            { return l.program }
func (l *Listing) Decoder() ir.Decoder                  { return l.decoder }
func (l *Listing) Symbol(at uint32) program.Routine     { return source{l}.Symbol(at) }
func (l *Listing) Decompile(at uint32) *pseudo.Function { return l.decompiler().Decompile(at) }
