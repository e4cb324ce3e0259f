package whole_test

import (
	"bytes"
	"image"
	"image/draw"
	"image/png"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

var editable = trowel.ConvertOptions{Editable: true}

// A desk is a user's folder, with a source and what convert made of it in "work".
type desk struct {
	*testing.T
	dir, source string
}

// newDesk writes files, given as names and contents by turns, and converts source.
func newDesk(t *testing.T, source string, options trowel.ConvertOptions, files ...any) desk {
	d := desk{t, t.TempDir(), source}
	for pair := range slices.Chunk(files, 2) {
		testkit.Write(t, d.dir, pair[0].(string), pair[1].([]byte))
	}
	convert(t, d.at(source), d.at("work"), options)
	return d
}

func (d desk) at(name string) string { return filepath.Join(d.dir, name) }

// read returns the bytes of a file at any depth inside containers.
func (d desk) read(name string) []byte {
	return testkit.Must(io.ReadAll(open(d, d.at(name)).Reader()))
}

// raw returns a file on the disk.
func (d desk) raw(name string) string { return string(readFile(d.at(name))) }

func (d desk) write(name, content string) { testkit.Write(d, d.dir, name, []byte(content)) }

func (d desk) save(name string, img image.Image) {
	var file bytes.Buffer
	(&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&file, img)
	testkit.Write(d, d.dir, name, file.Bytes())
}

// picture returns the pixels of a PNG file, or of a game's.
func (d desk) picture(name string) *image.NRGBA {
	img := testkit.Must(png.Decode(bytes.NewReader(export(d, open(d, d.at(name)), "png")[0])))
	out := image.NewNRGBA(img.Bounds())
	draw.Draw(out, out.Rect, img, image.Point{}, draw.Src)
	return out
}

func (d desk) rebuild(out string, options trowel.WriteOptions) (*trowel.Written, error) {
	return trowel.Rebuild(d.Context(), open(d, d.at(d.source)), d.at("work"), d.at(out), options)
}

// rebuildWith rebuilds under one setting.
func (d desk) rebuildWith(key, value, out string) *trowel.Written {
	source := openUnder(d.T, trowel.Options{Set: map[string]string{key: value}}, d.at(d.source))
	return testkit.Must(trowel.Rebuild(d.Context(), source, d.at("work"), d.at(out), trowel.WriteOptions{}))
}

// refuses checks that a rebuild fails, for all the causes, and leaves every file as it was.
func (d desk) refuses(out string, options trowel.WriteOptions, causes ...string) {
	d.Helper()
	before, entries := snapshot(d.dir), len(testkit.Must(os.ReadDir(d.dir)))
	_, err := d.rebuild(out, options)
	for _, cause := range causes {
		if err == nil || !strings.Contains(err.Error(), cause) {
			d.Errorf("-o %s gave %v, want %q", out, err, cause)
		}
	}
	if !maps.Equal(snapshot(d.dir), before) || len(testkit.Must(os.ReadDir(d.dir))) != entries {
		d.Errorf("-o %s changed files", out)
	}
}

func (d desk) shows(name string, want image.Image) {
	d.Helper()
	if got := d.picture(name); got.Rect != want.Bounds() || !bytes.Equal(testkit.Pixels(got), testkit.Pixels(want)) {
		d.Errorf("%s is not the picture expected", name)
	}
}

func (d desk) wantFrames(name string, want int) {
	d.Helper()
	if got := len(export(d, open(d, d.at(name)), "png")); got != want {
		d.Errorf("%s has %d frames, want %d", name, got, want)
	}
}
