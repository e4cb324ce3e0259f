// Package jpeg reads JPEG pictures the way up that viewers show them.
package jpeg

import (
	"bytes"
	"image"
	"image/jpeg"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/compose"
	"github.com/trowel/trowel/media"
)

// Read decodes a file.
func Read(data []byte, budget *fault.PixelBudget) (*media.Picture, error) {
	// The library does not always tell damage from a variant that it lacks.
	refused := func(err error) error { return fault.Unsupported("it cannot be decoded: %w", err) }
	config, err := jpeg.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return nil, refused(err)
	}
	if err := budget.Take(config.Width, config.Height); err != nil {
		return nil, err
	}
	img, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, refused(err)
	}
	return media.Still(upright(compose.Plain(img).(*image.NRGBA), orientation(data))), nil
}

// orientation returns the Exif tag of that name, or 0.
func orientation(data []byte) int {
	const exifMarker, startOfScan, orientationTag = 0xFFE1, 0xFFDA, 0x112
	r := binio.FromBytes(data, binio.BigEndian)
	r.U16("start")
	for marker := r.U16("marker"); marker != startOfScan && r.Err() == nil; marker = r.U16("marker") {
		tiff, isExif := bytes.CutPrefix(r.Bytes("segment", max(int64(r.U16("size"))-2, 0)), []byte("Exif\x00\x00"))
		if marker != exifMarker || !isExif {
			continue
		}
		exif := binio.FromBytes(tiff, binio.BigEndian)
		if bytes.HasPrefix(tiff, []byte("II")) {
			exif = binio.FromBytes(tiff, binio.LittleEndian)
		}
		exif.U32("tag")
		exif.Goto("directory", int64(exif.U32("directory offset")))
		for range exif.Fits(int64(exif.U16("entries")), 12) {
			tag, _, _, value, _ := exif.U16("tag"), exif.U16("type"), exif.U32("count"), exif.U16("value"), exif.U16("rest")
			if tag == orientationTag {
				return int(value)
			}
		}
	}
	return 0
}

func upright(img *image.NRGBA, orientation int) *image.NRGBA {
	if orientation < 2 || orientation > 8 {
		return img
	}
	size, across := img.Rect.Size(), orientation > 4
	if across {
		size.X, size.Y = size.Y, size.X
	}
	out := image.NewNRGBA(image.Rectangle{Max: size})
	for i := range size.X * size.Y {
		x, y := i%size.X, i/size.X
		if orientation%4 >= 2 {
			x = size.X - 1 - x
		}
		if (orientation-1)%4 >= 2 {
			y = size.Y - 1 - y
		}
		if across {
			x, y = y, x
		}
		copy(out.Pix[4*i:][:4], img.Pix[img.PixOffset(x, y):])
	}
	return out
}
