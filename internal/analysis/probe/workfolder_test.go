package probe_test

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"image"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats"
	"github.com/trowel/trowel/internal/testkit"
)

// packOf has a record of an offset, a size, a name in a folder and perhaps a checksum for each of eight members.
func packOf(summed bool) []byte {
	const count = 8
	var records, body []byte
	for n := range count {
		member := []byte(strings.Repeat(fmt.Sprintf("Line of text number %d.\n", n), 3+n*n))
		records = testkit.Bytes(records, fmt.Sprintf("DIR/PART%d.TXT\x00\x00\x00", n), 12+len(body), len(member))
		if summed {
			records = testkit.Bytes(records, int(crc32.ChecksumIEEE(member)))
		}
		body = append(body, member...)
	}
	return testkit.Bytes("PACK", count, 12+len(body), body, records)
}

func TestAGuessDoesNotLeaveChecksumsStale(t *testing.T) {
	tree := testkit.Must(trowel.NewTree(trowel.Options{}))
	defer tree.Close()
	node := testkit.Must(tree.Open(testkit.Write(t, t.TempDir(), "GAME.DAT", packOf(true))))
	guess := bestGuess(t, node)
	for _, archive := range []*trowel.Node{testkit.Must(node.As(guess.Format, guess.Set)), node.Using(descriptionOf(t, guess))} {
		_, err := replace(t, archive, "DIR/PART1.TXT", []byte("new"))
		testkit.WantError(t, err, trowel.ErrDoesNotFit, "the 4 bytes at 24 of each record", "unknown=keep")
	}
}

// guessingNothing has a format find no members until the test ends, as that of a later release might.
func guessingNothing(t *testing.T, id string) {
	f := formats.All[slices.IndexFunc(formats.All, func(f *format.Format) bool { return f.ID == id })]
	was := *f
	t.Cleanup(func() { *f = was })
	f.Members = func(*format.Source) ([]format.Member, error) { return nil, nil }
	f.Write.Container = func(*format.Writing, format.List) error { return trowel.ErrUnsupported }
}

// pngOf has the same length for every grey.
func pngOf(grey byte) []byte {
	dot := image.NewGray(image.Rect(0, 0, 1, 1))
	dot.Pix[0] = grey
	var file bytes.Buffer
	png.Encode(&file, dot)
	return file.Bytes()
}

func TestWorkFoldersOutliveTheGuesser(t *testing.T) {
	longer := bytes.Repeat([]byte("Longer.\n"), 99)
	for id, c := range map[string]struct {
		file  []byte
		edits map[string][]byte
	}{
		"inferred": {packOf(false), map[string][]byte{"DIR/PART1.TXT": longer, "DIR/PART5.TXT": []byte("Short.\n")}},
		"carved":   {testkit.Bytes("junk", pngOf(7), "junk"), map[string][]byte{"00000004.png": pngOf(9)}},
	} {
		dir := t.TempDir()
		source, work, out := testkit.Write(t, dir, "GAME.DAT", c.file), filepath.Join(dir, "work"), filepath.Join(dir, "NEW.DAT")
		opened := func(path string) *trowel.Node { return testkit.Must(open(t, path).As(id, nil)) }
		want := testkit.Must(contents(opened(source)))
		testkit.Must(trowel.Convert(t.Context(), []*trowel.Node{opened(source)}, work, trowel.ConvertOptions{}))
		for name, data := range c.edits {
			written := testkit.Must(filepath.Glob(filepath.Join(work, name+"*")))
			if len(written) != 1 || os.WriteFile(written[0], data, 0o666) != nil {
				t.Fatalf("%s was converted to %q", name, written)
			}
			want[name] = string(data)
		}
		t.Run(id, func(t *testing.T) {
			guessingNothing(t, id)
			if _, err := trowel.Rebuild(t.Context(), opened(source), work, out, trowel.WriteOptions{}); err != nil {
				t.Fatal(err)
			}
		})
		if got := testkit.Must(contents(opened(out))); !maps.Equal(got, want) {
			t.Errorf("%s: the new file holds %.40q", id, got)
		}
	}
}
