// Package texture reads the pictures that models wear, in whichever everyday format they are.
package texture

import (
	"bytes"
	"image"
	"path"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/interchange/bmp"
	"github.com/trowel/trowel/internal/interchange/jpeg"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/interchange/tga"
	"github.com/trowel/trowel/media"
)

// Read decodes a PNG, JPEG or BMP file by its content, or a TGA file, which has no magic number, by its name.
func Read(name string, data []byte, budget *fault.PixelBudget) (image.Image, error) {
	var read func([]byte, *fault.PixelBudget) (*media.Picture, error)
	switch {
	case bytes.HasPrefix(data, []byte("\x89PNG")):
		read = png.Read
	case bytes.HasPrefix(data, []byte("\xFF\xD8\xFF")):
		read = jpeg.Read
	case bytes.HasPrefix(data, []byte("BM")):
		read = bmp.Read
	case strings.EqualFold(path.Ext(name), ".tga"):
		read = tga.Read
	default:
		return nil, fault.Unsupported("it is no PNG, JPEG, BMP or TGA picture")
	}
	picture, err := read(data, budget)
	if err != nil {
		return nil, err
	}
	img := picture.Frames[0].Image
	if indexed, ok := img.(*image.Paletted); ok {
		for _, index := range indexed.Pix {
			for int(index) >= len(indexed.Palette) { // as viewers show it
				indexed.Palette = append(indexed.Palette, image.Black.C)
			}
		}
	}
	return img, nil
}
