package pcx

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/format"
	gamepalette "github.com/trowel/trowel/internal/formats/ta/palette"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/mediaops/quantize"
)

var colorsOption = format.Option{Key: "colors",
	Help: "when writing over an indexed picture: add new colours to its palette where there is room, " +
		"keep the palette, or make a new one",
	Default: "add", Choices: []string{"add", "keep", "new"}, ForWriting: true, Recodes: true}

// FixedColors protects the colours with which a game draws over a picture.
var FixedColors = format.Option{Key: "fixed-colors",
	Help:    "when writing over an indexed picture, how many entries at the start of its palette stay as they are",
	Default: "0", Max: 256, ForWriting: true}

// index fits a picture to the header's depth. Games share palettes among pictures, so the original's changes as little as it can.
func (h header) index(w *format.Writing, img image.Image, original *image.Paletted, given color.Palette) (*image.Paletted, error) {
	if given != nil {
		return fit.ToPalette(w, img, given, original)
	}
	if h.layout == monochrome || h.layout != indexed256 && (!h.hasColors() || h.isCGAScreen()) {
		indexed, err := fit.ToPalette(w, img, h.palette(nil), original)
		return indexed, withHint(err, "--set depth=8 gives it a palette of its own")
	}
	if original != nil && !w.IsSet(colorsOption) && gamepalette.IsUnitPicture(w.Original) {
		return fit.ToPalette(w, img, original.Palette, original)
	}
	policy := w.Option(colorsOption)
	var fixed int
	if original != nil {
		fixed = min(w.Int(FixedColors), len(original.Palette))
	}
	if original == nil || policy == "new" && fixed == 0 {
		indexed, err := fit.NewPalette(w, img, 1<<(h.bits*h.planes), 8, false)
		return indexed, withHint(err, "--set depth=32 loses nothing")
	}
	palette := original.Palette
	if policy == "new" {
		indexed, err := fit.ToPalette(w, img, renewed(palette, fixed, img), nil)
		return indexed, withHint(err, fmt.Sprintf("the first %d colours of the palette are fixed", fixed))
	}
	if policy == "add" {
		palette = extended(original, fixed, img)
		if !slices.Equal(palette, original.Palette) {
			w.Warn("the palette has changed, which a game that shares it with other pictures will not follow; " +
				"--set colors=keep forbids that")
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

// renewed returns a palette whose entries after the fixed ones suit the colours that those lack.
func renewed(old color.Palette, fixed int, edit image.Image) color.Palette {
	has := make(map[color.Color]bool)
	for _, c := range old[:fixed] {
		has[c] = true
	}
	pixels := fit.Pixels(edit)
	var lacking []byte
	for pixel := range slices.Chunk(pixels.Pix, 4) {
		if c := (color.NRGBA{pixel[0], pixel[1], pixel[2], pixel[3]}); c.A == 0xFF && !has[c] {
			lacking = append(lacking, pixel...)
		}
	}
	palette := slices.Clone(old)
	if len(lacking) > 0 && fixed < len(old) {
		row := &image.NRGBA{Pix: lacking, Stride: len(lacking), Rect: image.Rect(0, 0, len(lacking)/4, 1)}
		if fit.CountColours(row) <= len(old)-fixed {
			copy(palette[fixed:], quantize.Reduce(row, len(old)-fixed).Palette)
		} else {
			copy(palette[fixed:], quantize.Palette(row, len(old)-fixed, 8))
		}
	}
	return palette
}

// extended returns the original's palette with the edit's new colours in entries that the edit does not use.
// If they do not all fit, it adds none.
func extended(original *image.Paletted, fixed int, edit image.Image) color.Palette {
	entries := make(map[color.Color][]int)
	for i, c := range original.Palette {
		entries[c] = append(entries[c], i)
	}
	used, seen := make([]bool, len(original.Palette)), make(map[color.NRGBA]bool)
	for entry := range fixed {
		used[entry] = true
	}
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
		entry, isWished := wished[c]
		if !isWished || entry >= len(used) || used[entry] {
			return false
		}
		palette[entry], used[entry] = c, true
		return true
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
