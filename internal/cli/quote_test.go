package cli

import "testing"

func TestAPastedPathIsOneWordAndRunsNothing(t *testing.T) {
	for _, c := range []struct{ path, unix, windows string }{
		{"game.iso/DATA", "game.iso/DATA", "game.iso/DATA"},
		{"-x", "./-x", "./-x"},
		{"Game (USA).iso/a&calc", "'Game (USA).iso/a&calc'", `"Game (USA).iso/a&calc"`},
		{"it's", `'it'\''s'`, `"it's"`},
		{"$(calc)", "'$(calc)'", "PATH"},
		{`a"&calc`, `'a"&calc'`, "PATH"},
		{"%TEMP%", "'%TEMP%'", "PATH"},
	} {
		if unix, windows := shellWord(c.path, "linux"), shellWord(c.path, "windows"); unix != c.unix || windows != c.windows {
			t.Errorf("%s becomes %s and %s, want %s and %s", c.path, unix, windows, c.unix, c.windows)
		}
	}
}
