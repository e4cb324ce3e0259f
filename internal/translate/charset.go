package translate

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/trowel/trowel/internal/analysis/charset"
	"github.com/trowel/trowel/internal/analysis/literals"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
)

// ascii stands where nobody has named a character set, as a game's is not guessed.
const ascii = "ascii"

// namedCharset returns the one that the user has set, or "".
func namedCharset(settings format.Settings) string { return text.UsualName(settings["charset"]) }

func newCharset(name string) (*charset.Table, error) {
	if text.Charsets[name] == nil && name != ascii {
		return nil, fault.Unsupported("Trowel knows no character set %.40q", name)
	}
	return literals.NewCharset(text.Charsets[name]), nil
}

// mostLacking is how many characters an error names.
const mostLacking = 10

// encode gives what it can of a text, with a byte for each character that the set lacks, and names those.
func encode(content, set string) (data []byte, err error) {
	var lacking []string
	// Some editors save é as e and an accent. Composing all texts would turn some kanji into their kin.
	if set == "utf-8" || strings.ContainsFunc(content, func(r rune) bool { return encodeRune(r, set) == nil }) {
		content = norm.NFC.String(content)
	}
	for _, r := range content {
		encoded := encodeRune(r, set)
		if encoded == nil {
			encoded = []byte{'?'}
			if name := fmt.Sprintf("%q (%U)", r, r); len(lacking) < mostLacking && !slices.Contains(lacking, name) {
				lacking = append(lacking, name)
			}
		}
		data = append(data, encoded...)
	}
	switch {
	case lacking == nil:
		return data, nil
	case set == ascii:
		return data, fmt.Errorf("ASCII has no %s (--set charset=NAME names the set of the game's font)", strings.Join(lacking, ", "))
	}
	return data, fmt.Errorf("%s has no %s", set, strings.Join(lacking, ", "))
}

// encodeRune returns nil for a character that the set lacks, or that no string can hold.
func encodeRune(r rune, set string) []byte {
	switch {
	case r == 0 || r == utf8.RuneError || r >= utf8.RuneSelf && set == ascii:
		return nil
	case r < utf8.RuneSelf:
		return []byte{byte(r)}
	}
	data, err := text.Charsets[set].NewEncoder().Bytes([]byte(string(r)))
	if err != nil {
		return nil
	}
	return data
}
