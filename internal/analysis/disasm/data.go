package disasm

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

// longestText bounds the search for a string's end, which starts anew at every word.
const longestText = 2048

func plainText(c byte) bool { return c >= ' ' && c <= '~' || c == '\n' || c == '\r' || c == '\t' }

func anyText(c byte) bool {
	return plainText(c) || c >= 0x80 && c < 0xFD || c == 0x1B || c == '\a' || c == '\b'
}

// textAt returns the string, without its final zero, that data starts with, or nil.
func textAt(data []byte, allowed func(byte) bool) []byte {
	for i, c := range data[:min(len(data), longestText)] {
		if c == 0 {
			return data[:i]
		} else if !allowed(c) {
			break
		}
	}
	return nil
}

// literal returns the string that the program seems to mean by an address.
func (l *Listing) literal(at uint32) []byte {
	if l.is(at&^3, isCode) || l.accessed[at] > 1 || l.isPointer(at&^3) {
		return nil
	}
	data := l.program.From(at)
	text := textAt(data, plainText)
	if text == nil { // letters of other scripts, which numbers resemble more easily
		text = textAt(data, anyText)
		if len(text) < 6 || !slices.ContainsFunc(text, plainText) {
			return nil
		}
	}
	// The first bytes of a float such as 0.5 or 10 read as "?" and "A ".
	if len(text) < 3 && (len(text) == 0 || !l.program.InCode(at&^3) || at%4 == 0 && text[0] >= '=' && text[0] <= 'D') {
		return nil
	}
	return text
}

// stringAt returns the quoted string at an address among the code, where it cannot change.
func (l *Listing) stringAt(at uint32) (string, bool) {
	if section := l.program.SectionAt(at); section == nil || !section.Code || l.symbols[at] != nil {
		return "", false
	}
	text := l.literal(at)
	return quote(text), text != nil
}

// quote writes a string as C and the assembler read it. Octal escapes, unlike hex ones, cannot swallow the next letter.
func quote(text []byte) string {
	quoted := append(make([]byte, 0, len(text)+4), '"')
	for _, c := range text {
		if i := strings.IndexByte("\"\\\n\r\t", c); i >= 0 {
			quoted = append(quoted, '\\', `"\nrt`[i])
		} else if plainText(c) {
			quoted = append(quoted, c)
		} else {
			quoted = append(quoted, '\\', '0'+c>>6, '0'+c>>3&7, '0'+c&7)
		}
	}
	return string(append(quoted, '"'))
}

// data lists a range that holds no code, with a label wherever something refers to it.
func (s *sheet) data(at, end uint32, imported bool) {
	labels := s.labels()
	next, _ := slices.BinarySearch(labels, at)
	for at < end {
		labelled := next < len(labels) && labels[next] == at
		if labelled {
			s.label(at)
			next++
		}
		stop := end
		if next < len(labels) {
			stop = min(stop, labels[next])
		}
		if data := s.program.From(at); data != nil {
			for rest := data[: stop-at : stop-at]; len(rest) > 0; labelled = false {
				s.Put(indent)
				size := s.item(at, rest, labelled)
				s.End(at, rest[:min(size, 4):min(size, 4)])
				at, rest = at+uint32(size), rest[size:]
			}
		} else if !imported {
			s.Put(indent, fmt.Sprint(".space  ", stop-at))
			s.End(at, nil)
		}
		at = stop
	}
}

// item writes the first thing in data, and returns its size.
func (s *sheet) item(at uint32, data []byte, labelled bool) int {
	if len(data) >= 4 && s.isPointer(at) {
		target := s.program.Word(at)
		s.Put(".long   ")
		s.address(target)
		if text, ok := s.stringAt(target); ok {
			s.comment(" ; ")
			s.Put(text)
		}
		return 4
	}
	text := textAt(data, plainText)
	if labelled {
		text = s.literal(at)
	} else if len(text) < 4 {
		text = nil
	}
	if text != nil && len(text) < len(data) {
		s.Put(".string ", quote(text))
		return len(text) + 1
	}
	size := 0
	for size < len(data) && data[size] == 0 && !s.isPointer(at+uint32(size)) {
		size++
	}
	if size < len(data) {
		size -= min(int(at+uint32(size))%4, size)
	}
	if size > 4 || size > 0 && size < 4 {
		s.Put(fmt.Sprint(".space  ", size))
		return size
	}
	if at%4 == 0 && len(data) >= 4 {
		s.Text = fmt.Appendf(s.Text, ".long   0x%x", data[:4])
		return 4
	}
	size = min(len(data), 4-int(at%4))
	s.Put(".byte   ")
	for _, c := range data[:size] {
		s.Text = fmt.Appendf(s.Text, "0x%02x, ", c)
	}
	s.Text = bytes.TrimSuffix(s.Text, []byte(", "))
	return size
}
