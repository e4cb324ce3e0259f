// Package body reads and writes the 3D models of Alone in the Dark, and reads the animations that move them.
package body

import (
	"image/color"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/backdrop"
	"github.com/trowel/trowel/internal/formats/aitd/game"
	"github.com/trowel/trowel/internal/formats/aitd/script"
	"github.com/trowel/trowel/media"
)

// Ending is that of an archive's bodies.
const Ending = ".body"

// Format is a model of flat colours, rigid or with a skeleton.
var Format = &format.Format{
	ID:       "aitd-body",
	Title:    "Alone in the Dark body",
	Kind:     media.KindModel,
	Evidence: format.Verified,
	Options:  []format.Option{animationsOption, fromRestOption, travelOption, paletteOption, boxOption},
	Probe: func(src *format.Source) format.Match {
		if Is(src) {
			return format.Match{Score: format.Likely}
		}
		flags := game.Word(src.Head(), 0)
		return format.MatchIf(flags > 0 && flags <= knownFlags && src.HasEnding(Ending), format.Guess)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		b, err := read(src)
		if err != nil {
			return nil, err
		}
		src.EndsAt(b.end)
		return format.Facts{"vertices": len(b.vertices), "faces": len(b.primitives), "pieces": len(b.groups)}, nil
	},
	Parts: format.OnePart(decode),
	Label: label,
	Write: format.Writers{Encode: format.EncodeOne(encode), Editable: []string{"glb"}},
}

// label is the name of the item that has the body. Other archives have bodies too, whose numbers mean nothing to the objects.
func label(src *format.Source) string {
	if !strings.Contains(game.ArchiveName(src), "STBOD") {
		return ""
	}
	return script.NamesAround(src).Body(format.LeadingNumber(src.Name()))
}

var paletteOption = format.Option{Key: "palette", Help: "the backdrop or palette that colours a body, such as CAMERA02.PAK/004.backdrop"}

func decode(src *format.Source) (*media.Model, error) {
	b, err := read(src)
	if err != nil {
		return nil, err
	}
	src.EndsAt(b.end)
	palette, err := b.palette(src)
	if err != nil {
		return nil, err
	}
	model, skeleton := b.model(src.Stem(), palette)
	if skeleton == nil {
		return model, nil
	}
	return model, skeleton.addClips(src, model)
}

func (b *body) palette(src *format.Source) (color.Palette, error) {
	if path := src.Option(paletteOption); path != "" {
		if palette := paletteOf(src.Find(path)); palette != nil {
			return palette, nil
		}
		return nil, fault.Unsupported("no palette or backdrop %q lies beside the body; --with adds a place to search", path)
	}
	if number := format.LeadingNumber(src.Name()); number >= 0 { // the opening's armadillo has its palette in the next entry
		if own := game.ReadPalette(src.Beside(game.EntryName(number+1, game.PaletteEnding))); own != nil {
			return own, nil
		}
	}
	if b.flags&wideGroups == 0 {
		return game.Palette(src), nil
	}
	for _, place := range src.Around() {
		if palette := place.Memo(backdropKey{}, func() any { return firstBackdropPalette(place) }).(color.Palette); palette != nil {
			return palette, nil
		}
	}
	src.Warn("the second game's bodies take their colours from a backdrop, and none is near; add the game's folder by --with")
	return game.Palette(src), nil
}

type backdropKey struct{}

func firstBackdropPalette(folder format.Place) color.Palette {
	for _, place := range append([]format.Place{folder}, folder.Entries()...) {
		if name := strings.ToUpper(place.Name()); strings.HasPrefix(name, "CAMERA") || strings.HasSuffix(name, ".PICS") {
			if first := place.Entry(game.EntryName(0, game.BackdropEnding)); first != nil {
				place = first
			}
			if palette := paletteOf(place); palette != nil {
				return palette
			}
		}
	}
	return nil
}

func paletteOf(place format.Place) color.Palette {
	if place != nil && place.FormatID() == backdrop.Format.ID {
		if img := backdrop.First(place.Source()); img != nil {
			return img.Palette
		}
	}
	return game.ReadPalette(place)
}
