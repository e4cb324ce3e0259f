package cel

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func chunk(tag string, body ...any) []byte {
	data := testkit.Bytes(body...)
	return testkit.Bytes(tag, len(data)+8, data)
}

// ccb is that of one unpacked row of two pixels, 4 bits each, with opaque black.
var ccb = chunk("CCB ", 0, 0x00400020, make([]byte, 44), 0x1F001F00, 3, 1, 2, 1)

func plut(second uint16) []byte { return chunk("PLUT", 2, uint16(0), second) }

var pixels = chunk("PDAT", 0x01000000, 0)

func TestAPaletteServesTheFrameOnTheSideThatTheFirstOneShows(t *testing.T) {
	for name, file := range map[string][]byte{
		"before": testkit.Bytes(ccb, plut(0x7C00), pixels, plut(0x001F), pixels),
		"after":  testkit.Bytes(ccb, pixels, plut(0x7C00), pixels, plut(0x001F)),
	} {
		picture := testkit.Must(Decode(testkit.Source("a", file)))
		if first, second := picture.Frames[0].Image.At(1, 0), picture.Frames[1].Image.At(1, 0); first != rgb555.Color(0x7C00) ||
			second != rgb555.Color(0x001F) {
			t.Errorf("%s: the colours are %v and %v", name, first, second)
		}
	}
}

func TestTiming(t *testing.T) {
	for period, want := range map[int]time.Duration{6 << 16: time.Second / 10, 0x28000: time.Second / 24, 0x1F: time.Second / 20} {
		file := testkit.Bytes(chunk("ANIM", 0, 1, 2, period, 0, 0), ccb, plut(1), pixels, pixels)
		if got := testkit.Must(Decode(testkit.Source("a", file, "fps=20"))).Frames[1].Duration; got != want {
			t.Errorf("a period of %#x gives %v, want %v", period, got, want)
		}
	}
}

func TestJunkAtTheEndIsQuietAndACutFrameIsNot(t *testing.T) {
	whole := testkit.Bytes(ccb, plut(1), pixels, pixels)
	if _, err := Decode(testkit.Source("a", testkit.Bytes(whole, "iamaduckiamaduck"))); err != nil {
		t.Error(err)
	}
	picture, err := Decode(testkit.Source("a", whole[:len(whole)-6]))
	if testkit.WantError(t, err, fault.ErrDamaged, "PDAT size at offset 116"); len(picture.Frames) != 2 {
		t.Errorf("%d frames are left", len(picture.Frames))
	}
}

func TestAScreensPixelsAreNoFrame(t *testing.T) {
	picture, err := Decode(testkit.Source("a", testkit.Bytes(ccb, plut(1), pixels, chunk("IMAG", make([]byte, 20)), pixels, pixels)))
	if testkit.WantError(t, err, fault.ErrUnsupported, "offset 112"); len(picture.Frames) != 2 {
		t.Errorf("there are %d frames", len(picture.Frames))
	}
}

func TestAHugeClaimIsRefused(t *testing.T) {
	_, err := Decode(testkit.Source("a", testkit.Bytes(chunk("CCB ", 0, 0x00400200, make([]byte, 48), 0xFFD6, 0, 16000, 1024), pixels)))
	testkit.WantError(t, err, fault.ErrLimit)
}

func TestWhatIsWrittenReadsBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		img := image.NewNRGBA(image.Rect(0, 0, 1+random.IntN(200), 1+random.IntN(4)))
		for at, pixel := 0, 0; at < len(img.Pix); at += 4 {
			if random.IntN(3) == 0 {
				pixel = random.IntN(0xC000)
			}
			if pixel < 0x8000 {
				rgb555.Put(img.Pix[at:], uint16(pixel))
			}
		}
		var file bytes.Buffer
		Write(&file, media.Still(img))
		if got := testkit.Must(Decode(testkit.Source("a", file.Bytes()))); !bytes.Equal(testkit.Pixels(got.Frames[0].Image), img.Pix) {
			t.Fatalf("a cel of %v changes", img.Rect)
		}
	}
}

func FuzzAnim(f *testing.F) { testkit.Fuzz(f, Anim, testkit.Bytes(ccb, plut(1), pixels, pixels)) }

func FuzzCel(f *testing.F) {
	packed := chunk("CCB ", 0, 0x00400220, make([]byte, 44), 0x1F001F00, 3, 1, 2, 1)
	testkit.Fuzz(f, Format, testkit.Bytes(ccb, plut(1), pixels), testkit.Bytes(packed, plut(1), chunk("PDAT", 0x00C11000, 0)))
}
