package cli_test

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// guideArchive has a header, deflated members and a table last.
func guideArchive() []byte {
	le := binary.LittleEndian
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
		table = append(table, append([]byte(name), make([]byte, 16)...)[:16]...)
		table = le.AppendUint32(le.AppendUint32(le.AppendUint32(table, uint32(12+len(body))), uint32(packed.Len())), uint32(text.Len()))
		body = append(body, packed.Bytes()...)
	}
	header := le.AppendUint32(le.AppendUint32([]byte("GDAT"), uint32(len(names))), uint32(12+len(body)))
	return bytes.Join([][]byte{header, body, table}, nil)
}

// TestUnknownArchiveGuide runs the commands, and compares what they print with the text blocks, in which "..." is anything.
// The first description is what probe must write, and the second is the reader's correction.
func TestUnknownArchiveGuide(t *testing.T) {
	guide := testkit.Must(os.ReadFile(filepath.Join(testkit.Root(t), "docs", "work-out-an-unknown-archive.md")))
	t.Chdir(t.TempDir())
	translation := strings.Repeat("Es war einmal ein Spiel, das niemand lesen konnte.\n", 90)
	testkit.Write(t, ".", "GAME.DAT", guideArchive())
	testkit.Write(t, ".", "intro.txt", []byte(translation))
	run := func(line string) string {
		words := strings.Fields(line)
		return string(testkit.Run(t, words[0], words[1:]...))
	}
	var printed string
	descriptions := 0
	for _, block := range regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(strings.ReplaceAll(string(guide), "\r", ""), -1) {
		switch block[1] {
		case "sh":
			for line := range strings.Lines(block[2]) {
				printed = run(line)
			}
		case "text":
			if !regexp.MustCompile("(?s)^" + strings.ReplaceAll(regexp.QuoteMeta(block[2]), `\.\.\.`, ".*") + "$").MatchString(printed) {
				t.Errorf("the guide shows\n%s\nand the command prints\n%s", block[2], printed)
			}
		case "python":
			if descriptions++; descriptions > 1 {
				testkit.Write(t, ".", "game.star", []byte(block[2]))
			} else if written := string(testkit.Must(os.ReadFile("game.star"))); written != block[2] {
				t.Errorf("the guide shows\n%s\nand probe writes\n%s", block[2], written)
			}
		}
	}
	if run("trowel cat --using game.star NEW.DAT/INTRO.TXT") != translation {
		t.Error("the new archive does not hold the translation")
	}
	if run("trowel cat --using game.star NEW.DAT/CREDITS.TXT") != run("trowel cat --using game.star GAME.DAT/CREDITS.TXT") {
		t.Error("a member that moved has changed")
	}
}
