package jpeg

import (
	"bytes"
	"image"
	"image/color"
	"image/jpeg"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func read(data []byte) (*media.Picture, error) { return Read(data, testkit.Budget()) }

// turned is 24 x 16 pixels, and white only in the stored top left corner.
func turned(orientation uint16) []byte {
	img := image.NewGray(image.Rect(0, 0, 24, 16))
	for i := range 64 {
		img.SetGray(i%8, i/8, color.Gray{0xFF})
	}
	var file bytes.Buffer
	jpeg.Encode(&file, img, nil)
	exif := testkit.Bytes("Exif\x00\x00MM\x00*", 8, uint16(1), uint16(0x112), uint16(3), 1, orientation, uint16(0))
	return slices.Insert(file.Bytes(), 2, testkit.Bytes("\xFF\xE1", uint16(len(exif)+2), exif)...)
}

func TestExifTurnsThePicture(t *testing.T) {
	// Where Exif puts the first pixel of the first row.
	for orientation, corner := range map[uint16]image.Point{
		1: {0, 0}, 2: {23, 0}, 3: {23, 15}, 4: {0, 15}, 5: {0, 0}, 6: {15, 0}, 7: {15, 23}, 8: {0, 23},
	} {
		img := testkit.Must(read(turned(orientation))).Frames[0].Image.(*image.NRGBA)
		if img.NRGBAAt(corner.X, corner.Y).R < 0xF0 || img.Rect.Dx() == 16 != (orientation > 4) {
			t.Errorf("orientation %d gives %v, which is not white at %v", orientation, img.Rect, corner)
		}
	}
}

func TestExifIsFoundAfterFillBytes(t *testing.T) {
	padded := slices.Insert(turned(6), 2, 0xFF, 0xFF, 0xFF)
	if size := testkit.Must(read(padded)).Frames[0].Image.Bounds().Size(); size != image.Pt(16, 24) {
		t.Errorf("it is %v, and so was not turned", size)
	}
}

func FuzzJPEG(f *testing.F) { testkit.FuzzReader(f, read, turned(6)) }
