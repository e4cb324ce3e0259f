package cli

import (
	"fmt"
	"io/fs"
	"testing"
)

func TestAQuoteThatABackslashEscapedIsNoticed(t *testing.T) {
	for arg, stray := range map[string]bool{`My Games"`: true, `My Games" -o out`: true, `My Games`: false, `say "hi"`: false} {
		if hasStrayQuote([]string{"convert", arg}) != stray {
			t.Errorf("%s: want %v", arg, stray)
		}
	}
}

func TestAWildcardThatMatchesNothingIsNoInvalidName(t *testing.T) {
	invalid := fmt.Errorf("the path: %w", errInvalidName)
	if err := explainWildcards("*.iso", invalid); err.Error() != "*.iso: no file matches it" {
		t.Errorf("a wildcard gives %v", err)
	}
	if err := explainWildcards("a|b", invalid); err != invalid {
		t.Errorf("another invalid name gives %v", err)
	}
	if err := explainWildcards("game.iso/*.cel", fs.ErrNotExist); err != fs.ErrNotExist {
		t.Errorf("a path inside a disc gives %v", err)
	}
}
