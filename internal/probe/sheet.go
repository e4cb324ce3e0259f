package probe

import (
	"image"
	"io"

	"golang.org/x/image/draw"

	"github.com/trowel/trowel/internal/modern/png"
	"github.com/trowel/trowel/internal/render"
)

// WriteSheet draws pictures side by side as a PNG, each enlarged or shrunk to one size.
func WriteSheet(w io.Writer, tiles []render.Tile) error {
	const size = 384
	for i, tile := range tiles {
		from := tile.Picture.Bounds()
		from.Max.Y = min(from.Max.Y, 4*from.Max.X) // the top of a long strip shows more than all of it
		scaled := image.NewNRGBA(image.Rect(0, 0, size, size))
		to := image.Rectangle{Max: from.Max.Mul(size).Div(max(from.Max.X, from.Max.Y))}
		draw.NearestNeighbor.Scale(scaled, to.Add(scaled.Rect.Max.Sub(to.Max).Div(2)), tile.Picture, from, draw.Src, nil)
		tiles[i].Picture = scaled
	}
	sheet, err := render.Sheet(tiles, size)
	if err != nil {
		return err
	}
	return png.Write(w, sheet)
}
