// Package pcm reads and writes sound that has no header, by the user's settings, or hardly any.
package pcm

import (
	"math"

	"github.com/trowel/trowel/internal/codec/sdx2"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Format is bare samples. Unasked, it takes only a file named .aif or .samp that nothing else fits.
var Format = &format.Format{
	ID:       "pcm",
	Title:    "Sound without a header",
	Kind:     media.KindSound,
	Evidence: format.Documented,
	Options:  append([]format.Option{codecOption, rateOption, channelsOption, offsetOption, format.CuesOption}, audio.EncodeOptions...),
	Probe: func(src *format.Source) format.Match {
		if src.HasEnding(sdx2Ending) {
			return probeSDX2(src)
		}
		// ARM executables share the ending. They open with a no-op or a branch with link.
		program := src.Has(0, "\xE1\xA0\x00\x00") || src.Has(0, "\xEB\x00")
		return format.MatchIf(!program && !src.Has(0, "FORM") && src.HasEnding(".aif"), format.Guess)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		codec, _ := optionsOf(src)
		return format.Facts{"codec": src.Option(codec)}.AddSound(open(src)), src.CheckOffset(offsetOption)
	},
	Parts: format.OnePart(func(src *format.Source) (*media.Sound, error) {
		if err := src.CheckOffset(offsetOption); err != nil {
			return nil, err
		}
		return open(src), nil
	}),
	Write: format.Writers{Encode: format.EncodeOne(encode)},
}

var (
	codecOption = format.Option{Key: "codec", Help: "how the samples are stored; big-endian unless the name ends in le",
		Default: "s8", Choices: codecNames()}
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

// sdx2Ending is that of the music in Alone in the Dark.
const sdx2Ending = ".samp"

// probeSDX2 counts the sums that overflow, which an encoder avoids and other data is full of.
func probeSDX2(src *format.Source) format.Match {
	const enough = 16 << 20
	data := src.BigEndian().Peek(min(src.Size(), enough))
	var sample int16
	overflows := 0
	for _, b := range data {
		sum := sdx2.SDX2.Sum(sample, b)
		if sample = int16(min(max(sum, math.MinInt16), math.MaxInt16)); int32(sample) != sum {
			overflows++
		}
	}
	if 100*overflows >= len(data) {
		return format.NearMiss("as SDX2, %d of %d samples overflow", overflows, len(data))
	}
	return format.Match{Score: format.Guess}
}

// optionsOf returns the options whose defaults depend on the name by which a file, which may be nil, was guessed to be sound.
func optionsOf(src *format.Source) (codec, rate format.Option) {
	codec, rate = codecOption, rateOption
	if src != nil && !src.Chosen() && src.HasEnding(sdx2Ending) {
		codec.Default, rate.Default = "sdx2", "44100"
	}
	return codec, rate
}

func open(src *format.Source) *media.Sound {
	codecOption, rateOption := optionsOf(src)
	codec, _ := audio.Named(src.Option(codecOption))
	rate := src.Int(rateOption)
	channels := src.Int(channelsOption)
	offset := min(int64(src.Int(offsetOption)), src.Size())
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
	codecOption, rateOption := optionsOf(w.Original)
	if sound, err = fit.Sound(w, sound, w.Int(rateOption), w.Int(channelsOption)); err != nil {
		return err
	}
	if len(sound.Loops)+len(sound.Markers) > 0 {
		if err := w.LoseCue("a loop or a marker", "a sound without a header has none"); err != nil {
			return err
		}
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
