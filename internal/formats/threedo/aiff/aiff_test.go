package aiff

import (
	"bytes"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/internal/testkit"
)

func aifc(codec string, frames int, samples string) []byte {
	body := testkit.Bytes("AIFC", "COMM", 22, uint16(1), frames, uint16(16),
		"\x40\x0D\xAC\x44\x00\x00\x00\x00\x00\x00", codec, "SSND", 8+len(samples), 0, 0, samples)
	return testkit.Bytes("FORM", len(body), body)
}

func TestByteCodecs(t *testing.T) {
	// The bytes are -128, 126 and the delta -5.
	for codec, want := range map[string][]int16{
		"SDX2": {-32768, 31752, 31702}, "CBD2": {-32768, 31255, 31253}, "SQS2": {-32768, 31752, 31734},
	} {
		sound := testkit.Must(Decode(testkit.Source("a", aifc(codec, 3, "\x80\x7E\xFB"))))
		if got := testkit.Must(sound.Samples()); !slices.Equal(got, want) || sound.Rate != 22050 {
			t.Errorf("%s gives %v at %d Hz, want %v", codec, got, sound.Rate, want)
		}
	}
}

func TestACutFileGivesItsStart(t *testing.T) {
	file := aifc("SDX2", 4, "\x02\x02\x02\x02")
	sound, err := Decode(testkit.Source("a", file[:len(file)-1]))
	if testkit.WantError(t, err, fault.ErrDamaged, "SSND size at offset 46", "3 of 4"); sound.Length != 3 {
		t.Errorf("%d frames are left", sound.Length)
	}
}

func TestAnUnknownCodecIsNamed(t *testing.T) {
	_, err := Decode(testkit.Source("a", aifc("MAC3", 1, "ab")))
	testkit.WantError(t, err, fault.ErrUnsupported, "MAC3")
}

func TestALoopReachesTheWAVWithAnInclusiveEnd(t *testing.T) {
	var file bytes.Buffer
	wav.Write(&file, testkit.Must(Decode(testkit.Source("a", testkit.CorpusFile(t, "3do-audio/Whirr.aiff")))))
	smpl := file.Bytes()[bytes.LastIndex(file.Bytes(), []byte("smpl")):]
	if got := smpl[52:60]; string(got) != "\x0A\x00\x00\x00\xDF\x24\x00\x00" { // 10 and 9439
		t.Errorf("the loop is %x", got)
	}
}

func FuzzAIFF(f *testing.F) { testkit.Fuzz(f, Format, aifc("ADP4", 4, "ab"), aifc("NONE", 1, "ab")) }
