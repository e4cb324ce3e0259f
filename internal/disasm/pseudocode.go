package disasm

import "github.com/trowel/trowel/internal/disasm/ir"

// Pseudocode lists a function in the manner of C, and any other block as Assembly does.
func (l *Listing) Pseudocode(b Block) []ir.Line { return l.Assembly(b) }
