package fit

import (
	"cmp"
	"slices"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/resample"
	"github.com/trowel/trowel/media"
)

// Sound returns a sound in memory at a rate and with a number of channels; 0 leaves either as it is.
// Loops and markers move with the rate. What a lower rate or fewer channels lose is reported.
func Sound(w *format.Writing, sound *media.Sound, rate, channels int) (*media.Sound, error) {
	rate, channels = cmp.Or(rate, sound.Rate), cmp.Or(channels, sound.Channels)
	if channels != sound.Channels && channels != 1 && sound.Channels != 1 {
		return nil, fault.DoesNotFit("it has %d channels, and must have %d; mix it down", sound.Channels, channels)
	}
	frames := max(sound.Length, resample.Length(sound.Length, sound.Rate, rate))
	if err := w.Limits.CheckMemory("the sound", 2*frames*int64(max(channels, sound.Channels))); err != nil {
		return nil, err
	}
	samples, err := sound.Samples()
	if err != nil {
		return nil, err
	}
	if channels < sound.Channels {
		samples = mixDown(w, samples, sound.Channels)
	}
	samples = resample.Convert(samples, min(channels, sound.Channels), sound.Rate, rate)
	if rate < sound.Rate {
		w.Lose("resampled from %d to %d Hz", sound.Rate, rate)
	} else if rate > sound.Rate {
		w.Note("resampled from %d to %d Hz", sound.Rate, rate)
	}
	if channels > sound.Channels {
		mono := samples
		samples = make([]int16, len(mono)*channels)
		for i := range samples {
			samples[i] = mono[i/channels]
		}
	}
	out := media.NewSound(rate, channels, samples)
	out.Loops = slices.Clone(sound.Loops)
	out.Markers = slices.Clone(sound.Markers)
	out.BaseNote = sound.BaseNote
	if rate == sound.Rate && channels == sound.Channels {
		out.Deep = sound.Deep
	} else if sound.Deep != nil {
		w.Lose("samples of %d bits were rounded to 16", sound.Deep.Bits)
	}
	move := func(at *int64) { *at = resample.Length(*at, sound.Rate, rate) }
	for i := range out.Loops {
		move(&out.Loops[i].Start)
		move(&out.Loops[i].End)
	}
	for i := range out.Markers {
		move(&out.Markers[i].Position)
	}
	return out, nil
}

// mixDown takes the mean of the channels or, where they would largely cancel each other, the loudest alone.
func mixDown(w *format.Writing, samples []int16, channels int) []int16 {
	mono, differ := make([]int16, len(samples)/channels), false
	energies := make([]float64, channels)
	var together, apart float64 // these energies are equal if the channels are unrelated
	for i := range mono {
		sum := 0
		for channel, sample := range samples[i*channels:][:channels] {
			sum, differ = sum+int(sample), differ || sample != samples[i*channels]
			energies[channel] += float64(sample) * float64(sample)
		}
		together += float64(sum) * float64(sum)
		mono[i] = int16(sum / channels)
	}
	for _, energy := range energies {
		apart += energy
	}
	if together < apart/2 {
		loudest := slices.Index(energies, slices.Max(energies))
		for i := range mono {
			mono[i] = samples[i*channels+loudest]
		}
		w.Lose("the %d channels are in opposite phase and would cancel in a mix, so only channel %d is taken", channels, loudest+1)
	} else if differ {
		w.Lose("%d channels were mixed into one", channels)
	}
	return mono
}
