// Package pcm reads and writes sound that has no header, by the user's settings.
package pcm

import (
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Format is bare samples. Unasked, it takes only a file named .aif that nothing else fits.
var Format = &format.Format{
	ID:       "pcm",
	Title:    "Sound without a header",
	Kind:     media.KindSound,
	Evidence: format.Documented,
	Options:  append([]format.Option{codecOption, rateOption, channelsOption, offsetOption}, audio.EncodeOptions...),
	Probe: func(src *format.Source) format.Match {
		// ARM executables share the ending. They open with a no-op or a branch with link.
		program := src.Has(0, "\xE1\xA0\x00\x00") || src.Has(0, "\xEB\x00")
		return format.MatchIf(!program && !src.Has(0, "FORM") && src.HasEnding(".aif"), format.Guess)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		return format.Facts{"codec": src.Option(codecOption)}.AddSound(open(src)), nil
	},
	Parts: format.OnePart(func(src *format.Source) (*media.Sound, error) { return open(src), nil }),
	Write: format.Writers{Encode: format.EncodeOne(encode)},
}

var (
	codecOption    = format.Option{Key: "codec", Help: "how the samples are stored; big-endian unless the name ends in le", Default: "s8", Choices: codecNames()}
	rateOption     = format.Option{Key: "rate", Help: "frames a second", Default: "22050", Min: 1, Max: audio.MaxRate}
	channelsOption = format.Option{Key: "channels", Help: "interleaved channels", Default: "1", Min: 1, Max: audio.MaxChannels}
	offsetOption   = format.Option{Key: "offset", Help: "bytes to pass over at the start", Default: "0", Max: 1<<31 - 1}
)

func codecNames() (names []string) {
	for _, codec := range audio.Codecs {
		names = append(names, codec.Name)
	}
	return names
}

func open(src *format.Source) *media.Sound {
	codec, _ := audio.Named(src.Option(codecOption))
	rate, channels, offset := src.Int(rateOption), src.Int(channelsOption), min(int64(src.Int(offsetOption)), src.Size())
	if !src.Chosen() {
		src.Warn("there is no header, so codec=%s, rate=%d and channels=%d are a guess; --set changes them", codec.Name, rate, channels)
	}
	src.BigEndian().At("samples", offset, src.Size()-offset)
	return codec.Sound(src, rate, channels, audio.Span{Offset: offset, Size: src.Size() - offset})
}

// encode goes by the settings alone, as reading does, and keeps the bytes before the offset.
func encode(w *format.Writing, edit format.Edit) error {
	sound, err := edit.Sound()
	if err != nil {
		return err
	}
	if sound, err = fit.Sound(w, sound, w.Int(rateOption), w.Int(channelsOption)); err != nil {
		return err
	}
	if len(sound.Loops)+len(sound.Markers) > 0 {
		w.Lose("a sound without a header has no loops or markers")
	}
	codec, _ := audio.Named(w.Option(codecOption))
	data, err := codec.Encode(w, sound)
	if err == nil && w.Original != nil {
		err = w.Keep(0, min(int64(w.Original.Int(offsetOption)), w.Original.Size()))
	}
	if err != nil {
		return err
	}
	return w.Put(data)
}
