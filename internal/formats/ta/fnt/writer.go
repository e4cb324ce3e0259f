package fnt

import (
	"image"
	"math"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

var riseOption = format.Option{Key: "rise", Max: math.MaxInt8, ForWriting: true,
	Help: "when writing, the rows by which the game raises the text; by default the original's, or 1"}

func encode(w *format.Writing, picture *media.Picture) error {
	img, err := fit.Still(picture)
	if err != nil {
		return err
	}
	f, regions := &font{rise: 1}, picture.Regions
	if w.Original != nil {
		if f, err = read(w.Original); err != nil {
			return err
		}
		if then, _ := f.sheet(w.Original.PixelBudget()); len(regions) == 0 && then != nil && then.Bounds() == img.Bounds() {
			regions = then.Regions
		}
	}
	sheet, err := fit.Ink(w, img, regions)
	if err != nil {
		return err
	}
	if regions, err = grown(w, sheet, regions); err != nil {
		return err
	}
	areas, height, err := fit.Glyphs(sheet, regions, math.MaxUint8)
	if err != nil {
		return err
	}
	if height > math.MaxUint8 {
		return fault.DoesNotFit("the glyphs are %d pixels tall, and the limit is %d", height, math.MaxUint8)
	}
	if height != f.height {
		if w.Original != nil {
			w.Warn("the glyphs are %d pixels tall, and the game's screens are laid out for %d", height, f.height)
		}
		f = &font{height: height, first: f.first, rise: f.rise}
		f.spare = append([]byte{1}, make([]byte, f.bytesOf(1))...) // every real font has one
	}
	if w.IsSet(riseOption) {
		f.rise = int8(w.Int(riseOption))
	}
	for code, area := range areas {
		f.draw(code, sheet, area)
	}
	data, err := f.bytes()
	return fault.Join(err, w.Put(data))
}

// draw takes a character's glyph from the sheet.
func (f *font) draw(code int, sheet *image.Paletted, area image.Rectangle) {
	g := &f.glyphs[code]
	if area.Dx() != g.width {
		*g = glyph{width: area.Dx()}
	}
	if area.Empty() {
		return
	}
	bits := make([]byte, f.bytesOf(g.width))
	copy(bits, g.bits) // for those after the last pixel
	for i := range g.width * f.height {
		ink := sheet.ColorIndexAt(area.Min.X+i%g.width, area.Min.Y+i/g.width)
		bits[i/8] = bits[i/8]&^(0x80>>(i%8)) | ink<<(7-i%8)
	}
	g.bits, f.first = bits, min(f.first, code)
}

func (f *font) bytes() ([]byte, error) {
	out, glyphs := binio.NewWriter(binio.LittleEndian), binio.NewWriter(binio.LittleEndian)
	out.U8(uint8(f.height), 0, uint8(f.rise), uint8(f.first))
	glyphs.Bytes(f.spare)
	for i, g := range f.glyphs[f.first:] {
		if g.width == 0 && g.offset == 0 {
			out.U16(0)
			continue
		}
		offset := f.tableEnd() + int(glyphs.Len())
		if offset > math.MaxUint16 {
			return nil, fault.DoesNotFit("glyph %s would start at byte %d, and the limit is %d; leave some out",
				nameOf(f.first+i), offset, math.MaxUint16)
		}
		out.U16(uint16(offset))
		glyphs.U8(uint8(g.width))
		glyphs.Bytes(g.bits)
	}
	return append(out.Data(), glyphs.Data()...), nil
}
