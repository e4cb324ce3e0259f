package bos

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A parser steps through tokens. Its first error sticks, and then it is at the end, so that every loop stops.
type parser struct {
	tokens []token // the last is the end of the text
	at     int
	err    error

	depth, deepest int
}

func newParser(tokens []token, start position, most bounds) parser {
	end := token{position: start, spaced: true}
	if len(tokens) > 0 {
		end.position = tokens[len(tokens)-1].end()
	}
	return parser{tokens: append(tokens, end), deepest: most.nesting}
}

func (t *token) end() position {
	return position{t.file, t.line, t.column + int32(utf8.RuneCountInString(t.text))}
}

func (p *parser) peek() *token       { return &p.tokens[p.at] }
func (p *parser) ahead(n int) *token { return &p.tokens[min(p.at+n, len(p.tokens)-1)] }
func (p *parser) skip(n int)         { p.at = min(p.at+n, len(p.tokens)-1) }
func (p *parser) more() bool         { return p.peek().kind != endOfText }

func (p *parser) next() *token {
	t := p.peek()
	p.skip(1)
	return t
}

// is reports whether a keyword or a sign comes next.
func (p *parser) is(text string) bool {
	next := p.peek().text
	return len(next) == len(text) && strings.EqualFold(next, text)
}

// isPair reports whether two signs come next, with nothing between them.
func (p *parser) isPair(pair string) bool {
	return p.peek().text == pair[:1] && p.ahead(1).text == pair[1:] && !p.ahead(1).spaced
}

func (p *parser) accept(text string) bool {
	found := p.is(text)
	if found {
		p.skip(1)
	}
	return found
}

func (p *parser) expect(text string) {
	switch {
	case p.accept(text):
	case text == ";" && p.at > 0: // it belongs on the line before the token that shows its lack
		p.fail(p.tokens[p.at-1].end(), `expected ";" before %v`, p.peek())
	default:
		p.unexpected(fmt.Sprintf("%q", text))
	}
}

func (p *parser) unexpected(wanted string) {
	p.fail(p.peek().position, "expected %s, and found %v", wanted, p.peek())
}

func (p *parser) fail(at position, format string, args ...any) {
	if p.err == nil {
		p.stop(at.mistake(format, args...))
	}
}

// stop does nothing if err is nil.
func (p *parser) stop(err error) {
	if p.err == nil && err != nil {
		p.err, p.at = err, len(p.tokens)-1
	}
}

// enter goes one level deeper, until leave.
func (p *parser) enter() {
	p.depth++
	if p.depth > p.deepest {
		p.stop(p.peek().overLimit("blocks and expressions are nested more than %d deep", p.deepest))
	}
}

func (p *parser) leave() { p.depth-- }

// hyphenated returns how many tokens the next word spans together with what hyphens tie to it, as in Leg1-1.
func (p *parser) hyphenated() int {
	const most = 17
	n := 1
	for n < most && p.ahead(n).text == "-" && !p.ahead(n).spaced {
		part := p.ahead(n + 1)
		if part.spaced || part.kind != word && part.kind != number {
			break
		}
		n += 2
	}
	return n
}

// joined returns the next n tokens as one word.
func (p *parser) joined(n int) string {
	if n == 1 {
		return p.peek().text
	}
	return spell(p.tokens[p.at : p.at+n])
}

// name reads a name where nothing is subtracted, so that all hyphens are its own.
func (p *parser) name(wanted string) token {
	name := *p.peek()
	if name.kind != word {
		p.unexpected(wanted)
		return name
	}
	n := p.hyphenated()
	name.text = p.joined(n)
	p.skip(n)
	return name
}
