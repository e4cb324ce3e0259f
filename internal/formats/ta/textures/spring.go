package textures

import (
	"fmt"
	"image"
	"image/color"
	"slices"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/text"
	"github.com/trowel/trowel/internal/formats/ta/overlay"
	"github.com/trowel/trowel/internal/interchange/texture"
)

// teamColors follow the order of the game's team frames.
var teamColors = [teams]color.NRGBA{
	{0x33, 0x5B, 0xE3, 0xFF}, {0xD7, 0x23, 0x00, 0xFF}, {0xFB, 0xFB, 0xFB, 0xFF}, {0x33, 0xBF, 0x2B, 0xFF}, {0x07, 0x1F, 0x7B, 0xFF},
	{0x7F, 0x57, 0x9F, 0xFF}, {0xFF, 0xFF, 0x00, 0xFF}, {0x2B, 0x2B, 0x2B, 0xFF}, {0x9B, 0xCB, 0xDF, 0xFF}, {0xAB, 0xAB, 0x83, 0xFF},
}

// springShelf serves a tatex folder. The pictures came out of GAF files, so all but the team ones end in a frame's number.
func springShelf(folder format.Place) shelf {
	teamNames := sync.OnceValue(func() (names []string) {
		if list := folder.Entry("teamtex.txt"); list != nil {
			if content, err := text.Read(list.Source(), text.Charset("windows-1252")); err == nil {
				for line := range strings.Lines(strings.ToLower(content.Content)) {
					names = append(names, strings.TrimSpace(line))
				}
			}
		}
		return names
	})
	return func(name string, team int) (image.Image, error) {
		isTeam, stems := slices.Contains(teamNames(), name), []string{name + "00", name}
		if isTeam {
			slices.Reverse(stems)
		}
		for _, file := range []string{stems[0] + ".tga", stems[0] + ".bmp", stems[1] + ".tga", stems[1] + ".bmp"} {
			place := folder.Entry(file)
			if place == nil {
				continue
			}
			img, err := decodePicture(place)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", place.Path(), err)
			}
			isTeam = isTeam || slices.Contains(teamNames(), overlay.Stem(file)) // some lists have the frame's number too
			return repaint(img, func(c color.NRGBA) color.NRGBA {
				c.A = 0xFF                            // alpha is how much it reflects
				if isTeam && c.R == c.B && c.G == 0 { // shades of magenta stand for the player's colour
					return shade(teamColors[team], min(int(c.R)*3/2, 255))
				}
				return c
			}), nil
		}
		return nil, nil
	}
}

func shade(c color.NRGBA, level int) color.NRGBA {
	return color.NRGBA{uint8(int(c.R) * level / 255), uint8(int(c.G) * level / 255), uint8(int(c.B) * level / 255), 0xFF}
}

func decodePicture(place format.Place) (image.Image, error) {
	src := place.Source()
	data, err := src.Bytes()
	if err != nil {
		return nil, err
	}
	return texture.Read(place.Name(), data, src.PixelBudget())
}

// repaint keeps a palette, which makes a smaller texture.
func repaint(img image.Image, paint func(color.NRGBA) color.NRGBA) image.Image {
	straight := func(c color.Color) color.NRGBA { return color.NRGBAModel.Convert(c).(color.NRGBA) }
	if indexed, ok := img.(*image.Paletted); ok {
		colors := make(color.Palette, len(indexed.Palette))
		for i, c := range indexed.Palette {
			colors[i] = paint(straight(c))
		}
		indexed.Palette = colors
		return indexed
	}
	out := image.NewNRGBA(img.Bounds())
	for y := range out.Rect.Dy() {
		for x := range out.Rect.Dx() {
			out.SetNRGBA(x, y, paint(straight(img.At(x, y))))
		}
	}
	return out
}
