package mp3

import (
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func read(data []byte) (*media.Sound, error) { return Read(data, fault.DefaultLimits()) }

func TestSoundComesBackInPlace(t *testing.T) {
	for rate, channels := range map[int]int{44100: 2, 48000: 1, 22050: 1, 11025: 2} {
		tone := testkit.Tone(9000, channels, 0.01)
		data := testkit.SavedSounds(t, rate, channels, tone, ".mp3")[".mp3"]
		// The tag holds what looks like a frame's header.
		sound, err := read(testkit.Bytes(data, "TAG\xFF\xFF\x00\x00\xFF\xFB\x90", make([]byte, 118)))
		if err != nil {
			t.Fatal(rate, err)
		}
		// The encoder lowers the level by a twentieth, and a shift by one frame would be as far again.
		if miss := testkit.RMS(testkit.Must(sound.Samples()), tone); sound.Rate != rate || sound.Channels != channels || miss > 550 {
			t.Errorf("%d Hz gives %d frames at %d Hz, %.0f away", rate, sound.Length, sound.Rate, miss)
		}
	}
}

func TestBadFiles(t *testing.T) {
	files := testkit.SavedSounds(t, 44100, 1, testkit.Tone(20000, 1, 0.01), ".mp3", "-ar 22050 .mp3")
	data := files[".mp3"]
	_, err := read(data[:len(data)/2])
	testkit.WantError(t, err, fault.ErrDamaged, "only 8 of 19")
	_, err = read(slices.Insert(slices.Clone(data), len(data)/2, make([]byte, 99)...))
	testkit.WantError(t, err, fault.ErrDamaged, "99 bytes")
	_, err = read(slices.Concat(data, files["-ar 22050 .mp3"]))
	testkit.WantError(t, err, fault.ErrUnsupported, "change")
	_, err = read([]byte("ID3 and nothing else"))
	testkit.WantError(t, err, fault.ErrUnsupported, "no frames")
	t.Setenv("PATH", "")
	_, err = read(files["-ar 22050 .mp3"])
	testkit.WantError(t, err, fault.ErrUnsupported, "32000 Hz", "WAV", "ffmpeg")
}

func FuzzMP3(f *testing.F) {
	testkit.FuzzReader(f, read, testkit.SavedSounds(f, 44100, 1, testkit.Tone(2000, 1, 0.01), "-b:a 32k .mp3")["-b:a 32k .mp3"])
}
