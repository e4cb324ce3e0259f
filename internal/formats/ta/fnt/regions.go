package fnt

import (
	"image"
	"slices"
	"strconv"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

var regionsOption = format.Option{Key: "regions", Default: "keep", Choices: []string{"keep", "grow"}, ForWriting: true,
	Help: "when writing, grow adds or widens the region of each glyph whose cell has ink outside it"}

// grown returns the regions with room for the ink that the user has drawn into empty cells, or beyond a glyph's width.
// Ink that fits no cell is left for fit.Glyphs to refuse.
func grown(w *format.Writing, sheet *image.Paletted, regions []media.Region) ([]media.Region, error) {
	size := sheet.Rect.Size()
	cell := image.Pt(size.X/columns, size.Y/rows)
	if len(regions) == 0 || size != image.Pt(cell.X*columns, cell.Y*rows) {
		return regions, nil
	}
	regions = slices.Clone(regions)
	stray := fit.Stray(sheet, regions)
	for code := range codes {
		room := image.Rect(0, 0, cell.X, cell.Y-1).Add(cornerOf(code, cell))
		last, found := rightmostInk(stray, room)
		n := slices.IndexFunc(regions, func(r media.Region) bool { return isOf(r, code) })
		if !found || n >= 0 && regions[n].Bounds.Min != room.Min {
			continue
		}
		if w.Option(regionsOption) != "grow" {
			return nil, fault.DoesNotFit("the pixel at (%d, %d) belongs to no glyph, and lies in the cell of %s; "+
				"--set regions=grow adds or widens such glyphs, or set their regions in the sheet's JSON", last.X, last.Y, nameOf(code))
		}
		const spacing = 1 // the game puts none between glyphs
		room.Max.X = min(last.X+1+spacing, room.Max.X)
		if n < 0 {
			regions = append(regions, media.Region{Name: nameOf(code), Bounds: room})
			w.Note("glyph %s is new, and %d pixels wide", nameOf(code), room.Dx())
		} else {
			regions[n].Bounds.Max.X = max(regions[n].Bounds.Max.X, room.Max.X)
			w.Note("glyph %s is now %d pixels wide", nameOf(code), regions[n].Bounds.Dx())
		}
	}
	return regions, nil
}

func isOf(region media.Region, code int) bool {
	n, err := strconv.ParseUint(region.Name, 0, 8)
	return err == nil && int(n) == code && !region.Bounds.Empty()
}

func rightmostInk(sheet *image.Paletted, area image.Rectangle) (_ image.Point, found bool) {
	for x := area.Max.X - 1; x >= area.Min.X; x-- {
		for y := area.Min.Y; y < area.Max.Y; y++ {
			if sheet.ColorIndexAt(x, y) != 0 {
				return image.Pt(x, y), true
			}
		}
	}
	return image.Point{}, false
}
