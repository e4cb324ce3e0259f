package cli_test

import (
	"bytes"
	"compress/zlib"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// guideArchive has a header, deflated members and a table last.
func guideArchive() []byte {
	var body, table []byte
	names := []string{"INTRO.TXT", "CASTLE.TXT", "FOREST.TXT", "HARBOUR.TXT", "MINES.TXT", "TOWER.TXT", "ENDING.TXT", "CREDITS.TXT"}
	for i, name := range names {
		var text, packed bytes.Buffer
		for line := range 20 + 13*i {
			fmt.Fprintf(&text, "Line %d of %s counts to %d.\n", line, name, line*line*(i+7))
		}
		w := zlib.NewWriter(&packed)
		w.Write(text.Bytes())
		w.Close()
		table = testkit.Little(table, name, make([]byte, 16-len(name)), 12+len(body), packed.Len(), text.Len())
		body = append(body, packed.Bytes()...)
	}
	return testkit.Little("GDAT", len(names), 12+len(body), body, table)
}

// The guide's first description is what probe must write, and the second is the reader's correction.
func TestWorkOutAnUnknownArchive(t *testing.T) {
	translation := strings.Repeat("Es war einmal ein Spiel, das niemand lesen konnte.\n", 90)
	files := map[string][]byte{"GAME.DAT": guideArchive(), "intro.txt": []byte(translation)}
	descriptions := 0
	follow(t, "work-out-an-unknown-archive.md", files, byHand{"python": func(description string) {
		descriptions++
		if descriptions == 1 {
			wantShown(t, description, testkit.Must(os.ReadFile("game.star")))
		} else {
			testkit.Write(t, ".", "game.star", []byte(description))
		}
	}})
	run := func(line string) string { return string(runLine(t, line, false)) }
	if run("trowel cat --using game.star NEW.DAT/INTRO.TXT") != translation {
		t.Error("the new archive does not hold the translation")
	}
	if run("trowel cat --using game.star NEW.DAT/CREDITS.TXT") != run("trowel cat --using game.star GAME.DAT/CREDITS.TXT") {
		t.Error("a member that moved has changed")
	}
}
