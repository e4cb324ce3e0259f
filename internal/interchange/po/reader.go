package po

import (
	"bytes"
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
	text, err := decode(data)
	if err != nil {
		return nil, err
	}
	p := parser{file: new(File)}
	for line := range strings.SplitSeq(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), "\n") {
		p.line++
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
	statedCharset = regexp.MustCompile(`(?i)"Content-Type:[^"]*charset=([-\w]+)`)
	charsets      = map[string]encoding.Encoding{
		"ISO-8859-1": charmap.ISO8859_1, "ISO-8859-2": charmap.ISO8859_2, "ISO-8859-15": charmap.ISO8859_15, "KOI8-R": charmap.KOI8R,
		"CP1250": charmap.Windows1250, "CP1251": charmap.Windows1251, "CP1252": charmap.Windows1252,
		"SHIFT_JIS": japanese.ShiftJIS, "CP932": japanese.ShiftJIS, "EUC-JP": japanese.EUCJP,
	}
)

func decode(data []byte) (string, error) {
	name, stated := "UTF-8", encoding.Nop
	if match := statedCharset.FindSubmatch(data); match != nil {
		name = strings.Replace(strings.ToUpper(string(match[1])), "WINDOWS-", "CP", 1)
	}
	if known := charsets[name]; known != nil {
		stated = known
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(stated.NewDecoder()), data)
	for n, line := range bytes.Split(decoded, []byte("\n")) {
		if !utf8.Valid(line) {
			return "", fault.Damaged("line %d cannot be read as %s; save the file as UTF-8", n+1, name)
		}
	}
	return string(decoded), err
}

type parser struct {
	file  *File
	line  int
	entry Entry
	last  string // the entry's last keyword
	texts [3]strings.Builder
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
		line, p.entry.Obsolete = strings.TrimSpace(line[end:]), obsolete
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
	case ':', '|':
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
	e.Context, e.ID, e.Translation = p.texts[0].String(), p.texts[1].String(), p.texts[2].String()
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

var numberEscape = regexp.MustCompile(`^(?:([0-7]{1,3})|x([0-9A-Fa-f]{1,2}))`)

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
			match := numberEscape.FindStringSubmatch(line[1:min(len(line), 4)])
			if match == nil {
				return fmt.Errorf(`%.2q is no escape; write a backslash as \\`, line)
			}
			octal, _ := strconv.ParseUint(match[1], 8, 16)
			hex, _ := strconv.ParseUint(match[2], 16, 8)
			to.WriteByte(byte(octal | hex))
			line = line[len(match[0]):]
		}
	}
	if inside {
		return errors.New("the closing quote is missing")
	}
	return nil
}
