// Package jpeg reads JPEG pictures the way up that viewers show them.
package jpeg

import (
	"bytes"
	"image"
	"image/jpeg"
	"iter"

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

// Segments gives the marker and the content of each segment that comes before the pixels.
func Segments(file []byte) iter.Seq2[byte, []byte] {
	const prefix, startOfScan = 0xFF, 0xDA
	return func(yield func(byte, []byte) bool) {
		r := binio.FromBytes(file, binio.BigEndian)
		r.U16("start")
		for r.Remaining() > 0 {
			if r.U8("prefix") != prefix { // decoders pass over stray bytes
				continue
			}
			marker := r.U8("marker")
			for marker == prefix { // any number of these may pad a marker
				marker = r.U8("marker")
			}
			if marker == startOfScan || !yield(marker, r.Bytes("segment", max(int64(r.U16("size"))-2, 0))) {
				return
			}
		}
	}
}

// orientation returns the Exif tag of that name, or 0.
func orientation(file []byte) int {
	const exifMarker, orientationTag, entrySize = 0xE1, 0x112, 12
	for marker, segment := range Segments(file) {
		tiff, isExif := bytes.CutPrefix(segment, []byte("Exif\x00\x00"))
		if marker != exifMarker || !isExif {
			continue
		}
		exif := binio.FromBytes(tiff, binio.BigEndian)
		if bytes.HasPrefix(tiff, []byte("II")) {
			exif = binio.FromBytes(tiff, binio.LittleEndian)
		}
		exif.U32("tag")
		exif.Goto("directory", int64(exif.U32("directory offset")))
		for range exif.Fits(int64(exif.U16("entries")), entrySize) {
			entry := exif.Section("entry", entrySize)
			if entry.U16("tag") == orientationTag {
				entry.Skip("type and count", 6)
				return int(entry.U16("value"))
			}
		}
	}
	return 0
}

// upright turns and mirrors a picture as its Exif orientation says. From 5 on, rows are stored as columns.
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
