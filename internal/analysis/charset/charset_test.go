package charset

import (
	"slices"
	"testing"
	"unicode"

	"golang.org/x/text/encoding/japanese"
)

func TestATableHasOnlyWhatIsWanted(t *testing.T) {
	table := New(japanese.ShiftJIS, unicode.IsLetter)
	for data, want := range map[string]int{"a": 1, "\x95\x5C": 2, "\xB1": 1, "7": 0, "\x81\x48": 0, "\x95": 0, "\x00": 0} {
		if _, size := table.Next([]byte(data)); size != want {
			t.Errorf("%q starts with a letter of %d bytes, want %d", data, size, want)
		}
	}
}

func TestShiftJISSpellsSomeCharactersInSeveralWays(t *testing.T) {
	table := New(japanese.ShiftJIS, unicode.IsGraphic)
	for r, want := range map[rune][]string{'a': {"a"}, '表': {"\x95\x5C"}, '≒': {"\x81\xE0", "\x87\x90"}, 'é': nil} {
		if got := table.Spellings(r); !slices.Equal(got, want) {
			t.Errorf("%c is %q, want %q", r, got, want)
		}
	}
}
