package bos

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/formats/ta/cob"
)

// A script is one of a program's, as statements.
type script struct {
	name       string
	body       []*node
	locals     []string
	parameters int // how many of the locals
}

// Decompile returns source that compiles to the program, less what Stripped drops. It has tried that.
// The error says why there is no such source.
func Decompile(p *cob.Program, o Options) (string, error) {
	if !slices.IsSortedFunc(p.Scripts, func(a, b cob.Script) int { return cmp.Compare(a.Start, b.Start) }) {
		return "", errors.New("its scripts are not stored in their order")
	}
	stripped := Stripped(p)
	chosenAngle := o.Angle
	o = Options{Linear: o.Linear, Angle: o.Angle, Limits: o.Limits}.withDefaults()
	scripts := make([]*script, len(p.Scripts))
	for i, s := range p.Scripts {
		body, err := structure(stripped, spanOf(stripped, i), boundsOf(o.Limits).nesting/2)
		if err != nil && stripped != p {
			err = fmt.Errorf("%w (words are counted without the text between its scripts)", err)
		}
		if err != nil {
			return "", fmt.Errorf("in %q, %w", s.Name, err)
		}
		scripts[i] = &script{name: s.Name, body: body}
		o.scriptorReturns = o.scriptorReturns || len(body) == 0
		walk(body, func(n *node) { o.scriptorReturns = o.scriptorReturns || n.op == opBareReturn })
	}
	if chosenAngle == "" {
		o.Angle = roundestAngle(scripts)
	}
	if p.Version != usualVersion(p) {
		o.Version = p.Version
	}
	source := write(stripped, scripts, o, len(p.Code)-len(stripped.Code))
	again, err := Compile(&File{Name: "its source", Text: source}, Options{Limits: o.Limits})
	if err != nil {
		return "", fmt.Errorf("it would not compile again: %v", err)
	}
	if err := Compare(stripped, again); err != nil {
		return "", fmt.Errorf("compiled again, %w", err)
	}
	return source, nil
}

func spanOf(p *cob.Program, script int) span {
	if script+1 < len(p.Scripts) {
		return span{p.Scripts[script].Start, p.Scripts[script+1].Start}
	}
	return span{p.Scripts[script].Start, len(p.Code)}
}

// Compare returns the first difference between two programs, their versions aside, or nil.
func Compare(a, b *cob.Program) error {
	for i, s := range a.Scripts {
		if i >= len(b.Scripts) || s != b.Scripts[i] || !slices.Equal(codeOf(a, i), codeOf(b, i)) {
			return fmt.Errorf("the code of %q differs", s.Name)
		}
	}
	sameNames := slices.Equal(a.Pieces, b.Pieces) && slices.Equal(a.Sounds, b.Sounds)
	if len(a.Scripts) != len(b.Scripts) || a.Statics != b.Statics || !sameNames {
		return errors.New("the list of scripts, variables, pieces or sounds differs")
	}
	return nil
}

func codeOf(p *cob.Program, script int) []int32 {
	s := spanOf(p, script)
	return p.Code[s.start:max(s.start, s.end)]
}

// Stripped returns a program without the text that never runs after a script's last return, such as the Cobbler compiler's banner.
func Stripped(p *cob.Program) *cob.Program {
	reached, _ := p.Reach()
	out := *p
	out.Scripts, out.Code = nil, make([]int32, 0, len(p.Code))
	for i, s := range p.Scripts {
		whole := spanOf(p, i)
		if whole.end < whole.start {
			return p
		}
		shift := int32(whole.start - len(out.Code))
		out.Begin(s.Name)
		for at, last := whole.start, int32(0); at < whole.end; {
			op, inline := p.Instruction(at)
			if op.Name == "" && last == cob.OpReturn && !slices.Contains(reached[at:whole.end], true) {
				break
			}
			if op.Name == "" || op.Inline == "t" && (int(inline[0]) < whole.start || int(inline[0]) > whole.end) {
				return p
			}
			last, at = p.Code[at], at+1+len(inline)
			out.Code = append(append(out.Code, last), inline...)
			if op.Inline == "t" {
				out.Code[len(out.Code)-1] -= shift
			}
		}
	}
	if len(out.Code) >= len(p.Code) {
		return p
	}
	return &out
}
