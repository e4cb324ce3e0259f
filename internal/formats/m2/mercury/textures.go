package mercury

import (
	"fmt"
	"image"
	"image/color"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/m2/utf"
	"github.com/trowel/trowel/media"
)

// textures are those of one model. pages is nil if their file was not found.
type textures struct {
	place  format.Place
	pages  *utf.Pages
	made   map[utf.Slot]*media.Texture
	alpha  map[*media.Texture]media.AlphaMode
	losses *fault.Losses
}

func findTextures(src *format.Source, f *file, losses *fault.Losses) *textures {
	t := &textures{made: make(map[utf.Slot]*media.Texture), alpha: make(map[*media.Texture]media.AlphaMode), losses: losses}
	if len(f.slots) == 0 {
		return t
	}
	name := src.Option(texturesOption)
	if name != "" {
		if !t.take(src.Find(name)) {
			losses.Add(fault.Damaged("there are no M2 textures named %q beside it; --with adds a place to search", name))
		}
		return t
	}
	for _, place := range src.With() {
		if f.fits(utf.PagesAt(place)) && t.take(place) {
			return t
		}
	}
	name = src.Stem() + ".utf"
	switch {
	case t.take(src.Find(name)):
	case t.take(f.guessTextures(src)):
		src.Warn("there is no %s, so the textures are a guess: %s, whose pages fit; --set textures=NAME takes another file",
			name, t.place.Name())
	default:
		src.Warn("there is no %s, so plain colours stand for the textures; "+
			"--with adds a place to search, and --set textures=NAME names a file", name)
	}
	return t
}

func (t *textures) take(place format.Place) bool {
	if place != nil {
		t.place, t.pages = place, utf.PagesAt(place)
	}
	return t.pages != nil
}

// fits reports whether there are as many pages as the model states, with every texture that it draws.
func (f *file) fits(pages *utf.Pages) bool {
	if pages == nil || pages.Count != f.pages {
		return false
	}
	for slot := range f.slots {
		if pages.Images[slot] == nil {
			return false
		}
	}
	return true
}

// guessTextures takes, from the nearest folder with files that fit, the one whose name starts most like the model's.
// It passes over the textures of other models, and makes no choice between equals.
func (f *file) guessTextures(src *format.Source) format.Place {
	for _, folder := range src.Around() {
		var best []format.Place
		longest := 0
		for _, place := range unclaimedTextures(folder) {
			if n := commonStart(place.Name(), src.Name()); n >= longest && f.fits(utf.PagesAt(place)) {
				if n > longest {
					best, longest = nil, n
				}
				best = append(best, place)
			}
		}
		if len(best) == 1 {
			return best[0]
		} else if len(best) > 1 {
			return nil
		}
	}
	return nil
}

type unclaimedKey struct{}

func unclaimedTextures(folder format.Place) []format.Place {
	return folder.Memo(unclaimedKey{}, func() any {
		var list []format.Place
		for _, place := range folder.Entries() {
			stem, isUTF := strings.CutSuffix(strings.ToLower(place.Name()), ".utf")
			if isUTF && folder.Entry(stem+".bsf") == nil && folder.Entry(stem+".csf") == nil {
				list = append(list, place)
			}
		}
		return list
	}).([]format.Place)
}

func commonStart(a, b string) (n int) {
	a, b = strings.ToLower(a), strings.ToLower(b)
	for n < min(len(a), len(b)) && a[n] == b[n] {
		n++
	}
	return n
}

// at returns nil for a texture that cannot be had.
func (t *textures) at(slot utf.Slot) *media.Texture {
	if texture, tried := t.made[slot]; tried || t.pages == nil {
		return texture
	}
	t.made[slot] = nil
	decode := t.pages.Images[slot]
	if decode == nil {
		t.losses.Add(fault.Damaged("%s has no texture %d on page %d, so a plain colour stands in", t.place.Name(), slot.Entry, slot.Page))
		return nil
	}
	img, err := decode()
	if err != nil {
		t.losses.Add(fmt.Errorf("%s: %w", t.place.Name(), err))
	}
	if img == nil {
		return nil
	}
	name := fmt.Sprintf("%03d-%03d", slot.Page, slot.Entry)
	texture := &media.Texture{Name: name, Image: img, Wrap: [2]media.Wrap{media.Repeat, media.Repeat}}
	t.made[slot], t.alpha[texture] = texture, alphaMode(img)
	return texture
}

// alphaMode cuts out the holes of a texture that has some, and is not all hole. Only a translucent pod blends.
func alphaMode(img image.Image) media.AlphaMode {
	var holes, solid bool
	for y := range img.Bounds().Dy() {
		for x := range img.Bounds().Dx() {
			alpha := color.AlphaModel.Convert(img.At(x, y)).(color.Alpha).A
			holes, solid = holes || alpha == 0, solid || alpha >= 0x80
		}
	}
	if holes && solid {
		return media.Cutout
	}
	return media.Opaque
}
