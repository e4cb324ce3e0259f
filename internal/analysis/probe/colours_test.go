package probe_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

const sceneWidth, sceneHeight = 120, 90

// scene paints soft, grainy hills in a tint.
func scene(tint [3]float64) *image.NRGBA {
	img, r := image.NewNRGBA(image.Rect(0, 0, sceneWidth, sceneHeight)), rand.New(rand.NewPCG(1, 1))
	for i := range sceneWidth * sceneHeight {
		x, y := float64(i%sceneWidth), float64(i/sceneWidth)
		light := 130 + 90*math.Sin(math.Hypot(x-40, y-30)/6) + 10*r.Float64()
		copy(img.Pix[4*i:], []byte{byte(light * tint[0]), byte(light * tint[1]), byte(light * tint[2]), 0xFF})
	}
	return img
}

// stored lays a picture out as a kind of pixel.
func stored(img *image.NRGBA, kind string) (data []byte) {
	width := img.Rect.Dx()
	for i := range width * img.Rect.Dy() {
		x, y := i%width, i/width
		if kind == "lrform" {
			x, y = i/2%width, i/2/width*2+i%2
		}
		c := img.NRGBAAt(x, y)
		word := rgb555.Narrow(c)
		data = append(data, map[string][]byte{
			"rgb24": {c.R, c.G, c.B}, "rgba32": {c.R, c.G, c.B, c.A}, "argb32": {c.A, c.R, c.G, c.B}, "rgbx32": {c.R, c.G, c.B, 0},
			"rgb555": {byte(word >> 8), byte(word)}, "lrform": {byte(word >> 8), byte(word)}, "rgb555le": {byte(word), byte(word >> 8)},
		}[kind]...)
	}
	return data
}

func pictureOf(node *trowel.Node) image.Image {
	return testkit.Must(testkit.Must(node.Parts())[0].Decode()).(*media.Picture).Frames[0].Image
}

// wantColours holds the best guess about pixels, and its description, to the five top bits of each channel of a picture.
func wantColours(t *testing.T, what string, data []byte, want *image.NRGBA) {
	t.Helper()
	node := open(t, testkit.Write(t, t.TempDir(), "pixels.bin", data))
	guesses := testkit.Must(node.Probe(t.Context())).Guesses
	at := slices.IndexFunc(guesses, func(g trowel.Guess) bool { return g.Kind == "pixels" })
	if at < 0 {
		t.Errorf("%s: no pixels are guessed", what)
		return
	}
	coarse := func(img image.Image) []byte {
		pixels := slices.Clone(testkit.Pixels(img))
		for i := range pixels {
			pixels[i] >>= 3
		}
		return pixels
	}
	g := guesses[at]
	for _, read := range []*trowel.Node{testkit.Must(node.As(g.Format, g.Set)), node.Using(descriptionOf(t, g))} {
		if got := pictureOf(read); got.Bounds() != want.Rect || !bytes.Equal(coarse(got), coarse(want)) {
			t.Errorf("%s: %q as %s gives another picture", what, g.Title, read.Format())
		}
	}
}

func TestColoursAreGuessedAsColours(t *testing.T) {
	t.Parallel()
	warm := scene([3]float64{1, 0.7, 0.4})
	for _, kind := range []string{"rgb24", "rgba32", "argb32", "rgbx32", "rgb555", "rgb555le", "lrform"} {
		wantColours(t, kind, stored(warm, kind), warm)
	}
	pale := scene([3]float64{1, 0.97, 0.94})
	wantColours(t, "pale", stored(pale, "rgb24"), pale)
	header := binary.BigEndian.AppendUint32(nil, sceneWidth<<16|sceneHeight)
	wantColours(t, "paired rows after a header", append(header, stored(warm, "lrform")...), warm)
}

func TestRealPhotographsAreGuessedAsColours(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"tom.raw", "beach_z24.imag"} {
		decoded := pictureOf(open(t, testkit.Corpus(t, "3do-images/sdk/"+name)))
		photo := image.NewNRGBA(image.Rect(0, 0, decoded.Bounds().Dx(), 200))
		copy(photo.Pix, testkit.Pixels(decoded))
		for _, kind := range []string{"rgb24", "lrform"} {
			wantColours(t, name+" as "+kind, stored(photo, kind), photo)
		}
	}
}
