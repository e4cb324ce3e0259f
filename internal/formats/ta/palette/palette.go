// Package palette gives the 256 colours that all of Total Annihilation's pictures and models share.
package palette

import (
	"encoding/hex"
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/overlay"
	"github.com/trowel/trowel/media"
)

// Format is a palette file. It shows as a grid of its colours.
var Format = &format.Format{
	ID:       "ta-palette",
	Title:    "Total Annihilation palette",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(Fits(src) && src.HasEnding(".pal"), format.Likely)
	},
	Describe: func(*format.Source) (format.Facts, error) { return format.Facts{"colors": size}, nil },
	Parts:    format.OnePart(swatches),
}

const size = 256

// Fits reports whether a file has the size and the padding of a palette.
func Fits(src *format.Source) bool {
	if src.Size() != 4*size {
		return false
	}
	for i, b := range src.Head() {
		if i%4 == 3 && b != 0 {
			return false
		}
	}
	return true
}

func colors(data []byte, stride int) color.Palette {
	palette := make(color.Palette, size)
	for i := range palette {
		palette[i] = color.NRGBA{data[i*stride], data[i*stride+1], data[i*stride+2], 0xFF}
	}
	return palette
}

// Read returns the colours of a palette file.
func Read(src *format.Source) (color.Palette, error) {
	r := src.LittleEndian()
	data := r.Bytes("colours", 4*size)
	if !r.Check(r.Remaining() == 0, "%d more bytes follow them", r.Remaining()) {
		return nil, r.Err()
	}
	return colors(data, 4), nil
}

func swatches(src *format.Source) (*media.Picture, error) {
	const columns, side = 16, 16
	palette, err := Read(src)
	if err != nil {
		return nil, err
	}
	img := image.NewPaletted(image.Rect(0, 0, columns*side, size/columns*side), palette)
	for i := range img.Pix {
		img.Pix[i] = uint8(i/img.Stride/side*columns + i%img.Stride/side)
	}
	return media.Still(img), nil
}

// SpringTextures is the folder of a Spring mod's textures and palette.
const SpringTextures = "unittextures/tatex"

type found struct {
	colors  color.Palette
	refusal error
	path    string
}

const fileName = "palette.pal"

type paletteFile struct{ format.Place }

func findFile(layers []format.Place) paletteFile {
	for _, layer := range layers {
		for _, folder := range []string{"palettes", SpringTextures} {
			if file := format.Lookup(layer, folder+"/"+fileName); file != nil {
				return paletteFile{file}
			}
		}
	}
	return paletteFile{}
}

// For returns the palette of the game that a file belongs to, or else the standard one. It must not be changed.
func For(src *format.Source) color.Palette {
	game := overlay.Of(src)
	f := overlay.Keep(game, func() (f found) {
		var file format.Place
		for _, tier := range game.Tiers {
			if file = overlay.Share(tier, findFile).Place; file != nil {
				break
			}
		}
		if file == nil { // other games have files of this name too
			file = game.Loose(fileName)
			if file == nil || !Fits(file.Source()) {
				return f
			}
		}
		f.colors, f.refusal = Read(file.Source())
		f.path = file.Path()
		return f
	})
	if f.refusal != nil {
		src.Lose(fmt.Errorf("the standard palette stands in for %s: %w", f.path, f.refusal))
	}
	if f.colors == nil {
		return Standard()
	}
	return f.colors
}

// UnitPictures starts the name of the folder of the pictures in build menus. Big mods change its end.
const UnitPictures = "unitpic"

// IsUnitPicture reports whether a file lies among the pictures of units, which all have the game's palette.
func IsUnitPicture(src *format.Source) bool {
	around := src.Around()
	return len(around) > 0 && strings.HasPrefix(strings.ToLower(around[0].Name()), UnitPictures)
}

// IsLike compares two palettes of 256 colours, but for the entries at both ends, in which the game's own pictures differ.
func IsLike(a, b color.Palette) bool {
	const first, end = 16, 240
	return len(a) >= end && len(b) >= end && slices.EqualFunc(a[first:end], b[first:end], func(p, q color.Color) bool {
		return color.NRGBAModel.Convert(p) == color.NRGBAModel.Convert(q)
	})
}

// Standard returns the palette of the unmodified game. It must not be changed.
var Standard = sync.OnceValue(func() color.Palette {
	data, _ := hex.DecodeString(standard) // it is a constant
	return colors(data, 3)
})

const standard = "" +
	"000000800000008000808000000080800080008080808080c0dcc05454fc000000000000000000000000000000000000" +
	"ffebf3ebc7d3d7a3b3c38797af6f7f9b5b638b474f7b3b476f333b632b3357232b4b1b273b171f2f0f17230b0f17070b" +
	"73ffdf57e7bf43cf9f2fb7831f9f67138b4f0f773f0b6b37075f2f07532b004727003f2300331b002717001b0f00130b" +
	"e3efffc7dfe7afcfcb93b7a77f9f836b87675f6f535f63475b573b534333473b2b3b33232f2b1b231f1317130f0b0b07" +
	"fbfbd7dfdfb7c3c39babab8393936f77775763634353533343432333331723230f1b1b071717071313000f0f000b0b00" +
	"fbfbfbebebebdbdbdbcbcbcbbbbbbbababab9b9b9b8b8b8b7b7b7b6b6b6b5b5b5b4b4b4b3b3b3b2b2b2b1f1f1f0f0f0f" +
	"ebf3ffcbe3ffafcfff97b3ff7b97ff677fff536bef3f5be3334bd7233bcb172faf0f2797071f7b071763000f47000b2f" +
	"e3f7ffbfdbe79fbfcf83a7b76b8fa353778b3f5f732f4b5f273f5723374f1f2f471b273f171f37131b2f0f13270b0f1f" +
	"d7efffbbe3ef9bcbdf83b7cf6ba3c3538fb33f7ba32f6b97235b871b4b77133f670b3357072747001b37001327000b1b" +
	"ffe7ffe7c7ebd3abd7bb93c3a77bb38f639f774b8f633b7f4f2b6f431f633717572b0f471f073b13002b0b001f070013" +
	"d7ffa7abe77f83d35b67bf3f4bab2b43972b3787272f771b2b6713235b0f1f4f0b1b43071733000f27000b1b00070f00" +
	"ffe39fe3c773cbaf53b3973f9b832f836f236b5b1753470f4b3b0b4333073b2b073723002f1b002713001f0f001b0b00" +
	"ffffa3fbf383f7e367f3d34fefbb33efa71beb8f13e77b0fdf4f07d72300bf1f00a71b009317007b13006313004f0f00" +
	"ffff00ffbf00ff8300ff4700d32b00ab17007f0700570000dfcbffbb9fdf9b77bf7f579f673b7f4b235f33133f1b071f" +
	"d3dbff879ff7436fef1747e70b2bbb07178f0007630000377bff7753df4f33bf2b1b9f131b7f0b175f07133f000b1f00" +
	"000000000000000000000000000000000000fffbf0a0a0a4808080ff000000ff00ffff000000ffff00ff00ffffffffff"
