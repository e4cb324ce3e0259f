package cel

import (
	"bytes"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
	"github.com/trowel/trowel/internal/formats/threedo/screen"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func read(t *testing.T, data []byte) *media.Picture {
	t.Helper()
	picture, err := Decode(testkit.Source("a", data))
	if err != nil {
		t.Fatal(err)
	}
	return picture
}

// exactly writes a picture, like original unless that is nil, and checks that it comes back with nothing lost.
func exactly(t *testing.T, original []byte, picture *media.Picture, settings ...string) []byte {
	t.Helper()
	var src *format.Source
	if original != nil {
		src = testkit.Source("a", original)
	}
	written, err := testkit.Encode(Anim, src, picture, settings...)
	if err != nil || len(written.Losses) > 0 {
		t.Fatalf("%v: %v, %v", settings, err, written.Losses)
	}
	if !slices.EqualFunc(read(t, written.Data).Frames, picture.Frames, func(a, b media.Frame) bool { return fit.Same(a.Image, b.Image) }) {
		t.Fatalf("%v: the picture came back different", settings)
	}
	return written.Data
}

func storedPixels(data []byte, n int) (celpix.Layout, []celpix.Pixel) {
	f := testkit.Must(readChain(testkit.Source("a", data))).frames[n]
	return f.layout, f.layout.Pixels(f.pixels.Bytes("pixels", f.pixels.Size()))
}

func TestCelsAreAsSmallAsThePeers(t *testing.T) {
	// The bytes of the shortest packing without overlap, and of the smallest lossless cel that 3it 1.8.0 makes.
	for name, sizes := range map[string][2]int{
		"3it/coded_packed_1bpp.cel": {1724, 2884}, "3it/coded_unpacked_2bpp.cel": {2008, 1992}, "3it/coded_packed_4bpp.cel": {2620, 2424},
		"3it/coded_packed_6bpp.cel": {3096, 3076}, "3it/uncoded_packed_16bpp.cel": {5732, 5732}, "sdk/MarcoBalloon.CEL": {760, 776},
		"sdk/Crosshairs.cel": {872, 868}, "sdk/JSUFO.cel": {7056, 7056}, "sdk/alert.cel": {15912, 15328}, "sdk/Options.cel": {7032, 7028},
		"3it/BogusTitle.imag": {122920, 122912},
	} {
		src, f := testkit.Source(name, testkit.CorpusFile(t, "3do-images/"+name)), Format
		if src.HasEnding(".imag") {
			f = screen.IMAG
		}
		picture := testkit.Must(testkit.Decode[*media.Picture](t, f, src))
		size := func(setting string) int {
			return len(testkit.Must(chunks.Split(exactly(t, nil, picture, setting))).First("PDAT").Body)
		}
		plain, overlapped := size("overlap=false"), size("overlap=true")
		if t.Log(name, plain, overlapped); plain > sizes[0] || overlapped*100 > sizes[1]*102 {
			t.Errorf("%s takes %d bytes, and %d with overlap; the marks are %v", name, plain, overlapped, sizes)
		}
	}
}

// TestCorpusCelsTakeAnEdit swaps two pixels of the last frame, which needs no new colour.
func TestCorpusCelsTakeAnEdit(t *testing.T) {
	for _, row := range testkit.Rows(t, "3do-images") {
		if row.Format != "cel" && row.Format != "anim" {
			continue
		}
		t.Run(row.Name, func(t *testing.T) {
			data := testkit.Must(os.ReadFile(row.File))
			picture := read(t, data)
			exactly(t, nil, &media.Picture{Frames: picture.Frames[:min(len(picture.Frames), 4)]})
			if same := testkit.Must(testkit.Encode(Anim, testkit.Source("a", data), picture)); !bytes.Equal(same.Data, data) {
				t.Error("with no edit the bytes changed")
			}
			n := len(picture.Frames) - 1
			img := fit.Pixels(picture.Frames[n].Image)
			other := 0
			for ; other < len(img.Pix)-4 && bytes.Equal(img.Pix[other:][:4], img.Pix[:4]); other += 4 {
			}
			for i := range 4 {
				img.Pix[i], img.Pix[other+i] = img.Pix[other+i], img.Pix[i]
			}
			picture.Frames[n].Image = img
			layout, before := storedPixels(data, n)
			now, after := storedPixels(exactly(t, data, picture), n)
			after[0], after[other/4] = before[0], before[other/4]
			if now != layout || !slices.Equal(after, before) {
				t.Errorf("the layout %+v became %+v, or an unchanged pixel lost its stored value", layout, now)
			}
		})
	}
}

func generated(random *rand.Rand, width, height, colours int, holes bool) *image.NRGBA {
	palette := make([]color.NRGBA, colours)
	for i := range palette {
		palette[i] = rgb555.Color(uint16(random.IntN(1<<15) * min(i, 1)))
	}
	if holes {
		palette = append(palette, color.NRGBA{})
	}
	img, c := image.NewNRGBA(image.Rect(0, 0, width, height)), palette[0]
	change := []int{1, 3, 90}[random.IntN(3)]
	for i := range width * height {
		if random.IntN(change) == 0 {
			c = palette[random.IntN(len(palette))]
		}
		img.SetNRGBA(i%width, i/width, c)
	}
	return img
}

func TestGeneratedPicturesSurviveEveryLayout(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 300 {
		depth := []string{"1", "2", "4", "6", "8", "16", "smallest"}[random.IntN(7)]
		colours := map[string]int{"1": 2, "2": 4, "4": 16, "6": 32, "8": 32, "16": 500, "smallest": 1 + random.IntN(60)}[depth]
		packed := []string{"packed=true", "packed=false"}[random.IntN(2)]
		img := generated(random, 1+random.IntN(150), 1+random.IntN(6), colours, packed == "packed=true")
		exactly(t, nil, media.Still(img), "depth="+depth, packed, []string{"overlap=true", "overlap=false"}[random.IntN(2)])
	}
}

func TestShadesOfFewColoursTakeEightBits(t *testing.T) {
	img := image.NewNRGBA(image.Rect(0, 0, 64, 64))
	for i := range 64 * 64 {
		level, hue := uint16(i%8+1), uint16(i/8%8)
		img.SetNRGBA(i%64, i/64, rgb555.Color(31*level/8<<10|hue*4*level/8<<5|(30-hue*3)*level/8))
	}
	if layout, _ := storedPixels(exactly(t, nil, media.Still(img)), 0); layout.Depth != 8 || !layout.Coded {
		t.Errorf("the layout is %+v", layout)
	}
	for i := range 64 * 64 { // an entry this dark has a shade of black, which is not transparent
		img.SetNRGBA(i%64, i/64, rgb555.Color(uint16(i%41+1)))
	}
	img.SetNRGBA(0, 0, color.NRGBA{})
	exactly(t, nil, media.Still(img), "packed=false", "depth=8")
}

func TestNewColoursTakeFreeEntriesOrAreRefused(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	original := exactly(t, nil, media.Still(generated(random, 40, 40, 3, true)), "depth=2", "packed=true")
	img := fit.Pixels(read(t, original).Frames[0].Image)
	img.SetNRGBA(1, 1, rgb555.Color(0x1234))
	if layout, _ := storedPixels(exactly(t, original, media.Still(img)), 0); layout.Depth != 2 {
		t.Errorf("the depth became %d", layout.Depth)
	}
	img.SetNRGBA(2, 1, rgb555.Color(0x4321))
	_, err := testkit.Encode(Format, testkit.Source("a", original), media.Still(img))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "2 new colours", "room for 1", "reduce=nearest", "depth=smallest")
	exactly(t, original, media.Still(img), "depth=smallest")
	reduced, err := testkit.Encode(Format, testkit.Source("a", original), media.Still(img), "reduce=dither")
	if err != nil || len(reduced.Losses) != 1 {
		t.Errorf("reducing gave %v, %v", err, reduced.Losses)
	}
}

