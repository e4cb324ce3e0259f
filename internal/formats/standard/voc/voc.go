// Package voc reads and writes Creative Voice files, the Sound Blaster's own.
package voc

import (
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is a VOC file.
var Format = &format.Format{
	ID:       "voc",
	Title:    "Creative Voice sound",
	Kind:     media.KindSound,
	Evidence: format.Verified,
	Options:  []format.Option{codecOption, rateOption, channelsOption, blocksOption, format.CuesOption},
	Probe:    func(src *format.Source) format.Match { return format.MatchIf(src.Has(0, magic), format.Certain) },
	Describe: describe,
	Parts:    format.OnePart(Decode),
	Write:    format.Writers{Encode: format.EncodeOne(encode), Suits: suits},
}

const magic = "Creative Voice File\x1A"

func describe(src *format.Source) (format.Facts, error) {
	f, sound, err := read(src)
	if sound == nil {
		return nil, err
	}
	facts := format.Facts{"codec": f.first().codec.name}.AddSound(sound)
	if len(f.texts) > 0 {
		facts["comment"], _ = charmap.CodePage437.NewDecoder().String(strings.Join(f.texts, "\n"))
	}
	return facts, err
}

// Decode reads a sound, with its silences and repeats played out.
func Decode(src *format.Source) (*media.Sound, error) {
	_, sound, err := read(src)
	return sound, err
}

// suits lets the rate differ, as a Sound Blaster's driver takes that from the file. Old drivers know only some codecs and blocks.
func suits(original, other *format.Source) bool {
	then, was, _ := read(original)
	now, is, err := read(other)
	if was == nil || is == nil || err != nil { // the encoder says what is wrong
		return false
	}
	return now.first().codec == then.first().codec && is.Channels == was.Channels && (then.newBlocks || !now.newBlocks)
}
