package search

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/trowel/trowel/internal/formats/standard/text"
)

// A Pattern is what a search looks for: a text, or bytes.
type Pattern struct {
	text    *regexp.Regexp
	charset *charset

	bytes []byte
	wild  []bool // for each of bytes

	// anchor is bytes that every match has, so that most of a file needs only a quick look. It may be empty.
	anchor   []byte
	anchorAt int  // in bytes
	folded   bool // the anchor is in lower case, and stands for any case of ASCII
}

// longestPattern keeps a match within what two pieces of a file share.
const longestPattern = 4096

// Hex parses bytes such as "DE AD ?? EF", where ?? is any byte.
func Hex(digits string) (*Pattern, error) {
	digits = strings.NewReplacer("0x", "", `\x`, "", ",", "", ":", "").Replace(strings.ToLower(digits))
	p, run := new(Pattern), 0
	for word := range strings.FieldsSeq(digits) {
		for ; word != ""; word = word[2:] {
			pair := word[:min(len(word), 2)]
			b, err := hex.DecodeString(strings.Replace(pair, "??", "00", 1))
			if err != nil {
				return nil, fmt.Errorf("%q is no byte; write two hexadecimal digits for each, or ?? for any", pair)
			}
			p.bytes, p.wild = append(p.bytes, b...), append(p.wild, pair == "??")
			run++
			if pair == "??" {
				run = 0
			} else if run > len(p.anchor) {
				p.anchorAt = len(p.bytes) - run
				p.anchor = p.bytes[p.anchorAt:]
			}
		}
	}
	if len(p.anchor) == 0 || len(p.bytes) > longestPattern {
		return nil, fmt.Errorf("the pattern must have from 1 to %d bytes, and not only ??", longestPattern)
	}
	return p, nil
}

// Text parses a regular expression, or with fixed a plain text. An empty charsetName is UTF-8.
func Text(expression string, fixed, ignoreCase bool, charsetName string) (*Pattern, error) {
	if expression == "" || len(expression) > longestPattern {
		return nil, fmt.Errorf("the pattern must have from 1 to %d bytes", longestPattern)
	} else if !utf8.ValidString(expression) {
		return nil, errors.New("the pattern is not UTF-8; give bytes with --hex")
	}
	if composed := norm.NFC.String(expression); utf8.RuneCountInString(composed) < utf8.RuneCountInString(expression) {
		expression = composed // some keyboards give é as e and an accent
	}
	if fixed {
		expression = regexp.QuoteMeta(expression)
	}
	if _, err := regexp.Compile(expression); err != nil {
		return nil, fmt.Errorf("%w; -F takes the pattern as plain text", err)
	} else if ignoreCase {
		expression = "(?i)" + expression
	}
	p := &Pattern{text: regexp.MustCompile(expression)}
	if name := cmp.Or(text.UsualName(charsetName), "utf-8"); text.Charsets[name] == nil {
		return nil, fmt.Errorf("there is no character set %q", charsetName)
	} else if name != "utf-8" {
		p.charset = newCharset(text.Charsets[name])
	}
	parsed, _ := syntax.Parse(expression, syntax.Perl)
	return p, p.findAnchor(parsed, charsetName)
}

// findAnchor keeps the longest stretch of the literals that a match must have.
func (p *Pattern) findAnchor(re *syntax.Regexp, charsetName string) error {
	if re.Op == syntax.OpConcat || re.Op == syntax.OpCapture || re.Op == syntax.OpPlus || re.Op == syntax.OpRepeat && re.Min > 0 {
		for _, sub := range re.Sub {
			if err := p.findAnchor(sub, charsetName); err != nil {
				return err
			}
		}
	}
	if re.Op != syntax.OpLiteral {
		return nil
	}
	var stretch []byte
	folds := re.Flags&syntax.FoldCase != 0
	for _, r := range re.Rune {
		spellings, cased := p.charset.spellings(r), folds && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r
		switch {
		case r < utf8.RuneSelf && endsRun(byte(r)):
			return fmt.Errorf("texts are searched line by line, so %q cannot match; give bytes with --hex", r)
		case spellings == nil && !cased:
			return fmt.Errorf("%s has no %q", charsetName, r)
		case cased || len(spellings) > 1:
			stretch = nil
		default:
			stretch = append(stretch, spellings[0]...)
		}
		if len(stretch) > len(p.anchor) {
			p.anchor, p.folded = stretch, folds
		}
	}
	if p.folded {
		p.anchor = lowerASCII(nil, p.anchor)
	}
	return nil
}

// endsRun is true of the control bytes that no text holds within a line.
func endsRun(b byte) bool { return b < ' ' && b != '\t' }

var lowerCase = func() (table [256]byte) {
	for b := range table {
		table[b] = byte(b)
		if b >= 'A' && b <= 'Z' {
			table[b] += 'a' - 'A'
		}
	}
	return table
}()

func lowerASCII(buffer, data []byte) []byte {
	buffer = append(buffer[:0], data...)
	for i, b := range buffer {
		buffer[i] = lowerCase[b]
	}
	return buffer
}
