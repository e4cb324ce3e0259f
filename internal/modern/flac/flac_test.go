package flac

import (
	"bytes"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func read(data []byte) (*media.Sound, error) {
	return Read(bytes.NewReader(data), fault.DefaultLimits())
}

func TestWhatFFmpegSaves(t *testing.T) {
	tone := testkit.Tone(5000, 2, 0.01)
	files := testkit.SavedSounds(t, 22050, 2, tone, ".flac", "-sample_fmt s32 .flac", "-seekable 0 .flac")
	files["tagged"] = testkit.Bytes("ID3\x03\x00\x00", 2, uint16(0), files[".flac"], "TAG", make([]byte, 125))
	for way, data := range files {
		if sound, err := read(data); err != nil || sound.Rate != 22050 || testkit.RMS(testkit.Must(sound.Samples()), tone) > 0 {
			t.Errorf("%s comes back different: %v", way, err)
		}
	}
	_, err := read(files[".flac"][:len(files[".flac"])-9])
	testkit.WantError(t, err, fault.ErrDamaged, "frames")
}

func FuzzFLAC(f *testing.F) {
	testkit.FuzzReader(f, read, testkit.SavedSounds(f, 8000, 2, testkit.Tone(40, 2, 0.1), "-metadata_header_padding 0 .flac")["-metadata_header_padding 0 .flac"])
}
