package ilbm

import (
	"bytes"
	"image"
	"math/rand/v2"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func chunk(tag string, pieces ...any) []byte {
	body := testkit.Bytes(pieces...)
	return testkit.Bytes(tag, len(body), body, make([]byte, len(body)%2))
}

// header has 1 as the transparent colour.
func header(width, height uint16, planes, masking, compression byte) []byte {
	return chunk("BMHD", width, height, 0, planes, masking, compression, byte(0), uint16(1), uint16(0x0101), 0)
}

var (
	twoColors = chunk("CMAP", "\x01\x02\x03\x04\x05\x06")
	packedPBM = chunk("FORM", chunky, header(3, 2, 8, 0, 1), twoColors, chunk("TINY", "a"), chunk("BODY", "\x80\x00\x00\xFA\x01"))
	masked    = chunk("FORM", interleaved, header(2, 1, 1, maskPlane, 0), twoColors, chunk("BODY", "\x80\x00\x80\x00"))
)

func TestPicturesAreThoseOfFFmpeg(t *testing.T) {
	const width, height = 21, 3
	random := rand.NewChaCha8([32]byte{})
	noise := func(n int) []byte {
		data := make([]byte, n)
		random.Read(data)
		return data
	}
	for name, c := range map[string]struct {
		layout                 string
		planes, masking        byte
		mode, colors, rowBytes int
	}{
		"3 planes":    {interleaved, 3, 0, 0, 8, 12},
		"transparent": {interleaved, 2, transparentColor, 0, 4, 8},
		"half-bright": {interleaved, 6, 0, halfBrightMode, 32, 24},
		"HAM6":        {interleaved, 6, 0, hamMode, 16, 24},
		"HAM8":        {interleaved, 8, 0, hamMode, 64, 32},
		"24 planes":   {interleaved, 24, 0, 0, 1, 96},
		"PBM":         {chunky, 8, 0, 0, 256, 22},
	} {
		file := chunk("FORM", c.layout, header(width, height, c.planes, c.masking, 0), chunk("CAMG", c.mode),
			chunk("CMAP", noise(3*c.colors)), chunk("BODY", noise(height*c.rowBytes)))
		want := image.NewNRGBA(image.Rect(0, 0, width, height))
		want.Pix = testkit.Run(t, "ffmpeg", "-i", testkit.Write(t, t.TempDir(), "a.iff", file), "-pix_fmt", "rgba", "-f", "rawvideo", "-")
		got := testkit.Must(decode(testkit.Source("a", file))).Frames[0].Image
		if !bytes.Equal(testkit.Pixels(got), testkit.Pixels(want)) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestRunsMayCrossRows(t *testing.T) {
	img := testkit.Must(decode(testkit.Source("a", packedPBM))).Frames[0].Image
	testkit.WantEqual(t, "the indices", img.(*image.Paletted).Pix, 0, 1, 1, 1, 1, 1)
}

func TestAMaskPlaneHidesPixels(t *testing.T) {
	img := testkit.Must(decode(testkit.Source("a", masked))).Frames[0].Image
	testkit.WantEqual(t, "the pixels", testkit.Pixels(img), 4, 5, 6, 255, 0, 0, 0, 0)
}

func TestOnlyDataAfterTheFormIsReported(t *testing.T) {
	short := bytes.Clone(masked)
	short[7]--
	for file, warnings := range map[string]int{string(short): 0, string(masked) + "a hidden level": 1} {
		src := testkit.Source("a", []byte(file))
		if testkit.Must(decode(src)); len(src.Warnings()) != warnings {
			t.Errorf("the warnings are %q", src.Warnings())
		}
	}
}

func TestAPaletteAloneIsNoPicture(t *testing.T) {
	if match := probe(testkit.Source("a", chunk("FORM", interleaved, twoColors))); match.Score != 0 || match.Reason == "" {
		t.Errorf("the match is %v", match)
	}
}

func TestBadPictures(t *testing.T) {
	for text, c := range map[string]struct {
		file []byte
		kind error
	}{
		"only 2 of": {masked[:len(masked)-2], fault.ErrDamaged},
		"PCHG":      {chunk("FORM", masked[8:], chunk("PCHG")), fault.ErrUnsupported},
		"12 planes": {chunk("FORM", interleaved, header(1, 1, 12, 0, 0), chunk("BODY", 0)), fault.ErrUnsupported},
		"65535":     {chunk("FORM", chunky, header(65535, 65535, 8, 0, 1), chunk("BODY", 0)), fault.ErrLimit},
	} {
		_, err := testkit.Decode[*media.Picture](t, Format, testkit.Source("a", c.file))
		testkit.WantError(t, err, c.kind, text)
	}
}

func FuzzILBM(f *testing.F) {
	ham := chunk("FORM", contiguous, header(2, 1, 6, 0, 0), chunk("CAMG", hamMode), chunk("ABIT", 1, 2, 3))
	testkit.Fuzz(f, Format, packedPBM, masked, ham)
}
