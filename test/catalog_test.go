package whole_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

var update = flag.Bool("update", false, "rewrite docs/formats.md")

// TestFormatTable makes the table in the docs from the list, and finds each format's page by the id in it.
func TestFormatTable(t *testing.T) {
	pages := make(map[string]string)
	for _, file := range testkit.Must(filepath.Glob("../docs/formats/*.md")) {
		for line := range strings.Lines(string(readFile(file))) {
			if ids, found := strings.CutPrefix(line, "Formats: "); found {
				for id := range strings.FieldsSeq(ids) {
					pages[strings.Trim(id, "`,.")] = "formats/" + filepath.Base(file)
				}
			}
		}
	}
	table := "| Id | Format | Kind | Opens | Converts | Writes | Evidence |\n| --- | --- | --- | --- | --- | --- | --- |\n"
	yes := map[bool]string{true: "yes"}
	for _, f := range trowel.Formats() {
		if pages[f.ID] == "" {
			t.Errorf("no page in docs/formats has %s in its line \"Formats: \"", f.ID)
		}
		converts := yes[f.Decodes || len(f.Targets) > 0]
		if f.Copied {
			converts = "copies"
		}
		var writes []string
		for i, can := range []bool{f.Edits || f.Rebuilds, f.Encodes, f.Packs} {
			if can {
				writes = append(writes, []string{"rebuild", "encode", "pack"}[i])
			}
		}
		table += fmt.Sprintf("| [`%s`](%s) | %s | %s | %s | %s | %s | %s |\n",
			f.ID, pages[f.ID], f.Title, f.Kind, yes[f.Members], converts, strings.Join(writes, ", "), f.Evidence)
	}
	lead, have, _ := strings.Cut(strings.ReplaceAll(string(readFile("../docs/formats.md")), "\r\n", "\n"), "| Id |")
	if *update {
		testkit.Write(t, "../docs", "formats.md", []byte(lead+table))
	} else if "| Id |"+have != table {
		t.Error("docs/formats.md is out of date; run: go test ./test -run FormatTable -update")
	}
}
