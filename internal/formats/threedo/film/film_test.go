package film

import (
	"bytes"
	"image/color"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func greyFrame(grey byte) []byte {
	strip := testkit.Bytes(0x2200000C, bytes.Repeat([]byte{grey}, 4), 0, 0x32000008, 0)
	return testkit.Bytes(0, 0x00040004, uint16(1), 0xFE000006, uint16(0), 0x10000000+12+len(strip), 0, 0x00040004, strip)
}

// filmOf has the sound, and then two frames 1/15 s apart.
func filmOf(codec string, sound []byte) []byte {
	return testkit.Bytes("FILM", 100, 0, 0, "FDSC", 20, codec, 4, 4, "STAB", 64, 600, 3,
		0, len(sound), -1, 1, len(sound), 48, 0, 40, len(sound)+48, 48, 0x80000028, 40, sound, greyFrame(10), greyFrame(20))
}

func TestFramesAndSDX2(t *testing.T) {
	// An even byte n is the level 2n², and an odd one adds that.
	file := filmOf("cvid", bytes.Repeat([]byte{40, 3, 0xFD}, 50))
	movie := testkit.Must(testkit.Decode[*media.Movie](t, Format, testkit.Source("a", file)))
	if got := testkit.Must(movie.Sound.Samples()); !slices.Equal(got[:3], []int16{3200, 3218, 3200}) || movie.Sound.Rate != 22050 {
		t.Errorf("the samples start with %v", got[:3])
	}
	if got := testkit.Must(movie.Open().Frame(1)).At(0, 0); got != (color.NRGBA{20, 20, 20, 255}) || movie.Times[1] != time.Second/15 {
		t.Errorf("the second frame is %v at %v", got, movie.Times[1])
	}
}

func TestPlainSamplesAreToldFromSDX2(t *testing.T) {
	wave := make([]byte, 2000)
	for i := range wave {
		wave[i] = byte(int8(100 * math.Sin(float64(i)/9)))
	}
	for setting, want := range map[string]int16{"codec=auto": 11 << 8, "codec=sdx2": 2 * 11 * 11} {
		movie := testkit.Must(testkit.Decode[*media.Movie](t, Format, testkit.Source("a", filmOf("cvid", wave), setting)))
		if got := testkit.Must(movie.Sound.Samples())[1]; got != want {
			t.Errorf("with %s, the second sample is %d, want %d", setting, got, want)
		}
	}
}

func TestWhatIsLeftOfABadFilmPlays(t *testing.T) {
	file := filmOf("cvid", []byte{2, 2})
	movie, err := testkit.Decode[*media.Movie](t, Format, testkit.Source("a", file[:len(file)-1]))
	if testkit.WantError(t, err, fault.ErrDamaged, "sample at offset 84"); len(movie.Times) != 1 {
		t.Errorf("%d frames", len(movie.Times))
	}
	sound, err := testkit.Decode[*media.Sound](t, Format, testkit.Source("a", filmOf("smc ", []byte{2, 2})))
	if testkit.WantError(t, err, fault.ErrUnsupported, "smc"); sound.Length != 2 {
		t.Errorf("%d samples", sound.Length)
	}
}

func FuzzFilm(f *testing.F) { testkit.Fuzz(f, Format, filmOf("cvid", []byte{2, 3, 4})) }
