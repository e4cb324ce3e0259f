// Package charset reads bytes one character at a time, for searches that must know the offset of each.
package charset

import (
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// A Table holds the characters of one set that a search wants. It is safe for concurrent use.
type Table struct {
	single [256]rune       // 0 for no character
	double [256]*[256]rune // by the first byte and the second
	isUTF8 bool
	wanted func(rune) bool
}

// New takes UTF-8, or a superset of ASCII with one or two bytes to a character. A nil set is ASCII alone.
// U+0000 and U+FFFD are never wanted.
func New(set encoding.Encoding, wanted func(rune) bool) *Table {
	t := &Table{isUTF8: set == unicode.UTF8, wanted: wanted}
	for r := range rune(utf8.RuneSelf) {
		if wanted(r) {
			t.single[r] = r
		}
	}
	if set == nil || t.isUTF8 {
		return t
	}
	decoder := set.NewDecoder()
	decode := func(data ...byte) rune {
		text, _ := decoder.Bytes(data) // what is no character comes out as U+FFFD
		if r, size := utf8.DecodeRune(text); size == len(text) && t.has(r) {
			return r
		}
		return 0
	}
	for first := utf8.RuneSelf; first < 256; first++ {
		t.single[first] = decode(byte(first))
		if t.single[first] != 0 {
			continue
		}
		t.double[first] = new([256]rune)
		for second := range 256 {
			t.double[first][second] = decode(byte(first), byte(second))
		}
	}
	return t
}

func (t *Table) has(r rune) bool { return r != utf8.RuneError && t.wanted(r) }

// Next returns the character that data starts with, or a size of 0. data must not be empty.
func (t *Table) Next(data []byte) (r rune, size int) {
	first := data[0]
	switch {
	case t.single[first] != 0:
		return t.single[first], 1
	case t.double[first] != nil && len(data) > 1 && t.double[first][data[1]] != 0:
		return t.double[first][data[1]], 2
	case t.isUTF8 && first >= utf8.RuneSelf:
		if r, size := utf8.DecodeRune(data); t.has(r) {
			return r, size
		}
	}
	return 0, 0
}

// Match returns how many of data's first bytes spell a text, or 0.
func (t *Table) Match(data []byte, text string) (size int) {
	for _, want := range text {
		if size == len(data) {
			return 0
		}
		r, n := t.Next(data[size:])
		if n == 0 || r != want {
			return 0
		}
		size += n
	}
	return size
}

// IsUTF8 reports whether the bytes are already text as Go keeps it.
func (t *Table) IsUTF8() bool { return t.isUTF8 }

// Spellings returns every way to store a character. Shift-JIS has two for some.
func (t *Table) Spellings(r rune) (all []string) {
	switch {
	case r == 0:
		return nil
	case t.isUTF8:
		return []string{string(r)}
	}
	for first, seconds := range t.double {
		if t.single[first] == r {
			all = append(all, string([]byte{byte(first)}))
		}
		if seconds == nil {
			continue
		}
		for second, double := range seconds {
			if double == r {
				all = append(all, string([]byte{byte(first), byte(second)}))
			}
		}
	}
	return all
}
