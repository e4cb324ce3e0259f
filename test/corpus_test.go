package whole_test

import (
	"bytes"
	"image"
	"image/png"
	"testing"

	"github.com/trowel/trowel/media"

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
			compareMedia(t, row, node)
		})
	}
}

// compareMedia holds a file's pictures, sound and loop to the values that its row has.
func compareMedia(t *testing.T, row testkit.Row, node *trowel.Node) {
	t.Helper()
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
	if loop, found := row.Values["loop"].([]any); found {
		sound := testkit.Must(testkit.Must(node.Parts())[0].Decode()).(*media.Sound)
		testkit.WantEqual(t, "loops", sound.Loops, media.Loop{Start: int64(loop[0].(float64)), End: int64(loop[1].(float64))})
	}
}
