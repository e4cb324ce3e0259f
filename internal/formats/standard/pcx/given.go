package pcx

import (
	"fmt"
	"image"
	"image/color"
	"path/filepath"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	gamepalette "github.com/trowel/trowel/internal/formats/ta/palette"
)

var paletteOption = format.Option{Key: "palette", ForWriting: true,
	Help: "for a new file, the 256 colours to use: ta for Total Annihilation's, or the name of a PCX or .pal file nearby"}

// givenPalette returns the colours that the user asked for, or nil.
// Games that draw with one palette ignore a picture's own, and need its indices to match.
func givenPalette(w *format.Writing) (color.Palette, error) {
	name, near := w.Option(paletteOption), w.Surroundings()
	if name == "" || w.Original != nil { // in a rebuild, the key is meant for another format
		return nil, nil
	}
	if strings.EqualFold(name, "ta") {
		palette := gamepalette.For(near)
		for _, warning := range near.Warnings() {
			w.Warn("%s", warning)
		}
		return palette, nil
	}
	file := near.Find(filepath.ToSlash(name))
	if file == nil {
		return nil, fmt.Errorf("palette=%s: there is no such file nearby; name it or its folder with --with", name)
	}
	palette, err := paletteOf(file.Source())
	if err != nil {
		return nil, fmt.Errorf("palette=%s: %w", name, err)
	}
	return palette, nil
}

func paletteOf(src *format.Source) (color.Palette, error) {
	const colours = 256
	switch {
	case probe(src).Score > 0:
		picture, err := Decode(src)
		if picture == nil {
			return nil, err
		}
		if indexed, ok := picture.Frames[0].Image.(*image.Paletted); ok {
			return indexed.Palette, err
		}
	case src.Size() == 3*colours:
		return Palette(src.Head()), src.Readable()
	case gamepalette.Fits(src):
		return gamepalette.Read(src)
	}
	return nil, fault.Unsupported("it is no indexed PCX, nor 256 colours of 3 or 4 bytes")
}

// suits is false for a unit's picture that has neither the original's palette nor the game's.
func suits(original, other *format.Source) bool {
	if !gamepalette.IsUnitPicture(original) {
		return true
	}
	old, _ := paletteOf(original) // there is none in true colour
	given, _ := paletteOf(other)
	return old == nil || gamepalette.IsLike(given, old) || gamepalette.IsLike(given, gamepalette.Standard())
}
