package floor

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/backdrop"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/media"
)

func maskName(camera, room, mask int) string {
	return fmt.Sprintf("camera%02d-room%d-mask%d", camera, room, mask)
}

// maskParts returns a picture for each mask that has its shape in the floor. src is the floor's archive.
func (f *Floor) maskParts(src *format.Source) (parts []format.Part) {
	f.eachView(func(camera int, v *view) {
		for i := range v.masks {
			if m := &v.masks[i]; m.drawn {
				parts = append(parts, format.NewPart(maskName(camera, v.room, i), func() (*media.Picture, error) {
					stencil := newStencil()
					m.draw(stencil)
					return cutOut(stencil, backdropOf(src, src.Name(), camera)), nil
				}))
			}
		}
	})
	return parts
}

// limited refuses countless masks, as each takes a few bytes to state and a whole screen to show.
func limited(src *format.Source, parts []format.Part) ([]format.Part, error) {
	what := fmt.Sprintf("showing %d masks and views", len(parts))
	if err := src.Limits().CheckMemory(what, int64(len(parts))*backdrop.Width*backdrop.Height); err != nil {
		return nil, err
	}
	return parts, nil
}

// newStencil returns a clear screen, on which masks are drawn with index 1.
func newStencil() *image.Paletted {
	return image.NewPaletted(screen, color.Palette{color.NRGBA{}, color.NRGBA{0xFF, 0xFF, 0xFF, 0xFF}})
}

func (m *mask) draw(stencil *image.Paletted) {
	for _, polygon := range m.polygons {
		fill(stencil, polygon)
	}
	for _, p := range m.pixels {
		stencil.SetColorIndex(p.X, p.Y, 1)
	}
}

// work returns about how many steps it takes to try the mask's zones and to draw it.
func (m *mask) work() int64 {
	const eachMask = 4096
	work := int64(eachMask + len(m.zones) + len(m.pixels))
	for _, polygon := range m.polygons {
		work += backdrop.Height * int64(1+len(polygon))
	}
	return work
}

// span covers a row from one column to another, both included.
func span(stencil *image.Paletted, y, one, other int) {
	area := image.Rect(min(one, other), y, max(one, other)+1, y+1).Intersect(stencil.Rect)
	row := stencil.Pix[stencil.PixOffset(area.Min.X, area.Min.Y):][:area.Dx()]
	for x := range row {
		row[x] = 1
	}
}

// fill covers a polygon and its edges.
func fill(stencil *image.Paletted, polygon []image.Point) {
	var crossings []int
	for y := range stencil.Rect.Dy() {
		crossings = crossings[:0]
		for i, top := range polygon {
			bottom := polygon[(i+1)%len(polygon)]
			if top.Y > bottom.Y {
				top, bottom = bottom, top
			}
			switch height := bottom.Y - top.Y; {
			case y < top.Y || y > bottom.Y:
			case height == 0:
				span(stencil, y, top.X, bottom.X)
			case y == bottom.Y:
				stencil.SetColorIndex(bottom.X, y, 1)
			default:
				crossings = append(crossings, (2*(top.X*(bottom.Y-y)+bottom.X*(y-top.Y))+height)/(2*height))
			}
		}
		slices.Sort(crossings)
		for i := 1; i < len(crossings); i += 2 {
			span(stencil, y, crossings[i-1], crossings[i])
		}
	}
}

type backdropKey struct{}

// backdropPlace finds a camera's picture, in the archive that has the number of the one named, or returns nil.
func backdropPlace(src *format.Source, archive string, camera int) format.Place {
	if numberOf(archive) < 0 {
		return nil
	}
	return src.Find(fmt.Sprintf("CAMERA%02d.PAK/%s", numberOf(archive), game.EntryName(camera, game.BackdropEnding)))
}

func backdropOf(src *format.Source, archive string, camera int) *image.Paletted {
	place := backdropPlace(src, archive, camera)
	if place == nil {
		return nil
	}
	return place.Memo(backdropKey{}, func() any { return backdrop.First(place.Source()) }).(*image.Paletted)
}

// cutOut shows the picture through the stencil. Without a picture, or a spare colour to make clear, it stays white.
func cutOut(stencil, picture *image.Paletted) *media.Picture {
	if picture == nil || picture.Rect != stencil.Rect {
		return media.Still(stencil)
	}
	var used [256]bool
	for i, covered := range stencil.Pix {
		if covered == 1 {
			used[picture.Pix[i]] = true
		}
	}
	if spare := slices.Index(used[:], false); spare >= 0 {
		stencil.Palette = slices.Clone(picture.Palette)
		stencil.Palette[spare] = color.NRGBA{}
		for i, covered := range stencil.Pix {
			stencil.Pix[i] = uint8(spare)
			if covered == 1 {
				stencil.Pix[i] = picture.Pix[i]
			}
		}
	}
	return media.Still(stencil)
}
