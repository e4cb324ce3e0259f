package cob

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/hostfs/names"
)

// Reach follows the control flow, because compilers and authors leave text inside the code.
// It tells which words start an instruction, and which of those are jumped to.
func (p *Program) Reach() (reached, jumpedTo []bool) {
	reached, jumpedTo = make([]bool, len(p.Code)), make([]bool, len(p.Code))
	var pending []int
	for _, script := range p.Scripts {
		pending = append(pending, script.Start)
	}
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if at >= len(p.Code) || reached[at] {
			continue
		}
		reached[at] = true
		op, inline := p.Instruction(at)
		if op.Inline == "t" && uint32(inline[0]) < uint32(len(p.Code)) {
			pending = append(pending, int(inline[0]))
			jumpedTo[inline[0]] = true
		}
		if op.Name != "" && p.Code[at] != OpJump && p.Code[at] != OpReturn {
			pending = append(pending, at+1+len(inline))
		}
	}
	return reached, jumpedTo
}

// Listing returns the instructions that can run, one a line.
func (p *Program) Listing(warn func(string, ...any)) string {
	var out strings.Builder
	fmt.Fprintf(&out, "; version %d, %d static variables\n", p.Version, p.Statics)
	fmt.Fprintf(&out, "; pieces: %s\n", names.Printable(strings.Join(p.Pieces, ", ")))
	if p.Sounds != nil {
		fmt.Fprintf(&out, "; sounds: %s\n", names.Printable(strings.Join(p.Sounds, ", ")))
	}
	out.WriteString("; Addresses count words. Distances are in 65536ths of a unit, and angles in 65536ths of a turn.\n")
	headings := map[int][]byte{}
	for _, script := range p.Scripts {
		headings[script.Start] = fmt.Appendf(headings[script.Start], "\n%s:\n", names.Printable(script.Name))
	}
	reached, jumpedTo := p.Reach()
	listedTo := 0
	for at, word := range p.Code {
		if !reached[at] {
			continue
		}
		if at > listedTo {
			fmt.Fprintf(&out, "         ; %d words that never run\n", at-listedTo)
		}
		out.Write(headings[at])
		if jumpedTo[at] {
			fmt.Fprintf(&out, " L%d:\n", at)
		}
		op, inline := p.Instruction(at)
		listedTo = at + 1 + len(inline)
		if op.Name == "" {
			warn("word %d of the code is no instruction, and ends its script", at)
			op.Name = fmt.Sprintf("unknown %#08x", uint32(word))
		}
		address := strconv.Itoa(at) // fmt would take most of the time
		out.WriteString("       "[min(len(address), 7):] + address + "  ")
		out.WriteString(op.Name)
		for i, v := range inline {
			out.WriteByte(' ')
			out.WriteString(p.operand(op.Inline[i], v))
		}
		out.WriteByte('\n')
	}
	return out.String() + string(headings[len(p.Code)])
}

func (p *Program) operand(kind byte, v int32) string {
	within := func(count int) bool { return uint32(v) < uint32(count) }
	switch {
	case kind == 'p' && within(len(p.Pieces)):
		return names.Printable(p.Pieces[v])
	case kind == 'a' && within(3):
		return "xyz"[v:v+1] + "-axis"
	case kind == 's' && within(len(p.Scripts)):
		return names.Printable(p.Scripts[v].Name)
	case kind == 'w' && within(len(p.Sounds)):
		return names.Printable(p.Sounds[v])
	case kind == 't':
		return "L" + strconv.Itoa(int(v))
	}
	return strconv.Itoa(int(v))
}
