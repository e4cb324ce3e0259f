// Package translate_test tries strings, signing and patches through the public package.
package translate_test

import (
	"bytes"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/testkit"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"3dt": standIn}) }

func newTree(t *testing.T, set map[string]string) *trowel.Tree {
	tree := testkit.Must(trowel.NewTree(trowel.Options{Set: set}))
	t.Cleanup(func() { tree.Close() })
	return tree
}

func open(t *testing.T, path string) *trowel.Node { return testkit.Must(newTree(t, nil).Open(path)) }

func inMemory(tree *trowel.Tree, name string, data []byte) *trowel.Node {
	return tree.OpenReader(name, bytes.NewReader(data), int64(len(data)))
}

func read(path string) []byte { return testkit.Must(os.ReadFile(path)) }

func bytesOf(n *trowel.Node) []byte { return testkit.Must(io.ReadAll(n.Reader())) }

func discOf(files map[string][]byte) []byte {
	var members []format.Member
	for _, path := range slices.Sorted(maps.Keys(files)) {
		members = append(members, format.MemberOf(path, files[path]))
	}
	var image bytes.Buffer
	testkit.Must(0, opera.Write(&image, members))
	return image.Bytes()
}

func replacing(t *testing.T, source *trowel.Node, path string, data []byte) trowel.Edits {
	with := open(t, testkit.Write(t, t.TempDir(), "new", data))
	edit := trowel.Edit{Action: trowel.ActionReplace, Path: path, With: with, Raw: true}
	return testkit.Must(trowel.NewEdits(source).Apply(t.Context(), edit))
}

// saved returns the files of an output, which never touch the disk.
func saved(t *testing.T, edits trowel.Edits, out string, options trowel.WriteOptions) (map[string][]byte, *trowel.Written, error) {
	files := make(map[string][]byte)
	options.Put = func(name string, content *io.SectionReader) (err error) {
		files[name], err = io.ReadAll(content)
		return err
	}
	written, err := edits.Save(t.Context(), out, options)
	return files, written, err
}

// asCue packs a disc's files in raw sectors, unsigned, and returns the path of the sheet.
func asCue(t *testing.T, image []byte) string {
	sheet := filepath.Join(t.TempDir(), "game.cue")
	testkit.Must(trowel.Pack(t.Context(), inMemory(newTree(t, nil), "game.iso", image), "cue", sheet, trowel.WriteOptions{Unsigned: true}))
	return sheet
}
