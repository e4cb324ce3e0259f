package bos

import (
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
)

// bounds are far above what real scripts need, and keep a small source from costing much.
type bounds struct {
	steps        int // tokens that are read or copied
	includes     int
	includeDepth int
	nesting      int // of macros, blocks and expressions
}

func boundsOf(l fault.Limits) bounds {
	return bounds{steps: 2 * l.Members, includes: 64 * l.Nesting, includeDepth: 2 * l.Nesting, nesting: 16 * l.FolderDepth}
}

type preprocessor struct {
	*remarks
	options    Options
	most, used bounds
	macros     map[string]*macro
	out        []token
}

// A branch is one open #if.
type branch struct {
	at      position
	active  bool
	settled bool // no later part can be active
	hasElse bool
}

func preprocess(file *File, o Options, r *remarks) ([]token, error) {
	p := &preprocessor{remarks: r, options: o, most: boundsOf(o.Limits), macros: map[string]*macro{}}
	err := p.read(file)
	return p.out, err
}

func (p *preprocessor) spend(steps int, at position) error {
	p.used.steps += steps
	if p.used.steps > p.most.steps {
		return at.overLimit("with its macros and includes, the source comes to more than %d words and signs", p.most.steps)
	}
	return nil
}

func (p *preprocessor) read(file *File) error {
	const bytesAStep = 16 // so that comments are not free
	count := countTokens(file.Text, p.most.steps-p.used.steps)
	if err := p.spend(max(count, len(file.Text)/bytesAStep), position{file, 1, 1}); err != nil {
		return err
	}
	tokens, err := tokenize(file, count)
	if err != nil {
		return err
	}
	p.out = slices.Grow(p.out, len(tokens)+1)
	var open []branch
	for len(tokens) > 0 && err == nil {
		isDirective, end := startsDirective(&tokens[0]), 1
		for end < len(tokens) && !(tokens[end].startsLine && (isDirective || startsDirective(&tokens[end]))) {
			end++
		}
		if isDirective {
			open, err = p.directive(tokens[:end], open)
		} else if allActive(open) {
			p.out, err = p.expand(p.out, tokens[:end])
		}
		tokens = tokens[end:]
	}
	if err == nil && len(open) > 0 {
		return p.slip(open[len(open)-1].at, "this has no #endif")
	}
	return err
}

func startsDirective(t *token) bool { return t.startsLine && t.text == "#" }

func allActive(open []branch) bool { return len(open) == 0 || open[len(open)-1].active }

// directive carries out one line, and returns the branches that are open after it.
func (p *preprocessor) directive(line []token, open []branch) (_ []branch, err error) {
	if len(line) == 1 {
		return open, nil
	}
	at, name, rest := line[0].position, strings.ToLower(line[1].text), line[2:]
	switch name {
	case "if", "ifdef", "ifndef":
		b := branch{at: at, settled: true}
		if allActive(open) {
			b.active, err = p.holds(name, at, rest)
			b.settled = b.active
		}
		return append(open, b), err
	case "elif", "else", "endif":
		return p.turn(name, at, rest, open)
	}
	if !allActive(open) {
		return open, nil
	}
	switch name {
	case "include":
		err = p.include(at, rest)
	case "define", "undef":
		if len(rest) == 0 || rest[0].kind != word {
			return nil, at.mistake("#%s needs a name", name)
		}
		delete(p.macros, rest[0].text)
		if name == "define" {
			p.macros[rest[0].text], err = parseMacro(rest[0], rest[1:])
		}
	case "error":
		err = at.mistake("#error %.200q", strings.Trim(spell(rest), `"`))
	default:
		err = at.mistake("there is no directive %v", line[1])
	}
	return open, err
}

// turn ends the innermost branch's part.
func (p *preprocessor) turn(name string, at position, condition []token, open []branch) (_ []branch, err error) {
	if len(open) == 0 {
		return nil, at.mistake("this #%s has no #if", name)
	}
	b := &open[len(open)-1]
	switch {
	case name == "endif":
		return open[:len(open)-1], nil
	case b.hasElse:
		return nil, at.mistake("this #%s follows an #else", name)
	case name == "elif" && !b.settled:
		b.active, err = p.holds(name, at, condition)
	default:
		b.active = !b.settled
	}
	b.settled, b.hasElse = b.settled || b.active, name == "else"
	return open, err
}

func (p *preprocessor) holds(directive string, at position, condition []token) (bool, error) {
	if len(condition) == 0 {
		return false, at.mistake("#%s needs a condition", directive)
	}
	if directive == "ifdef" || directive == "ifndef" {
		return (p.macros[condition[0].text] != nil) == (directive == "ifdef"), nil
	}
	expanded, err := p.expand(nil, p.answerDefined(condition))
	if err != nil {
		return false, err
	}
	value, err := evaluate(expanded, at, p.options.Limits)
	return value != 0, err
}

// answerDefined puts 1 or 0 for each "defined NAME" and "defined(NAME)".
func (p *preprocessor) answerDefined(condition []token) (answered []token) {
	for len(condition) > 0 {
		t, size, name := condition[0], 1, ""
		switch {
		case t.text != "defined":
		case len(condition) > 1 && condition[1].kind == word:
			size, name = 2, condition[1].text
		case len(condition) > 3 && condition[1].text == "(" && condition[3].text == ")":
			size, name = 4, condition[2].text
		}
		if name != "" {
			t.kind, t.text = number, "0"
			if p.macros[name] != nil {
				t.text = "1"
			}
		}
		answered, condition = append(answered, t), condition[size:]
	}
	return answered
}

func spell(tokens []token) string {
	var text strings.Builder
	for i, t := range tokens {
		if t.spaced && i > 0 {
			text.WriteByte(' ')
		}
		text.WriteString(t.text)
	}
	return text.String()
}

func (p *preprocessor) include(at position, rest []token) error {
	var path string
	switch {
	case len(rest) > 0 && rest[0].kind == quoted:
		path = strings.Trim(rest[0].text, `"`)
	case len(rest) > 2 && rest[0].text == "<" && rest[len(rest)-1].text == ">":
		path = spell(rest[1 : len(rest)-1])
	default:
		return at.mistake("#include needs a file's name in quotes")
	}
	p.used.includes++
	p.used.includeDepth++
	defer func() { p.used.includeDepth-- }()
	switch {
	case p.used.includeDepth > p.most.includeDepth:
		return at.overLimit("%q is included %d deep, so the includes probably form a cycle", path, p.most.includeDepth)
	case p.used.includes > p.most.includes:
		return at.overLimit("there are more than %d includes", p.most.includes)
	case at.file.Include == nil:
		return at.mistake("%q cannot be included here", path)
	}
	file, err := at.file.Include(strings.ReplaceAll(path, `\`, "/"))
	if err != nil {
		return fmt.Errorf("%s: %w", at.where(), err)
	}
	return p.read(file)
}
