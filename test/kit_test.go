// Package whole_test tries the whole product through its public package.
package whole_test

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func newTree(t testing.TB, options trowel.Options) *trowel.Tree {
	tree := testkit.Must(trowel.NewTree(options))
	t.Cleanup(tree.Close)
	return tree
}

func open(t testing.TB, path string) *trowel.Node {
	t.Helper()
	return openUnder(t, trowel.Options{}, path)
}

func openUnder(t testing.TB, options trowel.Options, path string) *trowel.Node {
	t.Helper()
	node, err := newTree(t, options).Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func nodeOf(t testing.TB, data []byte) *trowel.Node {
	return newTree(t, trowel.Options{}).OpenReader("unknown", bytes.NewReader(data), int64(len(data)))
}

func convert(t *testing.T, path, out string, options trowel.ConvertOptions) *trowel.Report {
	t.Helper()
	report, err := trowel.Convert(t.Context(), []*trowel.Node{open(t, path)}, out, options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func extract(t *testing.T, path, out string, options trowel.ExtractOptions) *trowel.Report {
	return testkit.Must(trowel.Extract(t.Context(), []*trowel.Node{open(t, path)}, out, options))
}

func pack(t *testing.T, path, id, out string) (*trowel.Written, error) {
	return trowel.Pack(t.Context(), open(t, path), id, out, trowel.WriteOptions{})
}

func export(t testing.TB, node *trowel.Node, target string) (files [][]byte) {
	t.Helper()
	_, err := node.Export(t.Context(), []string{target}, func(_ string, content *io.SectionReader) error {
		files = append(files, testkit.Must(io.ReadAll(content)))
		return nil
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("%d files of %s: %v", len(files), target, err)
	}
	return files
}

func members(t testing.TB, node *trowel.Node) (contents [][]byte) {
	t.Helper()
	err := fs.WalkDir(node.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = fs.ReadFile(node.FS(), path)
			contents = append(contents, data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func outputs(report *trowel.Report) (all []string) {
	for _, asset := range report.Assets {
		all = append(all, asset.Outputs...)
	}
	return all
}

func failedPaths(report *trowel.Report) (paths []string) {
	for _, asset := range report.Failed() {
		_, below, _ := strings.Cut(asset.Path, "/")
		paths = append(paths, below)
	}
	return paths
}

func readFile(path string) []byte { return testkit.Must(os.ReadFile(path)) }

// snapshot returns a digest of each file below a folder.
func snapshot(dir string) map[string]string {
	files := make(map[string]string)
	fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, _ error) error {
		if entry.Type().IsRegular() {
			files[path] = testkit.Sum(testkit.Must(os.ReadFile(filepath.Join(dir, path))))
		}
		return nil
	})
	return files
}

// filesIn returns the slash-separated paths of the files below dir, sorted.
func filesIn(dir string) []string { return slices.Sorted(maps.Keys(snapshot(dir))) }
