package whole_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

// TestRetailVariations holds each sound and film of a file to its own values.
func TestRetailVariations(t *testing.T) {
	formats := []string{"aiff", "pcm", "sxd", "imag", "vram", "datastream", "lzss"}
	isCovered := func(row testkit.Row) bool { return slices.Contains(formats, row.Format) }
	for _, row := range testkit.RowsWhere(t, "../cases/3do-retail", isCovered) {
		t.Run(row.Name, func(t *testing.T) {
			node := open(t, row.File)
			if node.Format() != row.Format {
				t.Fatalf("the format is %s", node.Format())
			}
			if row.Values["members"] != nil {
				row.Compare(t, testkit.ArchiveDigest(members(t, node)...), "members", "contents")
			}
			if row.Format == "lzss" {
				return
			}
			wanted, several := row.Values["parts"].([]any)
			if !several {
				compareMedia(t, row, node)
				return
			}
			for n, values := range wanted {
				name := map[string]string{"aiff": fmt.Sprintf("%04d.aiff", n), "datastream": fmt.Sprint("film", n+1)}[row.Format]
				row.Values = values.(map[string]any)
				compareMedia(t, row, testkit.Must(node.Open(name)))
			}
		})
	}
}

func TestEachPictureOfASetIsAFile(t *testing.T) {
	got := outputs(convert(t, testkit.Corpus(t, "../faults/files/two-pictures.cel"), t.TempDir(), trowel.ConvertOptions{}))
	testkit.WantEqual(t, "outputs", got, "two-pictures.cel/0000.png", "two-pictures.cel/0001.png")
}

func TestDataAfterTheDeclaredEndIsReported(t *testing.T) {
	left := strings.Fields("aiff anim banner cel cmf datastream film font imag pcx pict rsrc ta-tnt utf voc aitd-pak")
	for _, row := range testkit.Rows(t, "*") {
		at := slices.Index(left, row.Format)
		if at < 0 || row.Force {
			continue
		}
		if _, err := open(t, row.File).Inspect(); err != nil { // it is not read to its end
			continue
		}
		left = slices.Delete(left, at, at+1)
		for tail, want := range map[string]bool{"": false, "\x01 more data, by no means filler": true} {
			file := testkit.Write(t, t.TempDir(), filepath.Base(row.File), append(readFile(row.File), tail...))
			warnings := testkit.Must(open(t, file).Inspect()).Warnings
			if strings.Contains(strings.Join(warnings, ""), "follow the declared end") != want {
				t.Errorf("%s with the tail %q gives the warnings %q", row.Name, tail, warnings)
			}
		}
	}
	if len(left) > 0 {
		t.Errorf("the corpus has no %v", left)
	}
}
