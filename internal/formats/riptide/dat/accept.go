package dat

import (
	"fmt"
	"path"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/pcx"
	"github.com/trowel/trowel/internal/formats/standard/voc"
)

// segmentSize is the most that the game's 16-bit code holds in one piece.
const segmentSize = 1<<16 - 1

// putMember writes a new member. The game reads less of PCX and VOC than those formats allow, and only here is it known to be the reader.
func putMember(w *format.Writing, name string, m format.Member) error {
	check := map[string]func(*format.Writing, *format.Source) error{".PCX": checkPicture, ".VOC": checkSound}[strings.ToUpper(path.Ext(name))]
	if check == nil {
		return m.CopyTo(w)
	}
	data, err := w.Bytes(m)
	if err == nil {
		err = check(w, format.FromBytes(name, data, format.Env{Limits: w.Limits}))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return w.Put(data)
}

func checkPicture(w *format.Writing, src *format.Source) error {
	facts, err := pcx.Format.Describe(src)
	switch {
	case err != nil:
		w.Warn("%s is no PCX picture: %v", src.Name(), err)
	case facts["width"] != 320 || facts["height"] != 200:
		return fault.DoesNotFit("it is %d x %d pixels, and the game shows only 320 x 200; scale or crop it", facts["width"], facts["height"])
	case facts["depth"] != 8 || facts["packed"] != true:
		return fault.DoesNotFit("the game reads only run-length pictures of 8 bits a pixel; write it with --set depth=8")
	case src.Size() > segmentSize:
		return fault.DoesNotFit("it packs to %d bytes, and the game takes %d; give it more flat areas, and use --set reduce=nearest rather than dither", src.Size(), segmentSize)
	}
	return nil
}

func checkSound(w *format.Writing, src *format.Source) error {
	const firstBlock, oldSound = 26, "\x01"
	if facts, _ := voc.Format.Describe(src); facts["codec"] != "u8" || facts["channels"] != 1 || !src.Has(firstBlock, oldSound) || src.Size() > segmentSize {
		w.Warn("%s may not play: the game's own sounds are 8-bit mono VOC files in old blocks, under 64 KB", src.Name())
	}
	return nil
}
