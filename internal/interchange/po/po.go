// Package po reads and writes the catalogues of GNU gettext, without plural forms.
package po

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
)

// A File is a catalogue.
type File struct {
	// Comments stand above the header.
	Comments []string
	Header   []Field
	Entries  []Entry
}

// A Field is a line of the header.
type Field struct{ Name, Value string }

// An Entry is a text and its translation.
type Entry struct {
	Context, ID, Translation string
	// Comments are the translator's, and Notes those of the program that made the catalogue.
	Comments, Notes []string
	Flags           []string
	Obsolete        bool
	Line            int // of a file that was read
}

// Get returns a field of the header, or "".
func (f *File) Get(name string) string {
	for _, field := range f.Header {
		if strings.EqualFold(field.Name, name) {
			return field.Value
		}
	}
	return ""
}

// Set changes or adds a field of the header.
func (f *File) Set(name, value string) {
	for i, field := range f.Header {
		if strings.EqualFold(field.Name, name) {
			f.Header[i].Value = value
			return
		}
	}
	f.Header = append(f.Header, Field{name, value})
}

// Write writes the catalogue in UTF-8.
func (f *File) Write(w io.Writer) error {
	out := bufio.NewWriter(w)
	var header strings.Builder
	for _, field := range f.Header {
		fmt.Fprintf(&header, "%s: %s\n", field.Name, oneLine.Replace(field.Value))
	}
	Entry{Comments: f.Comments, Translation: header.String()}.write(out)
	for _, entry := range f.Entries {
		out.WriteByte('\n')
		entry.write(out)
	}
	return out.Flush()
}

var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

func (e Entry) write(out *bufio.Writer) {
	comment := func(mark string, lines ...string) {
		for _, line := range lines {
			fmt.Fprintln(out, strings.TrimRight(mark+" "+oneLine.Replace(line), " "))
		}
	}
	comment("#", e.Comments...)
	comment("#.", e.Notes...)
	if len(e.Flags) > 0 {
		comment("#,", strings.Join(e.Flags, ", "))
	}
	prefix := ""
	if e.Obsolete {
		prefix = "#~ "
	}
	if e.Context != "" {
		writeText(out, prefix, "msgctxt", e.Context)
	}
	writeText(out, prefix, "msgid", e.ID)
	writeText(out, prefix, "msgstr", e.Translation)
}

// writeText gives each line of a text one of the file, as gettext does.
func writeText(out *bufio.Writer, prefix, keyword, text string) {
	if !strings.Contains(strings.TrimSuffix(text, "\n"), "\n") {
		fmt.Fprintf(out, "%s%s %s\n", prefix, keyword, quote(text))
		return
	}
	fmt.Fprintf(out, "%s%s \"\"\n", prefix, keyword)
	for line := range strings.Lines(text) {
		fmt.Fprintf(out, "%s%s\n", prefix, quote(line))
	}
}

// The characters that have a short escape, and the letters of those.
const escaped, escapes = "\"\\\n\r\t\a\b\f\v", `"\nrtabfv`

// quote also escapes the bytes that are not UTF-8, as one that a translator wrote as \xE9, or the file could not be read again.
func quote(text string) string {
	quoted := []byte{'"'}
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		switch short := strings.IndexByte(escaped, text[0]); {
		case short >= 0:
			quoted = append(quoted, '\\', escapes[short])
		case r < ' ' || r == 0x7F || r == utf8.RuneError && size == 1:
			quoted = fmt.Appendf(quoted, `\%03o`, text[0])
		default:
			quoted = append(quoted, text[:size]...)
		}
		text = text[size:]
	}
	return string(append(quoted, '"'))
}
