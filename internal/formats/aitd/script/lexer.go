package script

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/fault"
)

// A token is a name, a number or a sign, in lower case. Its text is empty at the end.
type token struct {
	text         string
	line, column int
}

func (t token) String() string {
	if t.text == "" {
		return "the end of the text"
	}
	return fmt.Sprintf("%.40q", t.text)
}

func (t token) isNumber() bool { return strings.IndexAny(t.text, "-0123456789") == 0 }
func (t token) isName() bool   { return t.text != "" && t.text[0] >= 'a' && t.text[0] <= 'z' }

// A lexer reads tokens one ahead. After the first mistake it gives only the end.
type lexer struct {
	rest         string
	line, column int
	last, next   token
	err          error
}

func newLexer(text string) *lexer {
	x := &lexer{rest: text, line: 1, column: 1}
	x.take()
	return x
}

func (x *lexer) failWith(kind func(string, ...any) error, at token, format string, args ...any) {
	if x.err == nil {
		x.err = kind("line %d, column %d: %s", at.line, at.column, fmt.Sprintf(format, args...))
		x.rest, x.next.text = "", ""
	}
}

func (x *lexer) fail(at token, format string, args ...any) {
	x.failWith(fault.Damaged, at, format, args...)
}

// miss points at the end of the line that lacks something, rather than at the next one.
func (x *lexer) miss(wanted string) {
	if x.last.text != "" && x.next.line > x.last.line {
		x.fail(token{"", x.last.line, x.last.column + utf8.RuneCountInString(x.last.text)}, "%s must follow %s", wanted, x.last)
	}
	x.fail(x.next, "expected %s, not %s", wanted, x.next)
}

func (x *lexer) skip(bytes int) string {
	passed := x.rest[:bytes]
	for _, r := range passed {
		x.column++
		if r == '\n' {
			x.line, x.column = x.line+1, 1
		}
	}
	x.rest = x.rest[bytes:]
	return passed
}

// span returns the length of the run of characters that pass a test, from an offset on.
func (x *lexer) span(from int, passes func(rune) bool) int {
	return len(x.rest) - len(strings.TrimLeftFunc(x.rest[from:], passes))
}

func isOfName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// skipBlanks passes over spaces and comments.
func (x *lexer) skipBlanks() {
	x.skip(x.span(0, unicode.IsSpace))
	for strings.HasPrefix(x.rest, "#") {
		x.skip(x.span(0, func(r rune) bool { return r != '\n' }))
		x.skip(x.span(0, unicode.IsSpace))
	}
}

// take returns the next token, and reads the one after it.
func (x *lexer) take() token {
	x.skipBlanks()
	x.last, x.next = x.next, token{line: x.line, column: x.column}
	first, size := utf8.DecodeRuneInString(x.rest)
	switch {
	case isOfName(first) || first == '-':
		size = x.span(size, func(r rune) bool { return isOfName(r) || r == '-' })
	case strings.ContainsRune("=!<>", first) && strings.HasPrefix(x.rest[size:], "="):
		size++
	}
	x.next.text = strings.ToLower(x.skip(size))
	return x.last
}

// accept takes the next token if it has this text.
func (x *lexer) accept(text string) bool {
	if x.next.text != text {
		return false
	}
	x.take()
	return true
}

func (x *lexer) expect(text string) {
	if !x.accept(text) {
		x.miss(fmt.Sprintf("%q", text))
	}
}

// continues reports whether the line of the last token has more.
func (x *lexer) continues() bool { return x.next.text != "" && x.next.line == x.last.line }
