package whole_test

import (
	"go/build"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// A layerRow is a row of the table in docs/architecture.md, with its layers spelled out as patterns of packages.
type layerRow struct{ packages, mayImport []string }

func readLayers() (rows []layerRow) {
	words := func(cell string) []string { return strings.Fields(strings.NewReplacer("`", "", ",", "").Replace(cell)) }
	layers := make(map[string][]string)
	for line := range strings.Lines(string(readFile("docs/architecture.md"))) {
		if cells := strings.Split(line, "|"); len(cells) == 6 && strings.Contains(cells[2], "`") {
			layer := strings.TrimSpace(cells[1])
			layers[layer] = append(layers[layer], words(cells[2])...)
			rows = append(rows, layerRow{words(cells[2]), words(cells[4])})
		}
	}
	for i, row := range rows {
		for _, name := range row.mayImport {
			rows[i].mayImport = append(rows[i].mayImport, layers[name]...)
		}
	}
	return rows
}

func matchesAny(patterns []string, dir string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return testkit.Must(path.Match(pattern, dir)) })
}

func TestImportsFollowTheLayers(t *testing.T) {
	const module = "github.com/trowel/trowel"
	t.Chdir(testkit.Root(t))
	rows, checked := readLayers(), 0
	filepath.WalkDir(".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		_, noModule := os.Stat(filepath.Join(dir, "go.mod"))
		if name := entry.Name(); dir != "." && (noModule == nil || name[0] == '.' || name == "node_modules" || name == "testdata") {
			return fs.SkipDir
		}
		pkg, _ := build.ImportDir(dir, 0)
		if len(pkg.GoFiles) == 0 {
			return nil
		}
		checked++
		dir = filepath.ToSlash(dir)
		row := slices.IndexFunc(rows, func(r layerRow) bool { return matchesAny(r.packages, dir) })
		if row < 0 {
			t.Errorf("%s has no row in docs/architecture.md", dir)
			return nil
		}
		for _, imported := range pkg.Imports {
			rest, ours := strings.CutPrefix(imported, module)
			if ours && !matchesAny(rows[row].mayImport, path.Clean("."+rest)) {
				t.Errorf("%s may not import %s", dir, imported)
			}
		}
		return nil
	})
	if checked < 20 {
		t.Errorf("only %d packages were found", checked)
	}
}
