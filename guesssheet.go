package trowel

import (
	"fmt"
	"image"
	"io"

	"golang.org/x/image/draw"

	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/mediaops/render"
	"github.com/trowel/trowel/media"
)

const guessSide = 384

// WriteGuessSheet draws those of the guesses that are pictures side by side, as a PNG.
func (n *Node) WriteGuessSheet(w io.Writer, guesses []Guess) error {
	var tiles []render.Tile
	for i, g := range guesses {
		view, err := n.As(g.Format, g.Set)
		if err != nil {
			return err
		}
		parts, _ := view.Parts()
		if len(parts) == 0 || parts[0].Kind != media.KindImage {
			continue
		}
		decoded, err := parts[0].Decode()
		if err != nil {
			return err
		}
		picture := fitGuess(decoded.(*media.Picture).Frames[0].Image)
		tiles = append(tiles, render.Tile{Picture: picture, Name: fmt.Sprint("guess ", i+1), Label: g.Title})
	}
	if len(tiles) == 0 {
		return fmt.Errorf("%s: there is no guess about pixels to draw", n.Path())
	}
	sheet, err := render.Sheet(tiles, guessSide)
	if err != nil {
		return err
	}
	return png.Write(w, sheet)
}

// fitGuess enlarges or shrinks a picture into the middle of a tile.
func fitGuess(img image.Image) image.Image {
	from := img.Bounds()
	from.Max.Y = min(from.Max.Y, 4*from.Max.X) // the top of a long strip shows more than all of it
	tile := image.NewNRGBA(image.Rect(0, 0, guessSide, guessSide))
	to := image.Rectangle{Max: from.Max.Mul(guessSide).Div(max(from.Max.X, from.Max.Y))}
	draw.NearestNeighbor.Scale(tile, to.Add(tile.Rect.Max.Sub(to.Max).Div(2)), img, from, draw.Src, nil)
	return tile
}
