package bos

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/fault"
)

type kind uint8

const (
	endOfText kind = iota
	word
	number
	quoted // its text has the quotes
	sign   // one character; the parser joins those of an operator
)

type token struct {
	text string
	position
	kind       kind
	spaced     bool // something separates it from the token before
	startsLine bool
	final      bool // it was met within the macro of its name, and so is never expanded
}

func (t token) String() string {
	if t.kind == endOfText {
		return "the end"
	}
	return fmt.Sprintf("%.60q", t.text)
}

// A position counts lines and characters from 1.
type position struct {
	file         *File
	line, column int32
}

func (p position) where() string { return fmt.Sprintf("%s:%d:%d", p.file.Name, p.line, p.column) }

// A mistake is an error in source. It reads as compilers' errors do, so that editors can jump to it.
type mistake string

func (m mistake) Error() string { return string(m) }
func (mistake) Unwrap() error   { return fault.ErrDamaged }

func (p position) mistake(format string, args ...any) error {
	return mistake(p.where() + ": " + fmt.Sprintf(format, args...))
}

func (p position) overLimit(format string, args ...any) error {
	return fmt.Errorf("%s: %w", p.where(), fault.OverLimit(format, args...))
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' }

var hyphenatedKeywords = []string{
	"x-axis", "y-axis", "z-axis", "wait-for-turn", "wait-for-move", "call-script", "start-script", "set-signal-mask",
	"dont-cache", "dont-shade", "dont-shadow", "emit-sfx", "stop-spin", "static-var", "attach-unit", "drop-unit", "play-sound",
}

// countTokens tells how many tokens a text has at most. It stops counting once there are more than most.
func countTokens(text string, most int) (count int) {
	for len(text) > 0 && count <= most {
		size, kind := scan(text)
		if size == 0 {
			break
		}
		if kind != endOfText {
			count++
		}
		text = text[size:]
	}
	return count
}

// tokenize drops comments, and joins a line that ends in a backslash to the next. count is from countTokens.
func tokenize(file *File, count int) ([]token, error) {
	text := strings.TrimRight(file.Text, "\x1A\x00") // as DOS and C end a text
	tokens := make([]token, 0, count)
	next := token{position: position{file, 1, 1}, spaced: true, startsLine: true}
	joinable := false // the last token is a backslash on this line
	for len(text) > 0 {
		size, kind := scan(text)
		if size == 0 {
			return nil, next.mistake("this comment has no end")
		}
		piece := text[:size]
		text = text[size:]
		switch {
		case kind != endOfText:
			next.text, next.kind = piece, kind
			tokens = append(tokens, next)
			next.spaced, next.startsLine, joinable = false, false, piece == `\`
		case piece[0] != '\n' && piece[0] != '\r':
			next.spaced = true
		case joinable:
			next.spaced, next.startsLine, joinable = true, tokens[len(tokens)-1].startsLine, false
			tokens = tokens[:len(tokens)-1]
		default:
			next.spaced, next.startsLine = true, true
		}
		next.pass(piece)
	}
	return tokens, nil
}

// pass moves over text.
func (p *position) pass(text string) {
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n' && i > 0 && text[i-1] == '\r':
		case c == '\n' || c == '\r':
			p.line, p.column = p.line+1, 1
		case utf8.RuneStart(c):
			p.column++
		}
	}
}

// scan measures what text starts with. Blanks and comments have no kind, and a comment without an end has no size.
func scan(text string) (size int, _ kind) {
	switch c := text[0]; {
	case c == ' ' || c == '\t':
		return 1, endOfText
	case isLetter(c):
		return wordSize(text), word
	case isDigit(c) || c == '.' && len(text) > 1 && isDigit(text[1]):
		for size < len(text) && (isDigit(text[size]) || isLetter(text[size]) || text[size] == '.') {
			size++
		}
		return size, number
	case strings.HasPrefix(text, "\r\n"):
		return 2, endOfText
	case strings.HasPrefix(text, "//"):
		if size = strings.IndexAny(text, "\r\n"); size < 0 {
			size = len(text)
		}
		return size, endOfText
	case strings.HasPrefix(text, "/*"):
		if end := strings.Index(text[2:], "*/"); end >= 0 {
			size = end + 4
		}
		return size, endOfText
	case c == '"':
		if end := strings.IndexAny(text[1:], "\"\r\n"); end >= 0 && text[1+end] == '"' {
			return end + 2, quoted
		}
	}
	r, size := utf8.DecodeRuneInString(text)
	if unicode.IsSpace(r) {
		return size, endOfText
	}
	return size, sign
}

// IsName reports whether source can spell a name: a word that starts with a letter, and what hyphens tie to it.
func IsName(name string) bool {
	for part := range strings.SplitSeq(name, "-") {
		isOdd := func(r rune) bool { return r >= utf8.RuneSelf || !isLetter(byte(r)) && !isDigit(byte(r)) }
		if part == "" || strings.ContainsFunc(part, isOdd) {
			return false
		}
	}
	return isLetter(name[0])
}

func wordSize(text string) (size int) {
	inWord := func(at int) bool { return at < len(text) && (isLetter(text[at]) || isDigit(text[at])) }
	for inWord(size) {
		size++
	}
	if size == len(text) || text[size] != '-' {
		return size
	}
	for _, keyword := range hyphenatedKeywords {
		if n := len(keyword); n <= len(text) && strings.EqualFold(text[:n], keyword) && !inWord(n) {
			return n
		}
	}
	return size
}
