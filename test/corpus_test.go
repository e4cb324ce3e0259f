package whole_test

import (
	"bytes"
	"image"
	"image/png"
	"io"
	"io/fs"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func TestCorpus(t *testing.T) {
	for _, row := range testkit.Rows(t, "*") {
		t.Run(row.Name, func(t *testing.T) {
			t.Parallel()
			node := open(t, row.File)
			if row.Force {
				node = testkit.Must(node.As(row.Format, nil))
			}
			info, _ := node.Identify()
			if info.Format == "wad" && row.Format == "unknown" { // the row is there to try inference, and serves both
				row.Compare(t, testkit.ArchiveDigest(members(t, node)...), "members", "contents")
			} else if info.Format != row.Format {
				t.Fatalf("the format is %s, want %s", info.Format, row.Format)
			}
			row.Compare(t, info.Facts, "pieces", "vertices", "faces", "textures", "top", "lods", "code_size", "relocations")
			if row.Values["members"] != nil {
				if row.Format == "unknown" {
					node = testkit.Must(node.As("inferred", nil))
				}
				row.Compare(t, testkit.ArchiveDigest(members(t, node)...), "members", "contents")
				return
			}
			if row.Kind == "image" || row.Kind == "movie" || row.Values["frames"] != nil {
				var frames []image.Image
				for _, file := range export(t, node, "png") {
					frames = append(frames, testkit.Must(png.Decode(bytes.NewReader(file))))
				}
				row.Compare(t, testkit.PictureDigest(frames...), "width", "height", "frames", "pixels5", "pixels8")
			}
			if row.Kind == "sound" || row.Values["rate"] != nil {
				row.Compare(t, testkit.SoundDigest(export(t, node, "wav")[0]), "rate", "channels", "samples", "pcm")
			}
		})
	}
}

func open(t testing.TB, path string) *trowel.Node {
	t.Helper()
	tree := testkit.Must(trowel.NewTree(trowel.Options{}))
	t.Cleanup(tree.Close)
	node, err := tree.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	return node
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
