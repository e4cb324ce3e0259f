package pcx

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
)

var colorsOption = format.Option{Key: "colors", Help: "when writing over an indexed picture: add new colours to its palette where there is room, keep the palette, or make a new one",
	Default: "add", Choices: []string{"add", "keep", "new"}, ForWriting: true}

// index fits a picture to the header's depth. Games share palettes among pictures, so the original's changes as little as it can.
func (h header) index(w *format.Writing, img image.Image, original *image.Paletted) (*image.Paletted, error) {
	if h.layout == monochrome || h.layout != indexed256 && (!h.hasColors() || h.isCGAScreen()) {
		indexed, err := fit.ToPalette(w, img, h.palette(nil), original)
		return indexed, withHint(err, "--set depth=8 gives it a palette of its own")
	}
	policy := w.Option(colorsOption)
	if original == nil || policy == "new" {
		indexed, err := fit.NewPalette(w, img, 1<<(h.bits*h.planes), 8, false)
		return indexed, withHint(err, "--set depth=32 loses nothing")
	}
	palette := original.Palette
	if policy == "add" {
		palette = extended(original, img)
		if !slices.Equal(palette, original.Palette) {
			w.Warn("the palette has changed, which a game that shares it with other pictures will not follow; --set colors=keep forbids that")
		}
	}
	indexed, err := fit.ToPalette(w, img, palette, original)
	return indexed, withHint(err, "--set colors=new makes a new palette")
}

func withHint(err error, hint string) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; %s", err, hint)
}

// extended returns the original's palette with the edit's new colours in entries that the edit does not use.
// If they do not all fit, it adds none.
func extended(original *image.Paletted, edit image.Image) color.Palette {
	entries := make(map[color.Color][]int)
	for i, c := range original.Palette {
		entries[c] = append(entries[c], i)
	}
	used, seen := make([]bool, len(original.Palette)), make(map[color.NRGBA]bool)
	wished := make(map[color.NRGBA]int) // the entry that a new colour has in an indexed edit
	var added []color.NRGBA
	pixels := fit.Pixels(edit)
	indexed, _ := edit.(*image.Paletted)
	for i := range len(pixels.Pix) / 4 {
		at := image.Pt(i%pixels.Rect.Dx(), i/pixels.Rect.Dx())
		c := pixels.NRGBAAt(at.X, at.Y)
		switch {
		case at.In(original.Rect) && original.At(at.X, at.Y) == c:
			used[original.ColorIndexAt(at.X, at.Y)] = true
		case seen[c] || c.A != 0xFF:
		case entries[c] != nil:
			seen[c], used[entries[c][0]] = true, true
		case len(added) == len(used):
			return original.Palette
		default:
			seen[c], added = true, append(added, c)
			if indexed != nil {
				wished[c] = int(indexed.ColorIndexAt(at.X, at.Y))
			}
		}
	}
	palette := slices.Clone(original.Palette)
	added = slices.DeleteFunc(added, func(c color.NRGBA) bool {
		entry, ok := wished[c]
		if ok = ok && entry < len(used) && !used[entry]; ok {
			palette[entry], used[entry] = c, true
		}
		return ok
	})
	for entry := len(palette) - 1; entry >= 0 && len(added) > 0; entry-- { // games keep their fixed colours at the start
		if !used[entry] {
			palette[entry], added = added[0], added[1:]
		}
	}
	if len(added) > 0 {
		return original.Palette
	}
	return palette
}
