package tdf

import (
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
)

// A Section holds values and other sections, in the file's order and with any repeats.
type Section struct {
	Name     string
	Pairs    []Pair
	Sections []*Section
}

// A Pair is one "key=value;".
type Pair struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// Value returns the last value of a key in any letter case, as the game does, or "".
func (s *Section) Value(key string) string {
	for _, pair := range slices.Backward(s.Pairs) {
		if strings.EqualFold(pair.Key, key) {
			return pair.Value
		}
	}
	return ""
}

// Section returns the first section of a name in any letter case, as the game does, or nil.
func (s *Section) Section(name string) *Section {
	for _, inner := range s.Sections {
		if strings.EqualFold(inner.Name, name) {
			return inner
		}
	}
	return nil
}

// blankComments puts spaces in place of comments, and keeps their line ends so that lines keep their numbers.
func blankComments(content string) string {
	var out strings.Builder
	out.Grow(len(content))
	for {
		code, rest, found := strings.Cut(content, "/")
		out.WriteString(code)
		if !found {
			return out.String()
		}
		var closer string
		switch {
		case strings.HasPrefix(rest, "/"):
			closer = "\n"
		case strings.HasPrefix(rest, "*"):
			closer = "*/"
		default:
			out.WriteByte('/')
			content = rest
			continue
		}
		_, after, _ := strings.Cut(rest[1:], closer)
		for _, b := range []byte(content[len(code) : len(content)-len(after)]) {
			if b != '\n' {
				b = ' '
			}
			out.WriteByte(b)
		}
		content = after
	}
}

type parser struct {
	rest string
	line int
	warn func(format string, args ...any)
}

func (p *parser) skip(n int) {
	p.line += strings.Count(p.rest[:n], "\n")
	p.rest = p.rest[n:]
}

func (p *parser) skipAny(of string) { p.skip(len(p.rest) - len(strings.TrimLeft(p.rest, of))) }

// until returns the text before the next mark, and steps over both.
func (p *parser) until(mark string) string {
	before, _, found := strings.Cut(p.rest, mark)
	if !found {
		p.warn("line %d: the file ends before the next %q", p.line, mark)
	}
	p.skip(min(len(before)+1, len(p.rest)))
	return strings.TrimSpace(before)
}

const spaces = " \t\r\n\f\v"

// parse carries on after a mistake, as the game does, and warns of it.
func parse(content string, limits fault.Limits, warn func(string, ...any)) (*Section, error) {
	p, open := &parser{blankComments(content), 1, warn}, []*Section{{}}
	for p.skipAny(spaces + ";"); p.rest != ""; p.skipAny(spaces + ";") {
		inside, line := open[len(open)-1], p.line
		switch p.rest[0] {
		case '}':
			p.skip(1)
			if len(open) == 1 {
				warn("line %d: a } closes nothing", line)
			}
			open = open[:max(len(open)-1, 1)]
		case '[':
			if len(open) > limits.FolderDepth {
				return open[0], fault.OverLimit("line %d: sections are nested more than %d deep", line, limits.FolderDepth)
			}
			p.skip(1)
			section := &Section{Name: p.until("]")}
			p.skipAny(spaces)
			if strings.HasPrefix(p.rest, "{") {
				p.skip(1)
			} else {
				warn("line %d: no { follows [%.40s]", line, section.Name)
			}
			inside.Sections = append(inside.Sections, section)
			open = append(open, section)
		default:
			pair := Pair{Key: p.until("=")}
			if strings.Contains(pair.Key, "\n") {
				warn("line %d: text with no = becomes part of the next key", line)
			}
			if p.rest != "" {
				pair.Value = p.until(";")
			}
			if _, later, _ := strings.Cut(pair.Value, "\n"); strings.ContainsAny(later, "=}") {
				warn("line %d: no ; ends the value of %.40q, so it swallows what follows", line, pair.Key)
			}
			inside.Pairs = append(inside.Pairs, pair)
		}
	}
	if len(open) > 1 {
		warn("no } closes [%.40s]", open[len(open)-1].Name)
	}
	return open[0], nil
}
