package sprite

import (
	"encoding/hex"
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/riptide/mapfile"
	"github.com/trowel/trowel/internal/formats/standard/pcx"
)

var paletteOption = format.Option{Key: "palette", Help: "a map or a PCX picture nearby whose colours to use, such as 1-1.M"}

const framePicture = "P_FRAME.PCX"

// frameColors are those of framePicture, which both versions of the game share.
const frameColors = "" +
	"00000B0000AB00AB0000ABABAB0000AB00ABAB57004FC71333E3C35757FF57FF5757FFFFFF5757FF57FFFFFF57FFFFFF" +
	"EFEFEFDFDFDFD3D3D3C3C3C3B3B3B3A7A7A79797978787877777776B6B6B5B5B5B4B4B4B3F3F3F2F2F2F1F1F1F131313" +
	"FF0000EF0000E30000D70000CB0000BF0000B30000A70000970000870000770000670000570000470000370000270000" +
	"FFDBDBFFBBBBFF9F9FFF7F7FFF5F5FFF4343FF2323FF0000FFE39BEBC77BDBAB63C78F47B77333A75B2397430F8B3300" +
	"FFFFDBFFFFBBFFFB9BFFFB7BFFFB5BFFF73BFFF71BFFF700E7DB00CFC700B7AF009F9F00878700736F005B5700434300" +
	"D3FF5FABDF4787C33367A3234787132F67071B4B000B2F00DBFFDBBFFFBB9FFF9F83FF7F63FF5F43FF4323FF2300FF00" +
	"00FF0000EF0000E30000D70007CB0007BF0007B30007A700079B00078B00077F00077300076700075B00074F00074300" +
	"DBFFFFBBFFFF9FFFFF7FFFFB5FFFFF43FFFF23FFFF00FFFF00E7E700CFCF00B7B7009F9F008787007373005B5B004343" +
	"5FBFFF43B3FF23ABFF009FFF008FE7007FCF006FB7005F9FDBDBFFBBBFFF9F9FFF7F83FF5F63FF4343FF2327FF0007FF" +
	"0000FF0000EF0000DB0000CB0000BB0000AB00009B00008B00007B00006B00005B00004B00003B00002B00001B00000B" +
	"F3DBFFE7BBFFDB9FFFD37FFFCB5FFFBF43FFB723FFAB00FF9B00E78300CF7700B763009F53008747007337005B2B0043" +
	"2F004B3700573F005F47006B4B007353007F5B008B5F009367009F6F00A77700B37F00BB8300C78B00D39300DB9B00E7" +
	"D7C3AFCFB7A3C7AF97BFA78BB79B7FAF9377A78B6B9F8363977B5B8F734F876B477F673F775F3B6F5733674F2B5F4B27" +
	"57471F533F1B4F3B174B37134333133F2F0F3B2B0B3727072F23072B1F07271B002317001B1300171300130F000F0B00" +
	"00000000070B070F17071B230B232F0F2B3B133747173F531B475F1F4F6F235B7B27637F2F6787376F8B3F7393477B9B" +
	"4F839F578BA75F93AB6B97B3739FB77FA7BF8BAFC793B7CB9FBFD3ABC7D7B7D3DFC3DBE3D3E3EBDFEBEFEFF3F77F7F7F"

// Find returns the nearest file of the game with this name, loose or in its archive, or nil.
func Find(src *format.Source, name string) format.Place {
	if loose := src.Find(name); loose != nil {
		return loose
	}
	return src.Find("RIPTIDE.DAT/" + name)
}

// findPalette returns the colours of the named file, or with no name the game's usual ones. Index 0 is transparent.
func findPalette(src *format.Source, name string) (palette color.Palette, err error) {
	if name == "" {
		palette = usualPalette(src)
	} else if palette, err = namedPalette(src, name); err != nil {
		return nil, fmt.Errorf("palette=%s: %w", name, err)
	}
	palette[0] = color.NRGBA{}
	return palette, nil
}

func usualPalette(src *format.Source) (palette color.Palette) {
	if place := Find(src, framePicture); place != nil {
		var err error
		if palette, err = paletteOf(place); err != nil {
			src.Warn("the built-in palette stands in for that of %s: %v", place.Path(), err)
		}
	}
	if palette == nil {
		triples, _ := hex.DecodeString(frameColors)
		palette = pcx.Palette(triples)
	}
	palette[8] = color.NRGBA{0x55, 0x55, 0x55, 0xFF} // cyan in the picture, and this grey in every level
	return palette
}

func namedPalette(src *format.Source, name string) (color.Palette, error) {
	for _, ending := range []string{"", ".M"} {
		if place := Find(src, name+ending); place != nil {
			return paletteOf(place)
		}
	}
	return nil, fmt.Errorf("no file of that name is nearby; add its folder or archive with --with")
}

type paletteKey struct{}

// paletteOf returns a copy, and reads the file once for all sprites.
func paletteOf(place format.Place) (color.Palette, error) {
	type result struct {
		palette color.Palette
		err     error
	}
	found := place.Memo(paletteKey{}, func() any {
		palette, err := readPalette(place.Source())
		return result{palette, err}
	}).(result)
	return slices.Clone(found.palette), found.err
}

func readPalette(src *format.Source) (color.Palette, error) {
	if pcx.Format.Probe(src).Score == 0 {
		m, err := mapfile.Read(src)
		if err != nil {
			return nil, fmt.Errorf("it is neither a PCX picture nor a whole map: %w", err)
		}
		return m.Palette(), nil
	}
	picture, err := pcx.Decode(src)
	if err != nil {
		return nil, err
	}
	if img, ok := picture.Frames[0].Image.(*image.Paletted); ok && len(img.Palette) == mapfile.Colors {
		return img.Palette, nil
	}
	return nil, fmt.Errorf("it has no palette of %d colours", mapfile.Colors)
}
