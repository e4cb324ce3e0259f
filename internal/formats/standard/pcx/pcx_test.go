package pcx

import (
	"bytes"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// file lays out a picture whose header's colour n is (n, 0, 0).
func file(encoding, bits, planes, width, height, stride byte, body ...any) []byte {
	head := make([]byte, 128)
	copy(head, []byte{10, 5, encoding, bits, 0, 0, 0, 0, width - 1, 0, height - 1})
	for n := range 16 {
		head[16+3*n] = byte(n)
	}
	head[65], head[66] = planes, stride
	return append(head, testkit.Bytes(body...)...)
}

func decoded(data []byte) image.Image {
	return testkit.Must(Decode(testkit.Source("a", data))).Frames[0].Image
}

func TestLayouts(t *testing.T) {
	const a, b = "\x01\x00\x00\xFF", "\x02\x00\x00\xFF"
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"4 x 1":             {file(1, 4, 1, 2, 1, 2, "\x12\x00"), a + b},
		"2 x 1":             {file(1, 2, 1, 2, 1, 1, "\x60"), a + b},
		"1 x 2":             {file(1, 1, 2, 2, 1, 1, "\x80\x40"), a + b},
		"8 x 4, raw":        {file(0, 8, 4, 1, 1, 1, "\xC1\x02\x03\x04"), "\xC1\x02\x03\x04"},
		"a run across rows": {file(1, 8, 3, 1, 2, 1, "\xC0\x09\xC5\x07\x08"), "\x07\x07\x07\xFF\x07\x07\x08\xFF"},
		"no last padding":   {file(1, 8, 1, 1, 1, 2, "\x07"), "\x07\x07\x07\xFF"},
	} {
		if got := testkit.Pixels(decoded(c.file)); string(got) != c.want {
			t.Errorf("%s gives %q, want %q", name, got, c.want)
		}
	}
}

func TestAPixelIsNotTakenForThePaletteMark(t *testing.T) {
	if got := decoded(file(0, 8, 1, 40, 40, 40, bytes.Repeat([]byte{12}, 1600))).At(39, 39); got != (color.NRGBA{12, 12, 12, 255}) {
		t.Errorf("the last pixel is %v", got)
	}
}

func TestPaddingAfterThePaletteDoesNotHideIt(t *testing.T) {
	whole := file(1, 8, 1, 2, 1, 2, "ab\x0C", bytes.Repeat([]byte{1, 2, 3}, 256))
	for tail, warnings := range map[string]int{"\x1A": 0, strings.Repeat("\x00", 1000): 0, "a stowaway": 1} {
		src := testkit.Source("a", testkit.Bytes(whole, tail))
		got := testkit.Must(Decode(src)).Frames[0].Image.At(0, 0)
		if got != testkit.RGB(0x010203) || len(src.Warnings()) != warnings {
			t.Errorf("before %.12q the colour is %v, with the warnings %q", tail, got, src.Warnings())
		}
	}
}

func TestACutFileGivesItsRows(t *testing.T) {
	picture, err := Decode(testkit.Source("a", file(1, 8, 1, 2, 3, 2, "\x01\x02\x03")))
	testkit.WantError(t, err, fault.ErrDamaged, "row 1 of 3")
	if !bytes.Equal(picture.Frames[0].Image.(*image.Paletted).Pix, []byte{1, 2, 3, 0, 0, 0}) {
		t.Error("the rows differ")
	}
}

func TestCGAScreensHaveTheColoursThatTheyDescribe(t *testing.T) {
	checked := 0
	for _, row := range testkit.Rows(t, "riptide") {
		if _, want, found := strings.Cut(row.Values["note"].(string), "gives pixels8 "); found {
			if checked++; testkit.PictureDigest(decoded(testkit.Must(os.ReadFile(row.File))))["pixels8"] != want {
				t.Errorf("%s differs", row.Name)
			}
		}
	}
	if checked != 3 {
		t.Errorf("%d pictures were checked", checked)
	}
}

func noise(random *rand.Rand, depth int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 1+random.IntN(150), 2+random.IntN(5)))
	for at, n := 0, uint32(0); at < len(img.Pix); at += 4 {
		if random.IntN(1+at%3*40) == 0 {
			n = random.Uint32() >> (32 - depth)
		}
		if depth == 1 {
			n = -(n & 1)
			copy(img.Pix[at:], []byte{byte(n), byte(n), byte(n), 255})
		} else {
			copy(img.Pix[at:], []byte{byte(n), byte(n >> 8), byte(n >> 16), ^byte(n >> 24)})
		}
	}
	return img
}

