package export

import (
	"image"
	"image/color"
	"image/draw"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/compose"
	"github.com/trowel/trowel/media"
)

// ReadSheet is the reverse of the sheet target. load gives the image that the index names.
func ReadSheet(text string, budget *fault.PixelBudget, load func(name string) (image.Image, error)) (*media.Picture, error) {
	var index sheetIndex
	switch err := fault.StrictJSON(text, &index); {
	case index.Version > 1:
		return nil, fault.Unsupported("a sheet of version %d, from a later Trowel than this", index.Version)
	case err != nil:
		return nil, err
	case index.Version < 1 || len(index.Frames) == 0:
		return nil, fault.Damaged("a sheet's index needs a version and frames")
	}
	sheet, err := load(index.Image)
	if err != nil {
		return nil, err
	}
	listed := index.areas()
	if index.isFont() { // its sheet may grow to make room for glyphs
		index.Frames[0].sheetArea = areaOf(sheet.Bounds())
	}
	picture := new(media.Picture)
	for n, frame := range index.Frames {
		if area := frame.rectangle(); area.Empty() || !area.In(sheet.Bounds()) {
			return nil, fault.Damaged("frame %d, at %v, is not within the sheet's %v", n, area, sheet.Bounds())
		}
		if err := budget.Take(frame.Width, frame.Height); err != nil {
			return nil, err
		}
		picture.Frames = append(picture.Frames, media.Frame{Image: compose.Crop(sheet, frame.rectangle()),
			Offset: image.Pt(frame.OffsetX, frame.OffsetY), Duration: time.Duration(frame.Milliseconds * float64(time.Millisecond))})
	}
	for _, region := range index.Regions {
		if region.Width < 0 || region.Height < 0 || !region.rectangle().In(sheet.Bounds()) {
			return nil, fault.Damaged("the region %q, at %v, is not within the sheet's %v", region.Name, region.rectangle(), sheet.Bounds())
		}
		picture.Regions = append(picture.Regions, media.Region{Name: region.Name, Bounds: region.rectangle()})
	}
	if stray, found := paintedOutside(sheet, listed); found {
		size := sheet.Bounds().Size()
		return nil, fault.DoesNotFit("the sheet, of %d x %d pixels, is painted at (%d, %d), where its index lists nothing; "+
			"give it its old size, or change the index to match", size.X, size.Y, stray.X, stray.Y)
	}
	if size, grid := sheet.Bounds().Size(), index.grid(); !index.isFont() && (size.X > grid.X || size.Y > grid.Y) {
		return nil, fault.DoesNotFit("the sheet has %d x %d pixels, and its index lays out %d x %d; "+
			"give it that size, or change the index to match", size.X, size.Y, grid.X, grid.Y)
	}
	return picture, nil
}

// grid returns the size that the frames take if each has a cell as large as the largest.
func (index sheetIndex) grid() image.Point {
	var cell, last image.Point
	for _, frame := range index.Frames {
		cell = image.Pt(max(cell.X, frame.Width), max(cell.Y, frame.Height))
		last = image.Pt(max(last.X, frame.X), max(last.Y, frame.Y))
	}
	return last.Add(cell)
}

func (index sheetIndex) isFont() bool {
	return len(index.Frames) == 1 && len(index.Regions) > 0 && index.Frames[0].X == 0 && index.Frames[0].Y == 0
}

func (index sheetIndex) areas() (areas []image.Rectangle) {
	for _, frame := range index.Frames {
		areas = append(areas, frame.rectangle())
	}
	for _, region := range index.Regions {
		areas = append(areas, region.rectangle())
	}
	return areas
}

// paintedOutside finds a pixel outside the areas that would be lost. A margin of one colour is mere background.
func paintedOutside(sheet image.Image, areas []image.Rectangle) (image.Point, bool) {
	rest := compose.NRGBA(sheet)
	covered := image.NewAlpha(rest.Rect)
	for _, area := range areas {
		draw.Draw(covered, area, image.Opaque, image.Point{}, draw.Src)
	}
	var background color.NRGBA
	met := false
	for i, inside := range covered.Pix {
		at := image.Pt(i%covered.Stride, i/covered.Stride)
		c := rest.NRGBAAt(at.X, at.Y)
		if c.A == 0 {
			c = color.NRGBA{}
		}
		switch {
		case inside != 0:
		case !met:
			background, met = c, true
		case c != background:
			return at, true
		}
	}
	return image.Point{}, false
}

func (a sheetArea) rectangle() image.Rectangle {
	return image.Rectangle{image.Pt(a.X, a.Y), image.Pt(a.X+a.Width, a.Y+a.Height)}
}
