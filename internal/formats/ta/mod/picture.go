package mod

import (
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/pcx"
	"github.com/trowel/trowel/internal/formats/ta/palette"
)

// picture checks a unit's. Its size is not checked, as real mods are a few pixels off.
func (c *checking) picture(f file) {
	const wayOut = "make it with `trowel encode --to pcx --set palette=ta`"
	src := f.Source()
	picture, err := pcx.Decode(src)
	if picture == nil {
		c.tell(format.Wrong, f, "it cannot be read as a PCX picture (%v); %s", err, wayOut)
		return
	}
	indexed, _ := picture.Frames[0].Image.(*image.Paletted)
	switch standard := palette.Standard(); {
	case indexed == nil || len(indexed.Palette) != len(standard):
		c.tell(format.Warning, f, "it does not have 8 bits a pixel, as the game's pictures do; %s", wayOut)
	case !isLike(indexed.Palette, standard) && !isLike(indexed.Palette, palette.For(src)):
		c.tell(format.Warning, f, "its palette is not the game's; %s", wayOut)
	}
}

// isLike leaves out the entries at both ends, in which the game's own pictures differ from its palette.
func isLike(a, b color.Palette) bool {
	const first, end = 16, 240
	return slices.EqualFunc(a[first:end], b[first:end], func(p, q color.Color) bool {
		return color.NRGBAModel.Convert(p) == color.NRGBAModel.Convert(q)
	})
}
