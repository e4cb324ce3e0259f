package literals

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	xunicode "golang.org/x/text/encoding/unicode"
)

// A Charset tells the characters of text from other bytes. It is safe for concurrent use.
type Charset struct {
	single [256]rune // 0 for no character
	double [256]*[256]rune
	isUTF8 bool
}

// NewCharset takes UTF-8, or a superset of ASCII with one or two bytes to a character. nil is ASCII alone.
func NewCharset(e encoding.Encoding) *Charset {
	c := &Charset{isUTF8: e == xunicode.UTF8}
	for b := range rune(utf8.RuneSelf) {
		if isText(b) {
			c.single[b] = b
		}
	}
	if e == nil || c.isUTF8 {
		return c
	}
	decoder := e.NewDecoder()
	decode := func(data ...byte) rune {
		text, _ := decoder.Bytes(data)
		if r, size := utf8.DecodeRune(text); size == len(text) && isText(r) {
			return r
		}
		return 0
	}
	for first := utf8.RuneSelf; first < 256; first++ {
		if c.single[first] = decode(byte(first)); c.single[first] == 0 {
			c.double[first] = new([256]rune)
			for second := range 256 {
				c.double[first][second] = decode(byte(first), byte(second))
			}
		}
	}
	return c
}

func isText(r rune) bool {
	return r == '\n' || r == '\r' || r == '\t' || unicode.IsGraphic(r) && r != utf8.RuneError
}

// next returns the character that data starts with, or a size of 0.
func (c *Charset) next(data []byte) (r rune, size int) {
	first := data[0]
	switch {
	case c.single[first] != 0:
		return c.single[first], 1
	case c.double[first] != nil && len(data) > 1 && c.double[first][data[1]] != 0:
		return c.double[first][data[1]], 2
	case c.isUTF8 && first >= utf8.RuneSelf:
		if r, size = utf8.DecodeRune(data); isText(r) {
			return r, size
		}
	}
	return 0, 0
}

// Match returns how many of data's first bytes spell a text, or 0.
func (c *Charset) Match(data []byte, text string) (size int) {
	for _, want := range text {
		if size == len(data) {
			return 0
		}
		r, n := c.next(data[size:])
		if n == 0 || r != want {
			return 0
		}
		size += n
	}
	return size
}
