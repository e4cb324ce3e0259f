package font

import (
	"image"
	"math"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

func encode(w *format.Writing, picture *media.Picture) error {
	img, err := fit.Still(picture)
	if err != nil {
		return err
	}
	old, regions := &font{first: ' '}, picture.Regions
	if w.Original != nil {
		if old, err = read(w.Original); err != nil {
			return err
		}
		if then := old.sheet(); len(regions) == 0 && then.Bounds() == img.Bounds() {
			regions = then.Regions
		}
	}
	sheet, err := fit.Ink(w, img, regions)
	if err != nil {
		return err
	}
	areas, height, err := fit.Glyphs(sheet, regions, widest)
	if err != nil {
		return err
	}
	f := arrange(areas, height, old)
	tableAt := headerSize + f.rowBytes*f.height
	if f.height > math.MaxUint8 || tableAt > math.MaxUint16 {
		return fault.DoesNotFit("glyphs of %d rows take %d bytes, and the limits are %d and %d",
			f.height, tableAt, math.MaxUint8, math.MaxUint16)
	}
	f.draw(sheet, areas)
	if old.height != 0 && f.height != old.height {
		w.Warn("the glyphs are %d pixels tall, and the game lays out its lines for %d", f.height, old.height)
	}
	out := binio.NewWriter(binio.BigEndian)
	out.U8(uint8(f.first), 0, uint8(f.height), 0, uint8(f.rowBytes), uint8(f.rowBytes>>8))
	out.U16(uint16(tableAt))
	out.Bytes(f.strip)
	for _, g := range f.glyphs {
		out.U16(uint16(g.width<<placeBits | g.x))
	}
	return w.Put(out.Data())
}

// arrange puts the glyphs side by side. The table and the strip never shrink, as the game checks no character's code.
func arrange(areas []image.Rectangle, height int, old *font) *font {
	f, end := &font{first: old.first, height: height}, old.first+len(old.glyphs)
	for code, area := range areas {
		if !area.Empty() {
			f.first, end = min(f.first, code), max(end, code+1)
		}
	}
	x := 0
	for _, area := range areas[f.first:end] {
		f.glyphs = append(f.glyphs, glyph{x, area.Dx()})
		x += area.Dx()
	}
	f.rowBytes = max((x+7)/8, old.rowBytes)
	return f
}

// draw makes the strip.
func (f *font) draw(sheet *image.Paletted, areas []image.Rectangle) {
	f.strip = make([]byte, f.rowBytes*f.height)
	for i, g := range f.glyphs {
		corner := areas[f.first+i].Min
		for y := range f.height {
			for x := range g.width {
				at := sheet.PixOffset(corner.X+x, corner.Y+y)
				f.strip[y*f.rowBytes+(g.x+x)/8] |= sheet.Pix[at] << (7 - (g.x+x)%8)
			}
		}
	}
}
