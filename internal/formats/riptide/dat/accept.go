package dat

import (
	"fmt"
	"image"
	"image/color"
	"path"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/riptide/mapfile"
	"github.com/trowel/trowel/internal/formats/riptide/sprite"
	"github.com/trowel/trowel/internal/formats/standard/pcx"
	"github.com/trowel/trowel/internal/formats/standard/voc"
)

// segmentSize is the most that the game's 16-bit code holds in one piece.
const segmentSize = 1<<16 - 1

// The game draws its menu over the title, with the first colours of the title's palette.
const (
	titleName   = "P_TITLE.PCX"
	menuColours = 100
)

// accept refuses a member that would break the game. The game reads less of PCX and VOC than those formats
// allow, and only here is it known to be the reader. old is the member that it replaces, or nil.
func accept(w *format.Writing, name string, m format.Member, old *format.Source) error {
	checks := map[string]func(*format.Writing, *format.Source) error{".PCX": checkPicture, ".VOC": checkSound, ".M": checkMap}
	check := checks[strings.ToUpper(path.Ext(name))]
	if check == nil {
		return nil
	}
	data, err := w.Bytes(m)
	src := format.FromBytes(name, data, format.Env{Limits: w.Limits})
	if err == nil {
		err = check(w, src)
	}
	if err == nil && old != nil && strings.EqualFold(name, titleName) {
		err = checkMenuColours(w, old, src)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func checkMenuColours(w *format.Writing, old, title *format.Source) error {
	then, now := paletteOf(old), paletteOf(title)
	if len(then) < menuColours || len(now) < menuColours || w.IsSet(pcx.FixedColors) {
		return nil
	}
	for i := range menuColours {
		if then[i] != now[i] {
			return fault.DoesNotFit("entry %d of its palette differs, and the game draws its menu with the first %d; "+
				"give the picture as a PNG, which is fitted around them", i, menuColours)
		}
	}
	return nil
}

func paletteOf(src *format.Source) color.Palette {
	if picture, _ := pcx.Decode(src); picture != nil {
		if img, indexed := picture.Frames[0].Image.(*image.Paletted); indexed {
			return img.Palette
		}
	}
	return nil
}

func checkMap(w *format.Writing, src *format.Source) error {
	m, err := mapfile.Read(src)
	if err != nil {
		w.Warn("%s is no whole map: %v", src.Name(), err)
		return nil
	}
	return mapfile.CheckSize(m.Width, m.Height)
}

// checkSprites refuses sprites that each fit the game's memory, and together do not.
func checkSprites(w *format.Writing, table []record, list format.List) error {
	var growth int64
	for i, r := range table {
		if list[i].Fate == format.Replaced && strings.EqualFold(path.Ext(r.name), ".L") {
			growth += max(list[i].Size-r.size, 0)
		}
	}
	return sprite.CheckGrowth(w, growth)
}

func checkPicture(w *format.Writing, src *format.Source) error {
	facts, err := pcx.Format.Describe(src)
	switch {
	case err != nil:
		w.Warn("%s is no PCX picture: %v", src.Name(), err)
	case facts["width"] != 320 || facts["height"] != 200:
		return fault.DoesNotFit("it is %d x %d pixels, and the game shows only 320 x 200; scale or crop it",
			facts["width"], facts["height"])
	case facts["depth"] != 8 || facts["packed"] != true:
		return fault.DoesNotFit("the game reads only run-length pictures of 8 bits a pixel; " +
			"give it as a PNG, or to `trowel replace` with --set depth=8 and without --raw")
	case src.Size() > segmentSize:
		return fault.DoesNotFit("it packs to %d bytes, and the game takes %d; "+
			"give it more flat areas, and use --set reduce=nearest rather than dither", src.Size(), segmentSize)
	}
	return nil
}

func checkSound(w *format.Writing, src *format.Source) error {
	const firstBlock, oldSound = 26, "\x01"
	facts, _ := voc.Format.Describe(src)
	isPlain := facts["codec"] == "u8" && facts["channels"] == 1
	if !isPlain || !src.Has(firstBlock, oldSound) || src.Size() > segmentSize {
		w.Warn("%s may not play: the game's own sounds are 8-bit mono VOC files in old blocks, under 64 KB", src.Name())
	}
	return nil
}
