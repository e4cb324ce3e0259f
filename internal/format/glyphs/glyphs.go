// Package glyphs lays out the fonts whose glyphs are plain rows of coverage.
package glyphs

import (
	"fmt"
	"image"
	"image/color"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// A Glyph says where a character is stored, and where it goes.
type Glyph struct {
	Code, Width int
	Offset      int64 // of its first row, in the file
	RowBytes    int
	Cell        int // on the sheet, counted along the rows
}

// A Font is glyphs of one height. A row has its leftmost pixel in the highest bits.
type Font struct {
	Height, Depth int
	Columns       int // cells in a row of the sheet
	Glyphs        []Glyph
}

// Sheet draws the glyphs in white, with a pixel between cells. An index is a coverage, and a region is named by its code.
func (f *Font) Sheet(src *format.Source) (*media.Picture, error) {
	cell, lastCell := image.Pt(1, f.Height+1), 0
	for _, g := range f.Glyphs {
		cell.X, lastCell = max(cell.X, g.Width+1), max(lastCell, g.Cell)
	}
	size := image.Pt(f.Columns*cell.X, (lastCell/f.Columns+1)*cell.Y)
	if err := src.PixelBudget().Take(size.X, size.Y); err != nil {
		return nil, err
	}
	data, err := src.Bytes()
	if err != nil {
		return nil, err
	}
	sheet := image.NewPaletted(image.Rectangle{Max: size}, palette(f.Depth))
	picture := media.Still(sheet)
	var losses fault.Losses
	for _, g := range f.Glyphs {
		if g.Width == 0 {
			continue
		}
		name := fmt.Sprintf("0x%02X", g.Code)
		bounds := image.Rect(0, 0, g.Width, f.Height).Add(image.Pt(g.Cell%f.Columns*cell.X, g.Cell/f.Columns*cell.Y))
		switch {
		case g.Width*f.Depth > 8*g.RowBytes:
			losses.Add(fault.DamagedAt("glyph "+name, g.Offset, "%d pixels do not fit in a row of %d bytes", g.Width, g.RowBytes))
		case g.Offset+int64(g.RowBytes)*int64(f.Height) > src.Size():
			losses.Add(fault.DamagedAt("glyph "+name, g.Offset, "it runs past the end of the file"))
		default:
			f.draw(sheet, bounds, data[g.Offset:], g.RowBytes)
			picture.Regions = append(picture.Regions, media.Region{Name: name, Bounds: bounds})
		}
	}
	return picture, losses.Err()
}

func (f *Font) draw(sheet *image.Paletted, bounds image.Rectangle, rows []byte, rowBytes int) {
	for y := range bounds.Dy() {
		bits := binio.NewBits(rows[y*rowBytes:])
		pixels := sheet.Pix[sheet.PixOffset(bounds.Min.X, bounds.Min.Y+y):]
		for x := range bounds.Dx() {
			pixels[x] = uint8(bits.Read(f.Depth))
		}
	}
}

func palette(depth int) color.Palette {
	colors := make(color.Palette, 1<<depth)
	for i := range colors {
		colors[i] = color.NRGBA{0xFF, 0xFF, 0xFF, uint8(i * 0xFF / (len(colors) - 1))}
	}
	return colors
}

// IsDepth reports whether a pixel may have so many bits.
func IsDepth(bits int) bool { return bits == 1 || bits == 2 || bits == 4 || bits == 8 }
