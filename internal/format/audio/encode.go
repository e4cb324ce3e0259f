package audio

import (
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/trowel/trowel/internal/codec/adpcm"
	"github.com/trowel/trowel/internal/codec/beam"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// EncodeOptions are those that Encode reads. A format that calls it lists them among its own.
var EncodeOptions = []format.Option{beamOption, arithmeticOption}

var (
	beamOption = format.Option{Key: "beam",
		Help:    "when writing compressed sound, how many paths the search follows; more is slower and a little closer",
		Default: "16", Min: 1, Max: beam.MaxWidth, ForWriting: true}
	arithmeticOption = format.Option{Key: "arithmetic",
		Help:    "when writing adp4, whose decoder to aim at: standard IMA, or the console's DSP",
		Default: "ima", Choices: []string{"ima", "console"}, ForWriting: true}
)

// A channel is what one search works on.
type channel struct {
	samples []int16
	entries []bool // the frames at which playing may start
	console bool
}

// Encode returns a sound's stored samples, and notes their bit rate and error. fit.Sound first gives it the rate and
// channels wanted. Playing may start afresh at the sound's markers and loops, except in adp4.
func (c Codec) Encode(w *format.Writing, sound *media.Sound) ([]byte, error) {
	if c.store == nil && c.search == nil {
		return nil, fault.Unsupported("sound cannot be written as %s; --set codec=s16 stores it plainly, which the game may not play",
			c.Name)
	}
	if sound.Deep != nil && c.isDeep() {
		data, exact, err := c.storeDeep(sound)
		w.Note("%s at %d Hz", c.Name, sound.Rate)
		if !exact {
			w.Lose("the samples were rounded to %s", c.Name)
		}
		return data, err
	} else if sound.Deep != nil {
		w.Lose("samples of %d bits were rounded to 16", sound.Deep.Bits)
	}
	samples, err := sound.Samples()
	if err != nil {
		return nil, err
	}
	var data []byte
	console := c.Bits == 4 && w.Option(arithmeticOption) == "console"
	if c.store != nil {
		data = make([]byte, 0, len(samples)*c.Bits/8)
		for _, sample := range samples {
			data = c.store(data, sample)
		}
	} else if data, err = c.compress(w, sound, samples, console); err != nil {
		return nil, err
	}
	if c.Bits == 4 && len(sound.Loops) > 0 {
		w.Warn("adp4 cannot start afresh, so a loop repeats from the wrong state; the other codecs can")
	}
	decoded := c.New(sound.Channels)(make([]int16, 0, len(samples)+1), data)
	if console {
		states := make([]adpcm.State, sound.Channels)
		for i := range samples {
			state := &states[i%len(states)]
			*state = state.NextOnConsole(data[i/2] >> (4 - i%2*4) & 15)
			decoded[i] = state.Sample
		}
	}
	c.report(w, sound, samples, decoded)
	return data, nil
}

func (c Codec) compress(w *format.Writing, sound *media.Sound, samples []int16, console bool) ([]byte, error) {
	entries := make([]bool, sound.Length+1)
	enter := func(frame int64) { entries[min(max(frame, 0), sound.Length)] = true }
	enter(0)
	for _, marker := range sound.Markers {
		enter(marker.Position)
	}
	for _, loop := range sound.Loops {
		enter(loop.Start)
	}
	width, codes := w.Int(beamOption), make([][]byte, sound.Channels)
	var searches errgroup.Group
	for n := range codes {
		searches.Go(func() (err error) {
			one := &channel{make([]int16, sound.Length), entries, console}
			for i := range one.samples {
				one.samples[i] = samples[i*sound.Channels+n]
			}
			codes[n], err = beam.Search(w.Context, one.samples, width, c.search(one))
			return err
		})
	}
	if err := searches.Wait(); err != nil {
		return nil, err
	}
	data := make([]byte, (len(samples)*c.Bits+7)/8)
	for i := range samples {
		bit := i * c.Bits
		data[bit/8] |= codes[i%sound.Channels][i/sound.Channels] << (8 - c.Bits - bit%8)
	}
	return data, nil
}

func (c Codec) report(w *format.Writing, sound *media.Sound, samples, decoded []int16) {
	var signal, noise float64
	for i, sample := range samples {
		miss := float64(decoded[i]) - float64(sample)
		signal, noise = signal+float64(sample)*float64(sample), noise+miss*miss
	}
	kilobits := float64(sound.Rate*sound.Channels*c.Bits) / 1000
	if noise == 0 {
		w.Note("%s at %d Hz, %.1f kbit/s, exact", c.Name, sound.Rate, kilobits)
		return
	}
	w.Note("%s at %d Hz, %.1f kbit/s, RMS error %.1f (%.1f dB below the signal)", c.Name, sound.Rate, kilobits,
		math.Sqrt(noise/float64(len(samples))), 10*math.Log10(max(signal, 1)/noise))
}
