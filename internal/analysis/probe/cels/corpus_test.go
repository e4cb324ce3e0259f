package cels_test

import (
	"bytes"
	"fmt"
	"image"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/analysis/probe/cels"
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/cel"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
	"github.com/trowel/trowel/internal/testkit"
)

func filesIn(t testing.TB, dir string, visit func(name string, data []byte)) {
	filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			visit(path, testkit.Must(os.ReadFile(path)))
		}
		return err
	})
}

// specimens returns the first frame of each cel file in the corpus that is small, whole and unlike the others.
func specimens(t testing.TB) (all []specimen) {
	const largest = 40 << 10
	seen := make(map[string]bool)
	filesIn(t, testkit.Corpus(t, "3do-images"), func(name string, data []byte) {
		if !chunks.Opens(data) {
			return
		}
		file, err := chunks.Split(data)
		if err != nil || file.First("CCB ") == nil || file.First("PDAT") == nil {
			return
		}
		rows := file.First("PDAT").Body
		control := celpix.ReadControl(binio.FromBytes(file.First("CCB ").Body[4:], binio.BigEndian))
		layout, err := control.Layout(rows)
		c := specimen{name: filepath.Base(name), control: control.WithPreamble(rows)}
		if c.control.Flags |= celpix.PreambleInCCB; err != nil || len(rows) > largest || len(rows)%4 != 0 || layout.Missing(len(rows)) > 0 {
			return
		}
		if c.rows = rows[layout.Preamble:]; layout.Coded {
			entries := append(bytes.Clone(cels.PaletteIn(data)), make([]byte, 64)...)
			if c.palette = entries[:min(2<<layout.Depth, 64)]; len(entries) == 64 {
				return
			}
		}
		if c.shape, c.colours = c.looks(); c.colours != "" && !seen[c.colours] {
			seen[c.colours], all = true, append(all, c)
		}
	})
	return all
}

func (c specimen) looks() (shape, colours string) {
	found := cels.Cel{Range: cels.Range{Size: int64(len(c.rows))}, Control: c.control}
	return looks(testkit.Must(found.File(bytes.NewReader(c.rows), c.palette)))
}

// looks returns the mask and the pixels of a cel file's opaque part, or nothing if that is tiny.
func looks(file []byte) (shape, colours string) {
	img := testkit.Must(cel.Decode(format.FromBytes("", file, format.Env{}))).Frames[0].Image
	pixels, width := testkit.Pixels(img), img.Bounds().Dx()
	var box image.Rectangle
	for i := 0; i < len(pixels); i += 4 {
		if x, y := i/4%width, i/4/width; pixels[i+3] != 0 && !image.Pt(x, y).In(box) {
			box = box.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	if box.Dx()*box.Dy() < 64 {
		return "", ""
	}
	mask, kept := fmt.Append(nil, box.Size()), fmt.Append(nil, box.Size())
	for y := box.Min.Y; y < box.Max.Y; y++ {
		row := pixels[4*(y*width+box.Min.X):][:4*box.Dx()]
		for i := 3; i < len(row); i += 4 {
			mask = append(mask, row[i])
		}
		kept = append(kept, row...)
	}
	return string(mask), string(kept)
}

func find(t testing.TB, file []byte) cels.Result {
	return testkit.Must(cels.Find(t.Context(), bytes.NewReader(file), int64(len(file)), nil))
}

func fileOf(c cels.Cel, in []byte) []byte {
	return testkit.Must(c.File(bytes.NewReader(in), in[c.Palette.Offset:][:c.Palette.Size]))
}

type score struct{ cels, shapes, colours, others int }

func (s score) String() string {
	return fmt.Sprintf("of %d cels, %d%% have their shape and %d%% their colours; %d others",
		s.cels, 100*s.shapes/s.cels, 100*s.colours/s.cels, s.others)
}

// add counts the cels of a file whose mask is exact, those whose every pixel is, and all else that was found.
func (s *score) add(t testing.TB, file []byte, want []specimen) {
	shapes, colours := make(map[string]int), make(map[string]bool)
	for _, c := range find(t, file).Cels {
		if shape, pixels := looks(fileOf(c, file)); shape != "" {
			shapes[shape]++
			colours[pixels] = true
			s.others++
		}
	}
	for _, c := range want {
		shape, pixels := c.shape, c.colours
		if s.cels++; shapes[shape] > 0 {
			shapes[shape]--
			s.shapes, s.others = s.shapes+1, s.others-1
		}
		if colours[pixels] {
			s.colours++
		}
	}
}

// TestLayoutsMadeOfTheCorpus logs each layout's figures.
func TestLayoutsMadeOfTheCorpus(t *testing.T) {
	all := specimens(t)
	rand.New(rand.NewPCG(3, 4)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	var total score
	for _, l := range layouts {
		var s score
		for some := range slices.Chunk(all, 25) {
			s.add(t, l.file(some), some)
		}
		t.Logf("%-40s %v", l.name, s)
		// With no PRE1, the half of the cels that are unpacked cannot be found.
		least := 80
		if strings.Contains(l.name, "bare") || strings.Contains(l.name, "PRE0") {
			least = 15
		}
		if 100*s.shapes < least*s.cels {
			t.Errorf("%s: %v", l.name, s)
		}
		total = score{total.cels + s.cels, total.shapes + s.shapes, total.colours + s.colours, total.others + s.others}
	}
	if t.Log(total); 100*total.shapes < 85*total.cels || 100*total.colours < 80*total.cels || 100*total.others > 7*total.cels {
		t.Errorf("all layouts: %v", total)
	}
}

func TestOtherDataGivesNoPictures(t *testing.T) {
	noise := make([]byte, 4<<20)
	rand.NewChaCha8([32]byte{}).Read(noise)
	finds, bytesSeen := len(find(t, noise).Cels), len(noise)
	for _, folder := range []string{"3do-audio", "3do-movies", "aitd", "duck", "executables", "riptide", "total-annihilation"} {
		filesIn(t, testkit.Corpus(t, folder), func(name string, data []byte) {
			if bytes.Contains(data, []byte("SANM")) || bytes.Contains(data, []byte("PDAT")) { // these do hold cels
				return
			}
			if bytesSeen += len(data); len(find(t, data).Cels) > 0 {
				t.Logf("%s gives a picture", name)
				finds += len(find(t, data).Cels)
			}
		})
	}
	if finds > bytesSeen/(10<<20) {
		t.Errorf("%d false pictures in %d MB", finds, bytesSeen>>20)
	}
}
