package audio

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/codec/adpcm"
	"github.com/trowel/trowel/internal/codec/sdx2"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func encode(name string, sound *media.Sound, settings ...string) (testkit.Written, []int16) {
	codec, _ := Named(name)
	written := testkit.Must(testkit.Writing(&format.Format{}, nil,
		func(w *format.Writing) error { return w.Put(testkit.Must(codec.Encode(w, sound))) }, settings...))
	back := codec.Sound(bytes.NewReader(written.Data), sound.Rate, sound.Channels, Span{Size: int64(len(written.Data))})
	return written, testkit.Must(back.Samples())[:sound.Length*int64(sound.Channels)]
}

func TestStoredForms(t *testing.T) {
	for name, want := range map[string]string{
		"s8": "\xC0", "u8": "\x40", "s16": "\xC0\x01", "s16le": "\x01\xC0", "u16": "\x40\x01", "u16le": "\x01\x40",
		"s24": "\xC0\x01\x00", "s24le": "\x00\x01\xC0", "s32": "\xC0\x01\x00\x00", "s32le": "\x00\x00\x01\xC0", "f32": "\xBE\xFF\xFC\x00",
	} {
		if written, _ := encode(name, media.NewSound(8000, 1, []int16{-16383})); string(written.Data) != want {
			t.Errorf("%s stores %x, want %x", name, written.Data, want)
		}
	}
}

func TestADP4ByTheTables(t *testing.T) {
	// The steps are 7, 16, 34 and 31.
	if got := adpcm.NewDecoder(1).Decode(nil, []byte{0x7F, 0x18}); !slices.Equal(got, []int16{11, -19, -7, -10}) {
		t.Errorf("the samples are %v", got)
	}
}

// A sound that was decoded and not changed loses nothing more.
func TestWhatACodecHoldsComesBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(8, 8))
	for _, codec := range Codecs {
		for channels := 1; channels <= 2 && codec.frames == nil; channels++ {
			samples := testkit.Tone(4200+random.IntN(9), channels, random.Float64()/20)
			for i := range samples {
				samples[i] += int16(random.IntN(300))
			}
			_, once := encode(codec.Name, media.NewSound(8000, channels, samples), "beam=2")
			written, twice := encode(codec.Name, media.NewSound(8000, channels, once), "beam=4")
			if testkit.RMS(once, samples) > 600 || !slices.Equal(twice, once) || !strings.Contains(written.Notes[0], "exact") {
				t.Errorf("%s in %d channels is %.0f away, and then %q", codec.Name, channels, testkit.RMS(once, samples), written.Notes)
			}
		}
	}
}

func TestBytesNeverOverflowAndAreExactWherePlayingStarts(t *testing.T) {
	samples := testkit.Tone(600, 2, 0.01)
	for i := range samples {
		samples[i] = int16(min(max(4*int(samples[i]), math.MinInt16), math.MaxInt16))
	}
	sound := media.NewSound(8000, 2, samples)
	sound.Markers, sound.Loops = []media.Marker{{Position: 109}, {Position: 600}}, []media.Loop{{Start: 211, End: 500}}
	for name, codec := range map[string]*sdx2.Codec{"sdx2": sdx2.SDX2, "sqs2": sdx2.SQS2, "cbd2": sdx2.CBD2} {
		written, back := encode(name, sound)
		for i, b := range written.Data {
			if frame := i / 2; b&1 != 0 && (frame == 0 || frame == 109 || frame == 211 || codec.Sum(back[i-2], b) != int32(back[i])) {
				t.Fatalf("%s: byte %d is the delta %#x", name, i, b)
			}
		}
	}
	if written, _ := encode("adp4", sound); len(written.Warnings) != 1 {
		t.Errorf("a loop in adp4 warns %q", written.Warnings)
	}
}

func TestADP4CanAimAtTheConsole(t *testing.T) {
	tone := testkit.Tone(3000, 1, 0.003)
	onConsole := func(arithmetic string) float64 {
		written, _ := encode("adp4", media.NewSound(8000, 1, tone), "arithmetic="+arithmetic)
		heard, state := make([]int16, len(tone)), adpcm.State{}
		for i := range heard {
			state = state.NextOnConsole(written.Data[i/2] >> (4 - i%2*4) & 15)
			heard[i] = state.Sample
		}
		return testkit.RMS(heard[100:], tone[100:])
	}
	if aimed, standard := onConsole("console"), onConsole("ima"); aimed >= standard {
		t.Errorf("the console's error is %.1f, and %.1f when not aimed at", aimed, standard)
	}
}

// FuzzCodecs holds every codec to the length that it promises, and to the same samples wherever its data is split.
func FuzzCodecs(f *testing.F) {
	for n := range Codecs {
		f.Add(uint8(n), true, uint16(41), testkit.Noise(0, 300))
	}
	f.Fuzz(func(t *testing.T, n uint8, stereo bool, split uint16, data []byte) {
		codec, channels, size := Codecs[int(n)%len(Codecs)], 1, int64(len(data))
		if stereo {
			channels = 2
		}
		at := min(int64(split), size)
		whole := codec.Sound(bytes.NewReader(data), 8000, channels, Span{Size: size})
		inTwo := codec.Sound(bytes.NewReader(data), 8000, channels, Span{Size: at}, Span{Offset: at, Size: size - at})
		want := codec.New(channels)(nil, data)
		promised := int(whole.Length) * channels
		if len(want) < promised || !slices.Equal(testkit.Must(inTwo.Samples()), want[:promised]) {
			t.Errorf("%s gives %d samples of %d, or others when it is split at %d", codec.Name, len(want), promised, at)
		}
	})
}
