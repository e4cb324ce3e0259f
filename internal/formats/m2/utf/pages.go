package utf

import (
	"image"
	"sync"

	"github.com/trowel/trowel/internal/format"
)

// A Slot is how a model names a texture: by the number of its FORM, and of its entry there.
type Slot struct{ Page, Entry int }

// Pages are the textures of one file, for models. Each is decoded once, when it is first asked for.
type Pages struct {
	Count  int
	Images map[Slot]func() (image.Image, error)
}

type pagesKey struct{}

// PagesAt returns nil unless the place is a file of textures.
func PagesAt(place format.Place) *Pages {
	if place.IsFolder() || place.FormatID() != id {
		return nil
	}
	return place.Memo(pagesKey{}, func() any { return readPages(place.Source()) }).(*Pages)
}

func readPages(src *format.Source) *Pages {
	f, _ := readFile(src)
	pages := &Pages{Count: max(f.forms, 1), Images: make(map[Slot]func() (image.Image, error))}
	budget := src.PixelBudget()
	for _, t := range f.textures {
		if len(t.levels) == 0 {
			continue
		}
		refusal := budget.Take(t.size(0))
		pages.Images[t.slot] = sync.OnceValues(func() (image.Image, error) {
			if refusal != nil {
				return nil, refusal
			}
			picture, err := view{texture: t}.decode(src)
			if picture == nil {
				return nil, err
			}
			return picture.Frames[0].Image, err
		})
	}
	return pages
}
