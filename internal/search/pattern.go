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

	"golang.org/x/text/encoding"
	"golang.org/x/text/unicode/norm"

	"github.com/trowel/trowel/internal/analysis/charset"
	"github.com/trowel/trowel/internal/formats/standard/text"
)

// A Pattern is what a search looks for: a text, or bytes.
type Pattern struct {
	text       *regexp.Regexp
	characters *charset.Table

	bytes []byte
	wild  []bool // for each of bytes

	// anchor is bytes that every match has, so that most of a file needs only a quick look. It may be empty.
	anchor   []byte
	anchorAt int  // its index in a pattern of bytes
	folded   bool // the anchor is in lower case, and stands for any case of ASCII
}

// longestPattern keeps a match within what two pieces of a file share.
const longestPattern = 4096

// hexSeparators are what people put between bytes. They become spaces, so that "0x4,0x1" is not taken for 41.
var hexSeparators = strings.NewReplacer("0x", " ", `\x`, " ", ",", " ", ":", " ")

// Hex parses bytes such as "DE AD ?? EF", where ?? is any byte.
func Hex(digits string) (*Pattern, error) {
	p := new(Pattern)
	run := 0 // of bytes since the last ??
	for word := range strings.FieldsSeq(hexSeparators.Replace(strings.ToLower(digits))) {
		for ; word != ""; word = word[2:] {
			pair := word[:min(len(word), 2)]
			b, err := hex.DecodeString(strings.Replace(pair, "??", "00", 1))
			if err != nil {
				return nil, fmt.Errorf("%q is no byte; write two hexadecimal digits for each, or ?? for any", pair)
			}
			p.bytes = append(p.bytes, b...)
			p.wild = append(p.wild, pair == "??")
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
	}
	if !utf8.ValidString(expression) {
		return nil, errors.New("the pattern is not UTF-8; give bytes with --hex")
	}
	if composed := norm.NFC.String(expression); utf8.RuneCountInString(composed) < utf8.RuneCountInString(expression) {
		expression = composed // some keyboards give é as e and an accent
	}
	if fixed {
		expression = regexp.QuoteMeta(expression)
	}
	set := text.Charsets[cmp.Or(text.UsualName(charsetName), "utf-8")]
	if set == nil {
		return nil, fmt.Errorf("there is no character set %q", charsetName)
	}
	expression = asDecoded(expression, set)
	if _, err := regexp.Compile(expression); err != nil { // before (?i) is added, which the error would quote
		return nil, fmt.Errorf("%w; -F takes the pattern as plain text", err)
	}
	if ignoreCase {
		expression = "(?i)" + expression
	}
	compiled, err := regexp.Compile(expression) // which can be too large only now
	if err != nil {
		return nil, err
	}
	p := &Pattern{text: compiled, characters: charset.New(set, func(rune) bool { return true })}
	parsed, _ := syntax.Parse(expression, syntax.Perl) // as Compile has just done
	return p, p.findAnchor(parsed, charsetName)
}

// asDecoded respells the characters that a set writes like others, as Shift-JIS does the wave dash that macOS types.
func asDecoded(expression string, set encoding.Encoding) string {
	var respelled strings.Builder
	for _, r := range expression {
		character := string(r)
		if stored, err := set.NewEncoder().String(character); err == nil && r >= utf8.RuneSelf {
			decoded, _ := set.NewDecoder().String(stored) // a decoder replaces, and never fails
			character = regexp.QuoteMeta(decoded)
		}
		respelled.WriteString(character)
	}
	return respelled.String()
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
		spellings := p.characters.Spellings(r)
		cased := folds && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r // and the anchor folds only ASCII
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
