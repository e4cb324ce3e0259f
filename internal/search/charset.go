package search

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// A charset decodes bytes one character at a time, so that a match can be traced back to its offset. nil is UTF-8.
type charset struct {
	single [256]rune
	double map[[2]byte]rune
}

func newCharset(e encoding.Encoding) *charset {
	c, decoder := &charset{double: map[[2]byte]rune{}}, e.NewDecoder()
	one := func(data ...byte) rune {
		decoded, err := decoder.Bytes(data)
		if r, size := utf8.DecodeRune(decoded); err == nil && size == len(decoded) {
			return r
		}
		return utf8.RuneError
	}
	for first := range 256 {
		c.single[first] = one(byte(first))
		for second := 0; second < 256 && c.single[first] == utf8.RuneError; second++ {
			if r := one(byte(first), byte(second)); r != utf8.RuneError {
				c.double[[2]byte{byte(first), byte(second)}] = r
			}
		}
	}
	return c
}

// spellings returns every way to store a character. Shift-JIS has two for some.
func (c *charset) spellings(r rune) (all []string) {
	if c == nil {
		return []string{string(r)}
	}
	for b, single := range c.single {
		if single == r {
			all = append(all, string([]byte{byte(b)}))
		}
	}
	for pair, double := range c.double {
		if double == r {
			all = append(all, string(pair[:]))
		}
	}
	return all
}

// decode gives the text, and for each of its bytes and its end the offset in data, or nil where those are the same.
// No character reaches across an offset at which startsText is true, as stray bytes before a text would swallow its first letter.
func (c *charset) decode(data []byte, startsText func(at int) bool) (string, []int32) {
	if c == nil {
		return string(data), nil
	}
	var text strings.Builder
	offsets := make([]int32, 0, len(data)+1)
	for at := 0; at < len(data); {
		r, size := c.single[data[at]], 1
		if r == utf8.RuneError && at+1 < len(data) {
			if pair, found := c.double[[2]byte(data[at:])]; found && (startsText(at) || !startsText(at+1)) {
				r, size = pair, 2
			}
		}
		text.WriteRune(r)
		for len(offsets) < text.Len() {
			offsets = append(offsets, int32(at))
		}
		at += size
	}
	return text.String(), append(offsets, int32(len(data)))
}
