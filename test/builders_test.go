package whole_test

import (
	"archive/zip"
	"bytes"
	"image"
	"image/color"
	"image/png"
	"io"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/formats/threedo/cel"
	"github.com/trowel/trowel/internal/sample"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var demo = sync.OnceValue(func() []byte {
	var disc bytes.Buffer
	if err := sample.Write(&disc); err != nil {
		panic(err)
	}
	return disc.Bytes()
})

func sampleFile(t *testing.T, name string) []byte {
	return testkit.Must(io.ReadAll(testkit.Must(nodeOf(t, demo()).Open(name)).Reader()))
}

func dot(red uint8) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 1, 1))
	img.SetNRGBA(0, 0, color.NRGBA{R: red, A: 0xFF})
	return img
}

// checks is a picture of exact 15-bit colours whose cel takes several blocks of a disc.
func checks() *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 64, 48))
	for i := range 64 * 48 {
		img.SetNRGBA(i%64, i/64, color.NRGBA{R: byte(i % 2 * 255), G: byte(i % 3 / 2 * 255), B: 255, A: 255})
	}
	return img
}

func celOf(img image.Image) []byte {
	var file bytes.Buffer
	cel.Write(&file, media.Still(img))
	return file.Bytes()
}

func pngOf(img image.Image) []byte {
	var file bytes.Buffer
	testkit.Must(0, png.Encode(&file, img))
	return file.Bytes()
}

// zipOf takes names and contents by turns.
func zipOf(pairs ...any) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for pair := range slices.Chunk(pairs, 2) {
		testkit.Must(w.Create(pair[0].(string))).Write(pair[1].([]byte))
	}
	w.Close()
	return file.Bytes()
}

// packed returns the files, given as names and contents by turns, as a container.
func packed(t *testing.T, id string, files ...any) []byte {
	out := filepath.Join(t.TempDir(), "out")
	testkit.Must(pack(t, testkit.Write(t, t.TempDir(), "in.zip", zipOf(files...)), id, out))
	return readFile(out)
}

func smallDisc(t *testing.T) []byte {
	return packed(t, "opera", "a.cel", celOf(dot(255)), "b.cel", celOf(dot(0)))
}

// rawDisc packs files into d.cue and d.bin in a new folder, and returns that and the image.
func rawDisc(t *testing.T, files ...any) (dir string, image []byte) {
	dir = t.TempDir()
	in := open(t, testkit.Write(t, t.TempDir(), "in.zip", zipOf(files...)))
	testkit.Must(trowel.Pack(t.Context(), in, "cue", filepath.Join(dir, "d.cue"), trowel.WriteOptions{}))
	return dir, readFile(filepath.Join(dir, "d.bin"))
}
