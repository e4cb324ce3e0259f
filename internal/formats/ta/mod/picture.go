package mod

import (
	"image"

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
	case !palette.IsLike(indexed.Palette, standard) && !palette.IsLike(indexed.Palette, palette.For(src)):
		c.tell(format.Warning, f, "its palette is not the game's; %s", wayOut)
	}
}
