package tga

import (
	"image"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func read(data []byte) (*media.Picture, error) { return Read(data, testkit.Budget()) }

// file has 2 x 1 pixels, and a colour map of blue and red.
func file(kind, bits, flags byte, pixels string) []byte {
	return testkit.Bytes("\x01\x01", kind, "\x00\x00\x02\x00\x18\x00\x00\x00\x00\x02\x00\x01\x00", bits, flags, "i",
		"\xFF\x00\x00\x00\x00\xFF", pixels)
}

func TestWhatFFmpegSaves(t *testing.T) {
	card := testkit.Card(1)
	// Unless told to be fast, ffmpeg goes to 16 bits by way of half the colour resolution.
	for way, data := range testkit.SavedPictures(t, []*image.NRGBA{card}, "-pix_fmt bgra .tga",
		"-pix_fmt bgr24 .tga", "-pix_fmt bgr24 -rle 0 .tga", "-sws_flags fast_bilinear -pix_fmt rgb555le .tga") {
		if picture, err := read(data); err != nil || !testkit.IsCard(picture.Frames[0].Image, card) {
			t.Errorf("%s comes back different: %v", way, err)
		}
	}
}

func TestLayouts(t *testing.T) {
	const red, blue, clear = "\xFF\x00\x00\xFF", "\x00\x00\xFF\xFF", "\x00\x00\x00\x00"
	for name, c := range map[string]struct {
		file []byte
		want string
	}{
		"indexed":             {file(indexed, 8, 0, "\x01\x00"), red + blue},
		"right to left":       {file(indexed, 8, rightToLeft, "\x01\x00"), blue + red},
		"a run of grey":       {file(grey|packed, 8, 0, "\x81\x07"), "\x07\x07\x07\xFF\x07\x07\x07\xFF"},
		"an alpha bit":        {file(direct, 16, 1, "\x00\xFC\x1F\x00"), red + clear},
		"an unused alpha bit": {file(direct, 16, 1, "\x00\x7C\x1F\x00"), red + blue},
	} {
		if got := testkit.Pixels(testkit.Must(read(c.file)).Frames[0].Image); string(got) != c.want {
			t.Errorf("%s gives %v", name, got)
		}
	}
	_, err := read(file(indexed, 8, 0, "\x01\x02"))
	testkit.WantError(t, err, fault.ErrDamaged, "(1, 0)")
	_, err = read(file(direct|packed, 24, 0, "\x00abc"))
	testkit.WantError(t, err, fault.ErrDamaged, "packet")
}

func FuzzTGA(f *testing.F) {
	testkit.FuzzReader(f, read, file(indexed, 8, 0, "\x01\x00"), file(direct|packed, 32, 8, "\x81abcd"))
}