func TestWhatIsWrittenReadsBackHereAndInFFmpeg(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, depth := range []int{1, 4, 8, 24, 32} {
		for n := range 40 {
			img := noise(random, depth)
			data := testkit.Must(testkit.Encode(Format, nil, media.Still(img), "depth="+strconv.Itoa(depth))).Data
			if !bytes.Equal(testkit.Pixels(decoded(data)), testkit.Pixels(img)) || data[strideAt]%2 != 0 {
				t.Fatalf("%v at %d bits changes", img.Rect, depth)
			}
			if n == 0 && depth != 32 { // which ffmpeg does not read
				path := testkit.Write(t, t.TempDir(), "a.pcx", data)
				if !bytes.Equal(testkit.Run(t, "ffmpeg", "-i", path, "-f", "rawvideo", "-pix_fmt", "rgba", "-"), img.Pix) {
					t.Errorf("ffmpeg reads %d bits otherwise", depth)
				}
			}
		}
	}
}

func TestAnEditChangesThePaletteAsLittleAsItCan(t *testing.T) {
	original := testkit.Source("a", file(1, 4, 1, 3, 1, 2, "\x1F\x20"))
	edit := &image.NRGBA{Pix: []byte{1, 0, 0, 255, 15, 0, 0, 255, 3, 1, 0, 255}, Stride: 12, Rect: image.Rect(0, 0, 3, 1)}
	write := func(settings ...string) (testkit.Written, error) {
		return testkit.Encode(Format, original, media.Still(edit), settings...)
	}
	added := testkit.Must(write())
	if got := decoded(added.Data).(*image.Paletted); !bytes.Equal(got.Pix, []byte{1, 15, 14}) ||
		!bytes.Equal(testkit.Pixels(got), edit.Pix) || len(added.Warnings) != 1 {
		t.Errorf("the indices are %v, and the warnings %q", got.Pix, added.Warnings)
	}
	_, err := write("colors=keep")
	testkit.WantError(t, err, fault.ErrDoesNotFit, "#030100", "reduce=nearest", "colors=new")
	kept := testkit.Must(write("colors=keep", "reduce=nearest"))
	if !slices.Equal(kept.Data, file(1, 4, 1, 3, 1, 2, "\x1F\x30")) || len(kept.Losses) != 1 {
		t.Errorf("the pixels are %x, and the losses %q", kept.Data[128:], kept.Losses)
	}
}

func FuzzPCX(f *testing.F) {
	testkit.Fuzz(f, Format, file(1, 1, 4, 9, 2, 2, "\xD0\x55"), file(1, 8, 1, 2, 1, 2, "ab\x0C", make([]byte, 768)))
}

func TestNewPictureTakesTheGamesPalette(t *testing.T) {
	img := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	copy(img.Pix, "\xFF\x00\x00\xFF\x00\x00\xFF\xFF")
	indices := func(settings ...string) []uint8 {
		return decoded(testkit.Must(testkit.Encode(Format, nil, media.Still(img), settings...)).Data).(*image.Paletted).Pix
	}
	testkit.WantEqual(t, "red and blue", indices("palette=ta"), 249, 252)
	img.Pix[0] = 0xFE
	testkit.WantEqual(t, "nearly red, and blue", indices("palette=ta", "reduce=nearest"), 249, 252)
	_, err := testkit.Encode(Format, nil, media.Still(img), "palette=ta")
	testkit.WantError(t, err, fault.ErrDoesNotFit, "#fe0000", "reduce=")
	_, err = testkit.Encode(Format, nil, media.Still(img), "palette=ta", "depth=24")
	testkit.WantError(t, err, fault.ErrDoesNotFit, "depth=8")
}

func TestPaletteFiles(t *testing.T) {
	triples, quads := bytes.Repeat([]byte{1, 2, 3}, 256), bytes.Repeat([]byte{1, 2, 3, 0}, 256)
	for _, data := range [][]byte{triples, quads, file(1, 8, 1, 2, 1, 2, "\x00\x00\x0C", triples)} {
		testkit.WantEqual(t, "the last colour", testkit.Must(paletteOf(testkit.Source("a", data)))[255:],
			color.Color(color.NRGBA{1, 2, 3, 0xFF}))
	}
	_, err := paletteOf(testkit.Source("a", triples[1:]))
	testkit.WantError(t, err, fault.ErrUnsupported, "256 colours")
}