func TestBlackAndTransparencyInAnUnpackedCel(t *testing.T) {
	img := testkit.Card(1)
	opaque := exactly(t, nil, media.Still(img), "packed=false", "depth=16")
	img.SetNRGBA(5, 2, color.NRGBA{})
	_, err := testkit.Encode(Format, testkit.Source("a", opaque), media.Still(img))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "(5, 2)", "packed=true")
	exactly(t, opaque, media.Still(img), "packed=true")

	written := testkit.Must(testkit.Encode(Format, nil, media.Still(img), "packed=false"))
	got := fit.Pixels(read(t, written.Data).Frames[0].Image)
	if got.NRGBAAt(0, 0) != (color.NRGBA{0, 0, 8, 0xFF}) || got.NRGBAAt(5, 2).A != 0 || len(written.Losses) != 1 {
		t.Errorf("black became %v and the hole %v, with the losses %q", got.NRGBAAt(0, 0), got.NRGBAAt(5, 2), written.Losses)
	}
	img.SetNRGBA(5, 2, color.NRGBA{A: 99})
	_, err = testkit.Encode(Format, nil, media.Still(img))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "partly transparent", "reduce=nearest")
}

func TestANewDepthReportsTheBlendingThatItLoses(t *testing.T) {
	file := testkit.Must(chunks.Split(exactly(t, nil, media.Still(testkit.Card(1)))))
	file.First("CCB ").SetU32(pixcAt, 0x1F811F00)
	written := testkit.Must(testkit.Encode(Format, testkit.Source("a", file.Bytes()), media.Still(testkit.Card(2)), "depth=16"))
	if len(written.Losses) != 1 {
		t.Errorf("the losses are %q", written.Losses)
	}
}

func TestAnimationsGainAndLoseFrames(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	picture := new(media.Picture)
	for n := range 5 {
		img := generated(random, 20, 9, 16, false)
		picture.Frames = append(picture.Frames, media.Frame{Image: img, Offset: image.Pt(n, 0), Duration: time.Second / 20})
	}
	three := exactly(t, nil, &media.Picture{Frames: picture.Frames[:3]}, "depth=6")
	five := exactly(t, three, picture)
	if last := read(t, five).Frames[4]; last.Offset.X != 4 || last.Duration != time.Second/20 {
		t.Errorf("the last frame is at %v for %v", last.Offset, last.Duration)
	}
	if !bytes.Equal(exactly(t, five, &media.Picture{Frames: picture.Frames[:3]}), three) {
		t.Error("dropping the added frames does not give the first file")
	}
	_, err := testkit.Encode(Format, nil, picture)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "5 frames")
	_, err = testkit.Encode(Format, nil, media.Still(image.NewNRGBA(image.Rect(0, 0, 8, 1025))))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "8 x 1025", "1024")
}

func TestAnEditDoesNotChangeHowOtherFramesAreRead(t *testing.T) {
	const skipsOnePixel = 1 << 24
	shared := chunk("CCB ", 0, 0x00400020, make([]byte, 44), 0x1F001F00, skipsOnePixel|3, 2, 2, 1)
	original := testkit.Bytes(shared, plut(0x7C00), pixels, pixels)
	picture := read(t, original)
	img := fit.Pixels(picture.Frames[0].Image)
	img.SetNRGBA(1, 0, rgb555.Color(0x7C00))
	picture.Frames[0].Image = img
	_, err := testkit.Encode(Anim, testkit.Source("a", original), picture)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "frame 1", "depth=smallest")
	exactly(t, original, picture, "depth=smallest")
}
