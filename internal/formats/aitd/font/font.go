// Package font reads and writes the font of Alone in the Dark.
package font

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Format is a strip of 1-bit glyphs and a table of their places, shown as a sheet.
var Format = &format.Format{
	ID:       "aitd-font",
	Title:    "Alone in the Dark font",
	Kind:     media.KindImage,
	Evidence: format.Documented,
	Options:  []format.Option{fit.Reduce},
	Probe:    func(src *format.Source) format.Match { return format.MatchIf(Is(src), format.Likely) },
	Describe: func(src *format.Source) (format.Facts, error) {
		f, err := read(src)
		if f == nil {
			return nil, err
		}
		return format.Facts{"line_height": f.height, "first": f.first, "last": f.first + len(f.glyphs) - 1}, err
	},
	Parts: format.OnePart(decode),
	Write: format.Writers{Encode: format.EncodePicture(encode), Editable: []string{"sheet"}},
}

const (
	headerSize = 8
	codes      = 256
	columns    = 16
	widest     = 15
	placeBits  = 12 // the low bits of a glyph's word, above which its width stands
)

var inks = color.Palette{color.NRGBA{}, color.NRGBA{0xFF, 0xFF, 0xFF, 0xFF}}

type font struct {
	first, height, rowBytes int
	strip                   []byte
	glyphs                  []glyph
}

type glyph struct{ x, width int }

// Is reports whether the strip ends where the table starts, and the table's glyphs lie on it.
func Is(src *format.Source) bool {
	head := src.Head()
	if len(head) < headerSize || head[1] != 0 || head[2] == 0 {
		return false
	}
	rowBytes, tableAt := int(head[3]), int(binary.BigEndian.Uint16(head[6:]))
	if rowBytes == 0 {
		rowBytes = int(binary.LittleEndian.Uint16(head[4:]))
	}
	if table := src.Size() - int64(tableAt); rowBytes == 0 || tableAt != headerSize+rowBytes*int(head[2]) || table < 2 || table > 2*codes {
		return false
	}
	_, err := read(src)
	return err == nil
}

// read leaves a damaged glyph empty.
func read(src *format.Source) (*font, error) {
	r, big := src.LittleEndian(), src.BigEndian()
	f := &font{first: int(r.U8("first character"))}
	r.U8("unused")
	f.height = int(r.U8("height"))
	r.Check(f.height > 0, "it is 0")
	f.rowBytes = int(r.U8("bytes a row, if few"))
	if many := int(r.U16("bytes a row")); f.rowBytes == 0 {
		f.rowBytes = many
	}
	big.Goto("table offset", r.Pos())
	tableAt := int64(big.U16("table offset"))
	f.strip = big.Bytes("strip", int64(f.rowBytes*f.height))
	big.Goto("table", tableAt)
	big.Check(big.Remaining() >= 2, "no table follows it")
	if err := fault.Join(r.Err(), big.Err()); err != nil {
		return nil, err
	}
	var losses fault.Losses
	f.glyphs = make([]glyph, min(int(big.Remaining()/2), codes-f.first))
	big.Group("table", func() {
		for i := range f.glyphs {
			word := int(big.U16("width and place"))
			g := glyph{x: word % (1 << placeBits), width: word >> placeBits}
			if big.Check(g.width == 0 || g.x+g.width <= 8*f.rowBytes, "glyph %#02x lies beyond the strip", f.first+i) {
				f.glyphs[i] = g
			}
			losses.Add(big.Recover())
		}
	})
	return f, losses.Err()
}

// cell returns the widest area that a character may take on the sheet. A pixel lies between cells.
func (f *font) cell(code int) image.Rectangle {
	column, row := code%columns, code/columns-f.first/columns
	return image.Rect(0, 0, widest, f.height).Add(image.Pt(column*(widest+1), row*(f.height+1)))
}

func (f *font) sheet() *media.Picture {
	sheet := image.NewPaletted(image.Rectangle{Max: f.cell(codes - 1).Max.Add(image.Pt(1, 1))}, inks)
	picture := media.Still(sheet)
	for i, g := range f.glyphs {
		if g.width == 0 {
			continue
		}
		bounds := f.cell(f.first + i)
		bounds.Max.X = bounds.Min.X + g.width
		picture.Regions = append(picture.Regions, media.Region{Name: fmt.Sprintf("0x%02X", f.first+i), Bounds: bounds})
		for y := range f.height {
			row := binio.NewBits(f.strip[y*f.rowBytes:])
			row.Goto(g.x)
			for x := range g.width {
				sheet.SetColorIndex(bounds.Min.X+x, bounds.Min.Y+y, uint8(row.Read(1)))
			}
		}
	}
	return picture
}

func decode(src *format.Source) (*media.Picture, error) {
	f, err := read(src)
	if f == nil {
		return nil, err
	}
	return f.sheet(), err
}
