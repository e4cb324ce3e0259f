package font

import (
	"image"
	"math"
	"slices"
	"strconv"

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
	areas, height, err := glyphAreas(regions, img.Bounds())
	if err != nil {
		return err
	}
	sheet, err := fit.ToPalette(w, img, inks, nil)
	if err != nil {
		return err
	}
	f := arrange(areas, height, old)
	tableAt := headerSize + f.rowBytes*f.height
	if f.height > math.MaxUint8 || tableAt > math.MaxUint16 {
		return fault.DoesNotFit("glyphs of %d rows take %d bytes, and the limits are %d and %d", f.height, tableAt, math.MaxUint8, math.MaxUint16)
	}
	if err := f.draw(sheet, areas); err != nil {
		return err
	}
	if old.height != 0 && f.height != old.height {
		w.Warn("the glyphs are %d pixels tall, and the game lays out its lines for %d", f.height, old.height)
	}
	out := binio.NewWriter(binio.BigEndian)
	out.U8(uint8(f.first), 0, uint8(f.height), 0, uint8(f.rowBytes), uint8(f.rowBytes>>8))
	out.U16(uint16(tableAt))
	out.Bytes(f.strip)
	for _, g := range f.glyphs {
		out.U16(uint16(g.width<<12 | g.x))
	}
	return w.Put(out.Data())
}

// glyphAreas returns each character's area on the sheet, which is empty if it has none.
func glyphAreas(regions []media.Region, sheet image.Rectangle) (areas []image.Rectangle, height int, err error) {
	areas = make([]image.Rectangle, codes)
	for _, region := range regions {
		code, err := strconv.ParseUint(region.Name, 0, 8)
		switch size := region.Bounds.Size(); {
		case err != nil:
			return nil, 0, fault.DoesNotFit("the region %q is not named by a character's code, from 0x00 to 0xFF", region.Name)
		case region.Bounds.Empty():
			continue
		case !areas[code].Empty():
			return nil, 0, fault.DoesNotFit("glyph %s has two regions", region.Name)
		case !region.Bounds.In(sheet):
			return nil, 0, fault.DoesNotFit("glyph %s lies outside the sheet", region.Name)
		case size.X > widest:
			return nil, 0, fault.DoesNotFit("glyph %s is %d pixels wide, and the limit is %d", region.Name, size.X, widest)
		case height != 0 && size.Y != height:
			return nil, 0, fault.DoesNotFit("glyph %s is %d pixels tall, and those before it are %d", region.Name, size.Y, height)
		}
		areas[code], height = region.Bounds, region.Bounds.Dy()
	}
	if height == 0 {
		return nil, 0, fault.DoesNotFit("nothing says where the glyphs lie; convert --editable writes a sheet with the JSON that does")
	}
	return areas, height, nil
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

// draw makes the strip, and refuses ink that no glyph holds.
func (f *font) draw(sheet *image.Paletted, areas []image.Rectangle) error {
	f.strip = make([]byte, f.rowBytes*f.height)
	stray := slices.Clone(sheet.Pix)
	for i, g := range f.glyphs {
		corner := areas[f.first+i].Min
		for y := range f.height {
			for x := range g.width {
				at := sheet.PixOffset(corner.X+x, corner.Y+y)
				f.strip[y*f.rowBytes+(g.x+x)/8] |= sheet.Pix[at] << (7 - (g.x+x)%8)
				stray[at] = 0
			}
		}
	}
	if at := slices.Index(stray, 1); at >= 0 {
		return fault.DoesNotFit("the pixel at (%d, %d) belongs to no glyph; widen or add its region in the JSON that convert --editable writes", at%sheet.Stride, at/sheet.Stride)
	}
	return nil
}
