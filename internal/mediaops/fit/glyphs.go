package fit

import (
	"image"
	"slices"
	"strconv"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// Glyphs returns the area on a font's sheet of each of 256 characters, which is empty if it has none.
// The sheet is a result of Ink, and ink that no glyph holds is refused.
func Glyphs(sheet *image.Paletted, regions []media.Region, widest int) (areas []image.Rectangle, height int, err error) {
	areas = make([]image.Rectangle, 256)
	for _, region := range regions {
		code, err := strconv.ParseUint(region.Name, 0, 8)
		switch size := region.Bounds.Size(); {
		case err != nil:
			return nil, 0, fault.DoesNotFit("the region %q is not named by a character's code, from 0x00 to 0xFF", region.Name)
		case region.Bounds.Empty():
			continue
		case !areas[code].Empty():
			return nil, 0, fault.DoesNotFit("glyph %s has two regions", region.Name)
		case !region.Bounds.In(sheet.Rect):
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
	if at := slices.Index(Stray(sheet, regions).Pix, 1); at >= 0 {
		return nil, 0, fault.DoesNotFit("the pixel at (%d, %d) belongs to no glyph; "+
			"widen or add its region in the JSON that convert --editable writes", at%sheet.Stride, at/sheet.Stride)
	}
	return areas, height, nil
}
