package datastream

import (
	"bytes"
	"image/color"
	"slices"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func chunkOf(tag string, tick, channel int, subtype string, body ...any) []byte {
	data := testkit.Bytes(body...)
	return testkit.Bytes(tag, 20+len(data), tick, channel, subtype, data, make([]byte, -len(data)&3))
}

var filmHeader = chunkOf("FILM", 0, 0, "FHDR", 0, "cvid", 4, 4, 30, 0)

// greyFrame is a key frame of 4 x 4 pixels, with the 3DO's padding.
func greyFrame(tick int, grey byte) []byte {
	strip := testkit.Bytes(0x2200000C, bytes.Repeat([]byte{grey}, 4), 0, 0x32000008, 0)
	frame := testkit.Bytes(0, 0x00040004, uint16(1), 0xFE000006, uint16(0), 0x10000000+12+len(strip), 0, 0x00040004, strip)
	return chunkOf("FILM", tick, 0, "FRME", 0, len(frame), frame)
}

func soundHeader(channel int) []byte {
	return chunkOf("SNDS", 0, channel, "SHDR", make([]byte, 20), 8, 22050, 1, "NONE", 1, 0)
}

// samples last 10 ticks.
func samples(tick, channel int, level byte) []byte {
	return chunkOf("SNDS", tick, channel, "SSMP", 920, bytes.Repeat([]byte{level}, 920))
}

func ticks(n int) time.Duration { return time.Duration(n) * 184 * time.Second / 44100 }

func TestFramesKeepTheirUnevenTimes(t *testing.T) {
	file := testkit.Bytes(filmHeader, soundHeader(1), greyFrame(10, 1), "FILL", samples(20, 1, 1), greyFrame(18, 2), greyFrame(48, 3))
	movie := testkit.Must(testkit.Decode[*media.Movie](t, Format, testkit.Source("a", file)))
	got, want := append(movie.Times, movie.End, movie.SoundStart), []time.Duration{0, ticks(8), ticks(38), ticks(68), ticks(10)}
	if !slices.EqualFunc(got, want, func(a, b time.Duration) bool { return (a - b).Abs() < time.Microsecond }) {
		t.Errorf("the times are %v, want %v", got, want)
	}
}

func TestEachSoundChannelGivesAMovie(t *testing.T) {
	file := testkit.Bytes(filmHeader, soundHeader(1), soundHeader(2), greyFrame(0, 1), samples(0, 1, 1), samples(0, 2, 2))
	parts := testkit.Must(Format.Parts(testkit.Source("a", file)))
	second := testkit.Must(parts[1].Decode()).(*media.Movie)
	if len(parts) != 2 || parts[1].Name != "sound2" || testkit.Must(second.Sound.Samples())[0] != 2<<8 {
		t.Errorf("the parts are %v", parts)
	}
}

func TestADamagedFrameRepeatsTheOneBefore(t *testing.T) {
	bad := greyFrame(8, 20)
	bad[28+16+2] = 0xFF // the strip's size
	movie := movieOf(t, testkit.Bytes(filmHeader, greyFrame(0, 10), bad, greyFrame(16, 30)))
	frames := movie.Open()
	for n, grey := range []uint8{10, 10, 30} {
		img, err := frames.Frame(n)
		if n == 1 {
			testkit.WantError(t, err, fault.ErrDamaged, "frame 1", "offset 148")
		}
		if got := img.At(3, 3); got != (color.NRGBA{grey, grey, grey, 0xFF}) {
			t.Errorf("frame %d is %v", n, got)
		}
	}
}

func TestSilenceStandsInForALostChunk(t *testing.T) {
	bad := samples(10, 0, 2)
	bad[4] = 0x7F
	file := testkit.Bytes(soundHeader(0), samples(0, 0, 1), bad, samples(20, 0, 3))
	sound, err := testkit.Decode[*media.Sound](t, Format, testkit.Source("a", file))
	testkit.WantError(t, err, fault.ErrDamaged, "chunk size at offset 1012")
	if got := testkit.Must(sound.Samples()); len(got) < 2759 || got[1000] != 0 || got[1840] != 3<<8 {
		t.Errorf("the sound has %d samples", len(got))
	}
}

func FuzzStream(f *testing.F) {
	testkit.Fuzz(f, Format, testkit.Bytes(filmHeader, soundHeader(1), greyFrame(0, 1), samples(0, 1, 1), greyFrame(8, 2)))
}
