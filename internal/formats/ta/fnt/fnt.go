// Package fnt reads and writes Total Annihilation's fonts of one bit a pixel.
package fnt

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Format is an FNT file, shown as a sheet.
var Format = &format.Format{
	ID:       "ta-fnt",
	Title:    "Total Annihilation font (FNT)",
	Kind:     media.KindImage,
	Evidence: format.Documented,
	Options:  []format.Option{riseOption, regionsOption, fit.Reduce},
	Probe:    probe,
	Describe: describe,
	Parts:    format.OnePart(decode),
	Write:    format.Writers{Encode: format.EncodePicture(encode), Editable: []string{"sheet"}},
}

const (
	headerSize = 4
	codes      = 256
	columns    = 16
	rows       = codes / columns
	largest    = 1<<16 + 1<<13 // the last offset, and a glyph of 255 x 255
)

var inks = color.Palette{color.NRGBA{}, color.NRGBA{0xFF, 0xFF, 0xFF, 0xFF}}

type font struct {
	height, first int
	rise          int8
	spare         []byte // what lies between the table and the first glyph: a box to which no code points
	glyphs        [codes]glyph
}

// A glyph's rows follow each other with no padding. It has no offset if the font lacks it.
type glyph struct {
	offset, width int
	bits          []byte
}

func (f *font) tableEnd() int { return headerSize + 2*(codes-f.first) }

func (f *font) bytesOf(width int) int { return (width*f.height + 7) / 8 }

// probe looks for glyphs that follow each other to the file's end, as there is no magic number.
func probe(src *format.Source) format.Match {
	head := src.Head()
	if len(head) <= headerSize || head[0] == 0 || head[1] != 0 || src.Size() > largest {
		return format.Match{}
	}
	if hasStrayOffset(head, src.Size()) && !src.HasEnding(".fnt") {
		return format.Match{}
	}
	f, err := read(src)
	if f == nil {
		return format.Match{}
	}
	count, linked, end := 0, 0, f.tableEnd()+len(f.spare)
	for _, g := range f.glyphs {
		if g.offset == 0 {
			continue
		}
		count++
		if g.offset == end {
			linked++
		}
		end = g.offset + 1 + len(g.bits)
	}
	const enough = 8 // for a chain to be no accident
	whole := err == nil && count > 0 && linked == count && int64(end) == src.Size()
	named := (whole || linked >= enough) && src.HasEnding(".fnt")
	return format.MatchIf(whole && count >= enough || named, format.Likely)
}

// hasStrayOffset spares the many files that start like a font, as every model does, an error for each glyph.
func hasStrayOffset(head []byte, size int64) bool {
	tableEnd := (&font{first: int(head[3])}).tableEnd()
	for at := headerSize; at+2 <= min(tableEnd, len(head)); at += 2 {
		if offset := int(binary.LittleEndian.Uint16(head[at:])); offset != 0 && (offset < tableEnd || int64(offset) >= size) {
			return true
		}
	}
	return false
}

// read leaves a damaged glyph out.
func read(src *format.Source) (*font, error) {
	r := src.LittleEndian()
	f := &font{height: int(r.U8("height"))}
	r.Check(f.height > 0, "it is 0")
	r.U8("reserved")
	f.rise, f.first = int8(r.U8("rise")), int(r.U8("first character"))
	var offsets [codes]int
	r.Group("table", func() {
		for code := f.first; code < codes; code++ {
			offsets[code] = int(r.U16("offset"))
		}
	})
	if r.Err() != nil {
		return nil, r.Err()
	}
	var losses fault.Losses
	lowest := int(src.Size())
	for code, offset := range offsets {
		if offset == 0 {
			continue
		}
		g := glyph{offset: offset}
		r.Goto("glyph", int64(offset))
		r.Check(offset >= f.tableEnd(), "it lies in the table")
		r.Group("glyph", func() {
			g.width = int(r.U8("width"))
			g.bits = r.Bytes("pixels", int64(f.bytesOf(g.width)))
		})
		if err := r.Recover(); err != nil {
			losses.Add(fmt.Errorf("character %#02x: %w", code, err))
			continue
		}
		f.glyphs[code], lowest = g, min(lowest, offset)
	}
	r.Goto("spare glyph", int64(f.tableEnd()))
	f.spare = r.Bytes("spare glyph", int64(lowest-f.tableEnd()))
	return f, losses.Err()
}

func describe(src *format.Source) (format.Facts, error) {
	f, err := read(src)
	if f == nil {
		return nil, err
	}
	count := 0
	for _, g := range f.glyphs {
		if g.offset != 0 {
			count++
		}
	}
	return format.Facts{"line_height": f.height, "rise": int(f.rise), "glyphs": count}, err
}

// cell returns the room that each character has on the sheet, with a pixel between it and the next.
func (f *font) cell() image.Point {
	widest := f.height // so that narrow glyphs can be widened
	for _, g := range f.glyphs {
		widest = max(widest, g.width)
	}
	return image.Pt(widest+1, f.height+1)
}

func cornerOf(code int, cell image.Point) image.Point {
	return image.Pt(code%columns*cell.X, code/columns*cell.Y)
}

func nameOf(code int) string { return fmt.Sprintf("0x%02X", code) }

func (f *font) sheet(budget *fault.PixelBudget) (*media.Picture, error) {
	cell := f.cell()
	bounds := image.Rect(0, 0, columns*cell.X, rows*cell.Y)
	if err := budget.Take(bounds.Dx(), bounds.Dy()); err != nil {
		return nil, err
	}
	sheet := image.NewPaletted(bounds, inks)
	picture := media.Still(sheet)
	for code, g := range f.glyphs {
		if g.width == 0 {
			continue
		}
		area := image.Rect(0, 0, g.width, f.height).Add(cornerOf(code, cell))
		picture.Regions = append(picture.Regions, media.Region{Name: nameOf(code), Bounds: area})
		for i := range g.width * f.height {
			sheet.SetColorIndex(area.Min.X+i%g.width, area.Min.Y+i/g.width, g.bits[i/8]>>(7-i%8)&1)
		}
	}
	return picture, nil
}

func decode(src *format.Source) (*media.Picture, error) {
	f, err := read(src)
	if f == nil {
		return nil, err
	}
	picture, refusal := f.sheet(src.PixelBudget())
	return picture, fault.Join(err, refusal)
}
