package bmp

import (
	"bytes"
	"encoding/binary"
	"image"
	"testing"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func read(data []byte) (*media.Picture, error) { return Read(data, testkit.Budget()) }

// file has a picture of 5 x 2 and, at up to 8 bits, the four greys 0, 1, 2 and 3.
func file(depth uint16, compression uint32, height int32, pixels string) []byte {
	w := binio.NewWriter(binio.LittleEndian)
	w.String("BM")
	w.U32(0, 0, 70, 40, 5, uint32(height))
	w.U16(1, depth)
	w.U32(compression, 0, 0, 0, 4, 0, 0, 0x010101, 0x020202, 0x030303)
	return append(w.Data(), pixels...)
}

func TestWhatFFmpegSaves(t *testing.T) {
	card := testkit.Card(1)
	// Unless told to be fast, ffmpeg goes to 16 bits by way of half the colour resolution.
	for way, data := range testkit.SavedPictures(t, []*image.NRGBA{card}, "-pix_fmt bgra .bmp", "-pix_fmt bgr24 .bmp",
		"-sws_flags fast_bilinear -pix_fmt rgb565le .bmp", "-sws_flags fast_bilinear -pix_fmt rgb555le .bmp") {
		if picture, err := read(data); err != nil || !testkit.IsCard(picture.Frames[0].Image, card) {
			t.Errorf("%s comes back different: %v", way, err)
		}
	}
}

func TestIndexedLayouts(t *testing.T) {
	os2 := []byte("BM\x00\x00\x00\x00\x00\x00\x00\x00\x26\x00\x00\x00\x0C\x00\x00\x00\x05\x00\x02\x00\x01\x00\x04\x00" +
		"\x00\x00\x00\x01\x01\x01\x02\x02\x02\x03\x03\x03" + "\x11\x12\x30\x00\x00\x32\x10\x00")
	for name, data := range map[string][]byte{
		"8 bits":    file(8, plain, 2, "\x01\x01\x01\x02\x03...\x00\x00\x03\x02\x01"),
		"top down":  file(4, plain, -2, "\x00\x32\x10.\x11\x12\x30."),
		"OS/2":      os2,
		"runs of 8": file(8, runs8, 2, "\x03\x01\x01\x02\x01\x03\x00\x00"+"\x00\x02\x02\x00\x00\x03\x03\x02\x01.\x00\x01"),
		"runs of 4": file(4, runs4, 2, "\x00\x05\x11\x12\x30.\x00\x00"+"\x02\x00\x02\x32\x01\x10\x00\x01"),
	} {
		picture, err := read(data)
		if err != nil {
			t.Fatal(name, err)
		}
		img := picture.Frames[0].Image.(*image.Paletted)
		if string(img.Pix) != "\x00\x00\x03\x02\x01\x01\x01\x01\x02\x03" || testkit.Pixels(img)[8] != 3 {
			t.Errorf("%s gives %v in %v", name, img.Pix, img.Palette)
		}
	}
}

func TestFiveBitsWidenAsTheConsolesDo(t *testing.T) {
	got := testkit.Pixels(testkit.Must(read(file(16, plain, 1, "\x03\x7E........"))).Frames[0].Image)[:4]
	if string(got) != "\xFF\x84\x18\xFF" {
		t.Errorf("31, 16 and 3 became %v", got)
	}
}

func TestAFourthByteOfZerosIsNoAlpha(t *testing.T) {
	data := file(32, plain, 1, string(bytes.Repeat([]byte{1, 2, 3, 0}, 5)))
	if got := testkit.Pixels(testkit.Must(read(data)).Frames[0].Image)[:4]; string(got) != "\x03\x02\x01\xFF" {
		t.Errorf("the first pixel is %v", got)
	}
	data[len(data)-1] = 0xFF
	if got := testkit.Pixels(testkit.Must(read(data)).Frames[0].Image); got[3] != 0 || got[19] != 0xFF {
		t.Errorf("with alpha the pixels are %v", got)
	}
}

func TestBadFiles(t *testing.T) {
	_, err := read(file(8, plain, 2, "\x01\x01"))
	testkit.WantError(t, err, fault.ErrDamaged, "pixels")
	_, err = read(file(8, plain, 1, "\x00\x09\x00\x00\x00"))
	testkit.WantError(t, err, fault.ErrDamaged, "(1, 0)", "palette")
	_, err = read(file(0, 5, 1, ""))
	testkit.WantError(t, err, fault.ErrUnsupported, "compression 5")
	huge := file(8, runs8, 16000, "\x00\x01")
	binary.LittleEndian.PutUint32(huge[18:], 16000)
	_, err = read(huge)
	testkit.WantError(t, err, fault.ErrLimit)
}

func FuzzBMP(f *testing.F) {
	testkit.FuzzReader(f, read, file(4, runs4, 2, "\x00\x05\x11\x12\x30.\x00\x00\x02\x32\x00\x01"),
		file(16, masked, 1, "0123456789"), file(1, plain, -1, "\xA0"))
}
