package text

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// Encode returns content in the character set that the option gives, or names the characters that it lacks.
func Encode(w *format.Writing, content string, charset format.Option) ([]byte, error) {
	name := w.Option(charset)
	if data, err := Charsets[name].NewEncoder().Bytes([]byte(content)); err == nil {
		return data, nil
	}
	content = norm.NFC.String(content) // some editors save é as e and an accent
	encoder := Charsets[name].NewEncoder()
	if data, err := encoder.Bytes([]byte(content)); err == nil {
		return data, nil
	}
	has := func(r rune) bool {
		_, err := encoder.String(string(r))
		return err == nil
	}
	return nil, fault.DoesNotFit("%s has no %s; --set %s=NAME writes another character set", name, lacking(content, has), charset.Key)
}

// lacking names the first characters of content that a set does not have, and counts the others.
func lacking(content string, has func(rune) bool) string {
	const shown = 10
	var places []string
	seen := make(map[rune]bool)
	for n, line := range strings.Split(content, "\n") {
		for _, r := range line {
			if !seen[r] && !has(r) {
				places = append(places, fmt.Sprintf("%q (%U) in line %d", r, r, n+1))
			}
			seen[r] = true
		}
	}
	if more := len(places) - shown; more > 0 {
		places = append(places[:shown], fmt.Sprintf("and %d more", more))
	}
	return strings.Join(places, ", ")
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf })
}

var marks = map[string]encoding.Encoding{
	utf8Mark:   unicode.UTF8BOM,
	"\xFF\xFE": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xFE\xFF": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// Write is the reverse of Read. It keeps the original's line ends, byte-order mark and end-of-file bytes.
func Write(w *format.Writing, edit format.Edit, charset format.Option) error {
	edited, err := edit.Text()
	if err != nil {
		return err
	}
	if w.Original == nil {
		data, err := Encode(w, edited.Content, charset)
		return fault.Join(err, w.Put(data))
	}
	stored, err := w.Original.Bytes()
	if err != nil {
		return err
	}
	if format.IsRichText(edited.Content) && !format.IsRichText(string(stored)) {
		return fault.Unsupported("it is RTF, whose markup would go into the game; save it as plain text")
	}
	then, unread := decode(string(stored), w.Original.Option(charset))
	if unread != nil && strings.ContainsRune(edited.Content, utf8.RuneError) {
		return fault.DoesNotFit("it has U+FFFD in place of the original's letters; convert it again with --set %s=NAME", charset.Key)
	}
	if unread != nil && !isASCII(edited.Content) && !w.IsSet(charset) {
		return fault.DoesNotFit("the original is not %s, so the game expects another character set; name it with --set %s=NAME",
			w.Option(charset), charset.Key)
	}
	if isASCII(string(stored)) && !isASCII(edited.Content) && w.Option(charset) == "utf-8" && !w.IsSet(charset) {
		others := lacking(edited.Content, func(r rune) bool { return r < utf8.RuneSelf })
		return fault.DoesNotFit("the original is ASCII, which does not tell how the game stores %s; "+
			"name its character set with --set %s=NAME", others, charset.Key)
	}
	body := strings.TrimRight(then, endOfFile)
	content := format.WithLineEnds(edited.Content, body) + then[len(body):]
	for mark, marked := range marks {
		if w.Original.Has(0, mark) && w.Option(charset) == w.Original.Option(charset) {
			data, err := marked.NewEncoder().Bytes([]byte(content))
			return fault.Join(err, w.Put(data))
		}
	}
	if _, err := Encode(w, edited.Content, charset); err != nil { // for the numbers of its lines
		return err
	}
	data, err := Encode(w, content, charset)
	return fault.Join(err, w.Put(data))
}
