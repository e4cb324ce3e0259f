package trowel_test

import (
	"flag"
	"fmt"
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

// layers is the table of docs/architecture.md. The first pattern that matches a package gives what it may import.
var layers = func() [][2]string {
	const (
		base   = "media internal/fault internal/names internal/spool internal/program "
		codecs = base + "internal/binio internal/codec/* "
		modern = codecs + "internal/modern/* internal/render internal/disasm internal/disasm/* "
		format = modern + "internal/format "
		jobs   = format + "internal/formats internal/export internal/outdir internal/probe internal/probe/* internal/inspect internal/tree internal/convert internal/rebuild "
		fronts = ". media internal/fault internal/names internal/outdir internal/tree internal/sample internal/server web "
	)
	return [][2]string{
		{"media", ""}, {"internal/fault", ""}, {"internal/names", ""}, {"internal/spool", ""},
		{"internal/program", ""},
		{"internal/binio", "internal/fault"},
		{"internal/outdir", base},
		{"internal/codec/*", "internal/fault internal/binio internal/codec/*"},
		{"internal/modern/*", modern}, {"internal/render", modern}, {"internal/disasm", modern}, {"internal/disasm/*", modern},
		{"internal/format", base + "internal/binio"},
		{"internal/formats/*/*", format + "internal/formats/*/*"},
		{"internal/formats", "internal/format internal/formats/*/* internal/probe"},
		{"internal/export", format}, {"internal/inspect", format}, {"internal/testkit", format},
		{"internal/probe", format + "internal/probe/*"}, {"internal/probe/*", format + "internal/probe/*"},
		{"internal/sample", format + "internal/formats/*/*"},
		{"internal/tree", format}, {"internal/convert", jobs}, {"internal/rebuild", jobs}, {".", jobs},
		{"internal/cli", fronts + "internal/modern/png internal/render"}, {"internal/server", fronts + "internal/modern/png internal/spool"}, {"web", ""},
		{"cmd/trowel", "internal/cli"}, {"internal/release", "internal/cli"},
	}
}()

func TestImportsFollowTheLayers(t *testing.T) {
	const module = "github.com/trowel/trowel"
	checked := 0
	filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		_, noModule := os.Stat(filepath.Join(dir, "go.mod"))
		if name := entry.Name(); dir != "." && (noModule == nil || name[0] == '.' || name == "node_modules" || name == "testdata") {
			return fs.SkipDir
		}
		pkg, _ := build.ImportDir(dir, 0)
		if dir = filepath.ToSlash(dir); len(pkg.GoFiles) == 0 {
			return nil
		}
		layer := slices.IndexFunc(layers, func(l [2]string) bool { return testkit.Must(path.Match(l[0], dir)) })
		if checked++; layer < 0 {
			t.Errorf("%s has no place in the layers", dir)
			return nil
		}
		for _, imported := range pkg.Imports {
			rest, ours := strings.CutPrefix(imported, module)
			allows := func(pattern string) bool { return testkit.Must(path.Match(pattern, path.Clean("."+rest))) }
			if ours && !slices.ContainsFunc(strings.Fields(layers[layer][1]), allows) {
				t.Errorf("%s may not import %s", dir, imported)
			}
		}
		return nil
	})
	if checked < 20 {
		t.Errorf("only %d packages were found", checked)
	}
}

var update = flag.Bool("update", false, "rewrite docs/formats.md")

// TestFormatTable makes the table in the docs from the list, and finds each format's page by the id in it.
func TestFormatTable(t *testing.T) {
	pages := make(map[string]string)
	for _, file := range testkit.Must(filepath.Glob("docs/formats/*.md")) {
		for line := range strings.Lines(string(testkit.Must(os.ReadFile(file)))) {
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
		table += fmt.Sprintf("| [`%s`](%s) | %s | %s | %s | %s | %s | %s |\n", f.ID, pages[f.ID], f.Title, f.Kind, yes[f.Members], converts, strings.Join(writes, ", "), f.Evidence)
	}
	lead, have, _ := strings.Cut(strings.ReplaceAll(string(testkit.Must(os.ReadFile("docs/formats.md"))), "\r\n", "\n"), "| Id |")
	if *update {
		testkit.Write(t, "docs", "formats.md", []byte(lead+table))
	} else if "| Id |"+have != table {
		t.Error("docs/formats.md is out of date; run: go test . -run FormatTable -update")
	}
}
