package po

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trowel/trowel/internal/fault"
)

// Read reads a catalogue in the character set that its byte-order mark or its header gives.
func Read(data []byte) (*File, error) {
	if bytes.HasPrefix(data, []byte("\xDE\x12\x04\x95")) || bytes.HasPrefix(data, []byte("\x95\x04\x12\xDE")) {
		return nil, fault.Unsupported("it is a compiled catalogue (.mo); give the .po file that it was made from")
	}
	text, charset, err := decode(data)
	if err != nil {
		return nil, err
	}
	p := parser{file: new(File)}
	for line := range strings.Lines(lineEnds.Replace(text)) {
		p.line++
		if !utf8.ValidString(line) {
			return nil, fault.Damaged("line %d cannot be read as %s; save the file as UTF-8", p.line, charset)
		}
		if err := p.take(strings.TrimSpace(line)); err != nil {
			return nil, fault.Damaged("line %d: %w", p.line, err)
		}
	}
	if p.last != "" && p.last != "msgstr" {
		return nil, fault.Damaged("line %d: the entry has no msgstr", p.entry.Line)
	}
	p.finish()
	return p.file, nil
}

var (
	lineEnds      = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	statedCharset = regexp.MustCompile(`(?i)"Content-Type:[^"]*charset=([-\w]+)`)
	charsets      = map[string]encoding.Encoding{
		"ISO-8859-1": charmap.ISO8859_1, "ISO-8859-2": charmap.ISO8859_2, "ISO-8859-15": charmap.ISO8859_15, "KOI8-R": charmap.KOI8R,
		"CP1250": charmap.Windows1250, "CP1251": charmap.Windows1251, "CP1252": charmap.Windows1252,
		"SHIFT_JIS": japanese.ShiftJIS, "CP932": japanese.ShiftJIS, "EUC-JP": japanese.EUCJP,
	}
)

// decode also returns the name of the character set. It leaves one that it does not know as it is, which does for ASCII.
func decode(data []byte) (text, charset string, err error) {
	charset = "UTF-8"
	if match := statedCharset.FindSubmatch(data); match != nil {
		charset = strings.Replace(strings.ToUpper(string(match[1])), "WINDOWS-", "CP", 1)
	}
	stated := cmp.Or(charsets[charset], encoding.Nop)
	decoded, _, err := transform.Bytes(unicode.BOMOverride(stated.NewDecoder()), data)
	return string(decoded), charset, err
}

type parser struct {
	file  *File
	line  int
	entry Entry
	last  string             // the entry's last keyword
	texts [3]strings.Builder // by the number of their keyword
}

var keywords = map[string]int{"msgctxt": 0, "msgid": 1, "msgstr": 2}

func (p *parser) take(line string) error {
	line, obsolete := strings.CutPrefix(line, "#~")
	if obsolete {
		line = strings.TrimSpace(line)
	}
	switch {
	case line == "" || obsolete && line[0] == '|':
		return nil
	case line[0] == '#':
		p.comment(line)
		return nil
	case line[0] != '"':
		end := strings.IndexAny(line+" ", " \t\"")
		if err := p.begin(line[:end]); err != nil {
			return err
		}
		line = strings.TrimSpace(line[end:])
		p.entry.Obsolete = obsolete
	case p.last == "":
		return errors.New("a text stands before any msgid")
	}
	return unquote(&p.texts[keywords[p.last]], line)
}

func (p *parser) comment(line string) {
	if p.last == "msgstr" {
		p.finish()
	}
	switch mark := (line + " ")[1]; mark {
	case ',':
		p.entry.Flags = append(p.entry.Flags, strings.Fields(strings.ReplaceAll(line[2:], ",", " "))...)
	case '.':
		p.entry.Notes = append(p.entry.Notes, strings.TrimSpace(line[2:]))
	case ':', '|': // places in source code and earlier texts, which only gettext's own tools use
	default:
		p.entry.Comments = append(p.entry.Comments, strings.TrimPrefix(line[1:], " "))
	}
}

func (p *parser) begin(keyword string) error {
	if _, known := keywords[keyword]; !known {
		return fmt.Errorf("%.40q is not msgctxt, msgid or msgstr", keyword)
	}
	if p.last == "msgstr" {
		p.finish()
	}
	if (keyword == "msgstr") != (p.last == "msgid") || keyword == p.last {
		return fmt.Errorf("%s is out of place; an entry is a msgctxt, a msgid and a msgstr", keyword)
	}
	p.last, p.entry.Line = keyword, p.line
	return nil
}

func (p *parser) finish() {
	e := p.entry
	e.Context = p.texts[0].String()
	e.ID = p.texts[1].String()
	e.Translation = p.texts[2].String()
	switch {
	case e.ID != "" || e.Context != "":
		p.file.Entries = append(p.file.Entries, e)
	case p.last != "" && !e.Obsolete:
		p.file.Comments = e.Comments
		for line := range strings.Lines(e.Translation) {
			if name, value, found := strings.Cut(line, ":"); found {
				p.file.Header = append(p.file.Header, Field{strings.TrimSpace(name), strings.TrimSpace(value)})
			}
		}
	}
	*p = parser{file: p.file, line: p.line}
}

var numberEscapes = regexp.MustCompile(`^\\(?:([0-3][0-7]{2}|[0-7]{1,2})|x([0-9A-Fa-f]{1,2}))`)

// numberEscape reads a byte that is written as \351 or \xE9. The size is 0 if the text starts with neither.
func numberEscape(text string) (b byte, size int) {
	match := numberEscapes.FindStringSubmatch(text)
	if match == nil {
		return 0, 0
	}
	digits, base := match[1], 8
	if digits == "" {
		digits, base = match[2], 16
	}
	value, _ := strconv.ParseUint(digits, base, 8) // the pattern allows nothing else
	return byte(value), len(match[0])
}

// unquote adds the text of a line, which may have several in quotes.
func unquote(to *strings.Builder, line string) error {
	inside := false
	for ; line != ""; line = line[1:] {
		switch c := line[0]; {
		case c == '"':
			inside = !inside
		case !inside && c != ' ' && c != '\t':
			return errors.New(`text stands outside the quotes; write a quote within them as \"`)
		case !inside:
		case c != '\\' || len(line) == 1:
			to.WriteByte(c)
		case strings.IndexByte(escapes, line[1]) >= 0:
			to.WriteByte(escaped[strings.IndexByte(escapes, line[1])])
			line = line[1:]
		default:
			b, size := numberEscape(line)
			if size == 0 {
				return fmt.Errorf(`%.2q is no escape; write a backslash as \\`, line)
			}
			to.WriteByte(b)
			line = line[size-1:]
		}
	}
	if inside {
		return errors.New("the closing quote is missing")
	}
	return nil
}
