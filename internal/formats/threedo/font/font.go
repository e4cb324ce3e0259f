// Package font reads and writes the 3DO SDK's anti-aliased fonts.
package font

import (
	"fmt"
	"image"
	"image/color"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Format is a FONT chunk, shown as a sheet of its glyphs.
var Format = &format.Format{
	ID:       "font",
	Title:    "3DO font",
	Kind:     media.KindImage,
	Evidence: format.Documented,
	Probe: func(src *format.Source) format.Match {
		if !src.Has(0, "FONT") {
			return format.Match{}
		}
		if _, err := readHeader(src.BigEndian()); err != nil {
			return format.NearMiss("%v", err)
		}
		return format.Match{Score: format.Certain}
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		h, err := readHeader(src.BigEndian())
		if err != nil {
			return nil, err
		}
		return format.Facts{"line_height": h.height, "depth": h.depth, "first": h.first, "last": h.last}, nil
	},
	Parts:   format.OnePart(decode),
	Options: []format.Option{fit.Reduce},
	Write:   format.Writers{Encode: format.EncodePicture(encode), Editable: []string{"sheet"}},
}

const columns = 16

type header struct {
	height, depth, first, last int
	tableAt, dataAt, dataSize  int64
}

func readHeader(r *binio.Reader) (h header, err error) {
	r.Magic("tag", "FONT")
	r.U32("size")
	r.U32("version")
	r.U32("flags")
	h.height = int(r.U32("height"))
	r.Check(h.height > 0 && h.height <= maxHeight, "it is %d", h.height)
	r.U32("widest glyph")
	h.depth = int(r.U32("bits a pixel"))
	r.Check(h.depth == 3 || h.depth == 5, "it is %d, not 3 or 5", h.depth)
	h.first, h.last = int(r.U32("first character")), int(r.U32("last character"))
	r.Check(h.first <= h.last && h.last <= 0xFFFF, "characters cannot run from %d to %d", h.first, h.last)
	r.U32("spacing")
	r.U32("ascent")
	r.U32("descent")
	r.U32("leading")
	h.tableAt = int64(r.U32("table offset"))
	r.U32("table size")
	h.dataAt, h.dataSize = int64(r.U32("data offset")), int64(r.U32("data size"))
	return h, r.Err()
}

func decode(src *format.Source) (*media.Picture, error) {
	return draw(src, func(*image.Paletted, []byte) {})
}

// draw puts each character in the cell of its code, 16 to a row, with a pixel between cells. It passes whole glyphs to visit.
func draw(src *format.Source, visit func(img *image.Paletted, packets []byte)) (*media.Picture, error) {
	r := src.BigEndian()
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	entries, widest := make([]uint32, h.last-h.first+1), 1
	table := r.At("table", h.tableAt, 4*int64(len(entries)))
	for i := range entries {
		entries[i] = table.U32("offset and width")
		widest = max(widest, int(entries[i]&maxWidth))
	}
	r.Goto("glyphs", h.dataAt)
	data := r.Bytes("glyphs", min(h.dataSize, r.Remaining()))
	cell, firstRow := image.Pt(widest+1, h.height+1), h.first/columns
	size := image.Pt(columns*cell.X, (h.last/columns-firstRow+1)*cell.Y)
	if err := fault.Join(r.Err(), src.PixelBudget().Take(size.X, size.Y)); err != nil {
		return nil, err
	}
	src.EndsAt(max(table.Offset(), r.Offset()))
	sheet := image.NewPaletted(image.Rectangle{Max: size}, palette(h.depth))
	picture := media.Still(sheet)
	var losses fault.Losses
	for i, entry := range entries {
		code, width, at := h.first+i, int(entry&maxWidth), int(entry>>offsetShift)
		if width == 0 {
			continue
		}
		bounds := image.Rect(0, 0, width, h.height).Add(image.Pt(code%columns*cell.X, (code/columns-firstRow)*cell.Y))
		picture.Regions = append(picture.Regions, media.Region{Name: fmt.Sprintf("0x%02X", code), Bounds: bounds})
		g := glyph{sheet: sheet, bounds: bounds, bits: binio.NewBits(data[min(at, len(data)):]), depth: h.depth}
		if g.draw() {
			visit(sheet.SubImage(bounds).(*image.Paletted), data[at:][:g.bits.Pos()/8])
		} else {
			name := fmt.Sprintf("glyph %#02x", code)
			losses.Add(fault.DamagedAt(name, h.dataAt+int64(at), "it does not end, or runs past the end of the data"))
		}
	}
	return picture, losses.Err()
}

// palette shows the letter in white and its outline in black. A pixel's low 3 bits are its coverage.
func palette(depth int) color.Palette {
	colors := make(color.Palette, 1<<depth)
	for i := range colors {
		level := uint8(i & 7 * 255 / 7)
		switch i >> 3 {
		case 0:
			colors[i] = color.NRGBA{0xFF, 0xFF, 0xFF, level}
		case 1:
			colors[i] = color.NRGBA{0, 0, 0, level}
		default:
			colors[i] = color.NRGBA{level, level, level, 0xFF}
		}
	}
	return colors
}
