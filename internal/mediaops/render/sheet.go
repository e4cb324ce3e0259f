package render

import (
	"image"
	"image/color"
	"image/draw"
	"math"
	"strings"
	"sync"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// A Tile is one cell of a contact sheet. Picture is nil for what could not be drawn.
type Tile struct {
	Picture     image.Image
	Name, Label string
}

var (
	ground     = image.NewUniform(color.Gray{0x24})
	card       = image.NewUniform(color.NRGBA{0x55, 0x5B, 0x66, 0xFF})
	nameColor  = image.NewUniform(color.Gray{0xFF})
	labelColor = image.NewUniform(color.NRGBA{0xFF, 0xD9, 0x8A, 0xFF})

	typeface = sync.OnceValues(func() (*opentype.Font, error) { return opentype.Parse(gomedium.TTF) })
)

const (
	gap        = 4
	lineHeight = 15
)

// Sheet lays out tiles, whose pictures are size pixels square, in a grid with a name and a label under each.
func Sheet(tiles []Tile, size int) (*image.NRGBA, error) {
	outlines, err := typeface()
	if err != nil {
		return nil, err
	}
	face, err := opentype.NewFace(outlines, &opentype.FaceOptions{Size: 11, DPI: 72, Hinting: font.HintingFull})
	if err != nil {
		return nil, err
	}
	cell := image.Pt(size+gap, size+2*lineHeight+2*gap)
	columns := min(int(math.Ceil(math.Sqrt(1.5*float64(len(tiles))))), len(tiles))
	sheet := image.NewRGBA(image.Rect(0, 0, columns*cell.X+gap, (len(tiles)+columns-1)/columns*cell.Y+gap))
	draw.Draw(sheet, sheet.Rect, ground, image.Point{}, draw.Src)
	for n, tile := range tiles {
		area := image.Rect(0, 0, size, size).Add(image.Pt(gap+n%columns*cell.X, gap+n/columns*cell.Y))
		draw.Draw(sheet, area, card, image.Point{}, draw.Src)
		if tile.Picture != nil {
			draw.Draw(sheet, area, tile.Picture, image.Point{}, draw.Over)
		}
		caption(&font.Drawer{Dst: sheet, Src: nameColor, Face: face}, tile.Name, area, 1)
		caption(&font.Drawer{Dst: sheet, Src: labelColor, Face: face}, tile.Label, area, 2)
	}
	return (*image.NRGBA)(sheet), nil // the two agree where all is opaque
}

// caption centres a line of text below an area, and shortens it to fit.
func caption(pen *font.Drawer, text string, area image.Rectangle, line int) {
	letters := []rune(strings.TrimSpace(text))
	for keep := min(len(letters), area.Dx()/2); keep > 0 && pen.MeasureString(text).Ceil() > area.Dx(); keep-- {
		text = string(letters[:keep-1]) + "…"
	}
	pen.Dot = fixed.P(area.Min.X+(area.Dx()-pen.MeasureString(text).Ceil())/2, area.Max.Y+line*lineHeight-2)
	pen.DrawString(text)
}
