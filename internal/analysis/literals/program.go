package literals

import (
	"slices"

	"github.com/trowel/trowel/internal/analysis/charset"
	"github.com/trowel/trowel/internal/analysis/disasm"
	"github.com/trowel/trowel/internal/analysis/program"
)

// Evidence in a program, in bits.
const (
	neededInProgram = 18
	alignedBonus    = 8 // for a string that stands as the compiler puts one
)

// InSection finds the strings in a section of a program. Their offsets count from its start.
func InSection(p *program.Program, listing *disasm.Listing, section program.Section, characters *charset.Table) []Literal {
	data := withoutCode(p, listing, section)
	used := func(at int) bool { return listing.IsUsed(section.Address + uint32(at)) }
	chain := chain{needed: neededInProgram}
	s := scanner{characters: characters, data: data, used: used, found: func(c candidate) {
		c.Padded = c.zeros == 0 // a compiler's strings have no count before them
		if c.Offset%4 == 0 && !c.Padded {
			c.evidence += alignedBonus
		}
		// That the program takes an address is nearly proof. What is left out is a table whose first bytes happen to be letters.
		if used(int(c.Offset)) && !c.Padded && c.evidence > -float32(2*c.Size) {
			chain.accept(c)
		} else {
			chain.add(c)
		}
	}}
	s.scan(0, len(data))
	for i := range chain.accepted {
		c := &chain.accepted[i]
		c.Users = listing.Users(section.Address + uint32(c.Offset))
		// The compiler fills up to a whole word. Among variables those zeros may be one, unless strings stand on both sides.
		end := int(c.Offset) + c.Size
		aligned := (end + 4) &^ 3
		amongStrings := c.Offset%4 == 0 && i+1 < len(chain.accepted) && chain.accepted[i+1].Offset == int64(aligned)
		if !section.Code && !amongStrings {
			continue
		}
		for at := end + 1; at < min(aligned, end+c.zeros) && !used(at) && !used(end); at++ {
			c.Room++
		}
	}
	return literalsOf(chain.accepted)
}

// hidden is a byte that is neither text nor the end of one.
const hidden = 1

// withoutCode returns a section with hidden in place of instructions, numbers and the names of functions.
func withoutCode(p *program.Program, listing *disasm.Listing, section program.Section) []byte {
	data := slices.Clone(section.Data)
	hide := func(from, to uint32) {
		for at := from - section.Address; at < min(to-section.Address, uint32(len(data))); at++ {
			data[at] = hidden
		}
	}
	for at := section.Address; at-section.Address < uint32(len(data)); at += 4 {
		if listing.IsCode(at) || listing.IsNumber(at) {
			hide(at, at+4)
		}
	}
	for _, symbol := range p.Symbols {
		size := p.Word(symbol.Address-4) ^ program.NameMark
		if symbol.Kind == program.Function && size <= program.LongestName {
			hide(symbol.Address-4-size, symbol.Address)
		}
	}
	return data
}
