package textures

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/overlay"
)

// looseDepth is how far below a --with folder pictures are found, which takes in what convert makes of a game's GAF files.
const looseDepth = 4

// looseShelf serves the PNG files in what --with names, and so many levels of folders below it, by their names.
func looseShelf(places []format.Place, depth int) shelf {
	files := sync.OnceValue(func() map[string]format.Place {
		byName := map[string]format.Place{}
		for _, place := range slices.Backward(places) {
			for _, file := range overlay.Files(place, ".png", depth) {
				byName[overlay.Stem(file.Name())] = file
			}
		}
		return byName
	})
	return func(name string, _ int) (image.Image, error) {
		file := files()[name]
		if file == nil {
			return nil, nil
		}
		img, err := decodePicture(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file.Path(), err)
		}
		return repaint(img, func(c color.NRGBA) color.NRGBA { return color.NRGBA{c.R, c.G, c.B, 0xFF} }), nil
	}
}
