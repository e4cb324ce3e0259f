package export

import (
	"encoding/json"
	"image"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/compose"
	"github.com/trowel/trowel/media"
)

// ReadSheet is the reverse of the sheet target. load gives the image that the index names.
func ReadSheet(text string, budget *fault.PixelBudget, load func(name string) (image.Image, error)) (*media.Picture, error) {
	var index sheetIndex
	switch err := json.Unmarshal([]byte(text), &index); {
	case err != nil:
		return nil, fault.InJSON(text, err)
	case index.Version > 1:
		return nil, fault.Unsupported("a sheet of version %d, from a later Trowel than this", index.Version)
	case index.Version < 1 || len(index.Frames) == 0:
		return nil, fault.Damaged("a sheet's index needs a version and frames")
	}
	sheet, err := load(index.Image)
	if err != nil {
		return nil, err
	}
	if only := &index.Frames[0]; len(index.Frames) == 1 && len(index.Regions) > 0 && only.X == 0 && only.Y == 0 {
		only.sheetArea = areaOf(sheet.Bounds()) // a font's sheet may grow to make room for glyphs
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
	return picture, nil
}

func (a sheetArea) rectangle() image.Rectangle {
	return image.Rectangle{image.Pt(a.X, a.Y), image.Pt(a.X+a.Width, a.Y+a.Height)}
}
