package voc

import (
	"bytes"
	"encoding/binary"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// voice lays out blocks, each given as its type and then its body.
func voice(blocks ...string) []byte {
	data := []byte("Creative Voice File\x1A\x1A\x00\x0A\x01\x29\x11")
	for _, block := range blocks {
		data = append(append(data, block[0], byte(len(block)-1), 0, 0), block[1:]...)
	}
	return data
}

const at8000, at4000 = "\x01\x83\x00", "\x01\x06\x00"

func decoded(data []byte) (*media.Sound, []int16) {
	sound := testkit.Must(Decode(testkit.Source("a", data)))
	return sound, testkit.Must(sound.Samples())
}

func TestBlocks(t *testing.T) {
	for name, c := range map[string]struct {
		file []byte
		want []int16 // in 256ths
	}{
		"more":                  {voice(at8000+"\x81", "\x05hi\x00", "\x02\x82"), []int16{1, 2}},
		"silence at half speed": {voice(at8000+"\x81", "\x03\x01\x00\x06", "\x02\x82"), []int16{1, 0, 0, 0, 0, 2}},
		"a repeat": {voice(at8000+"\x81", "\x06\x02\x00", "\x02\x82", "\x03\x00\x00\x83", "\x07",
			at8000+"\x83"), []int16{1, 2, 0, 2, 0, 2, 0, 3}},
		"a change of rate":  {voice(at4000+"\x82\x84", at8000+"\x89"), []int16{2, 3, 4, 4, 9}},
		"mono after stereo": {voice("\x08\x80\xC1\x00\x01", at4000+"\x81\x82", at8000+"\x83"), []int16{1, 2, 3, 3}},
		"a sample in two":   {voice("\x09\x40\x1F\x00\x00\x10\x01\x04\x00\x00\x00\x00\x00\x00", "\x02\x05"), []int16{5}},
		"ADPCM goes on":     {voice("\x01\x83\x01\x80\x77", "\x04\x01\x00", "\x02\x18"), []int16{0, 7, 22, 28, 26}},
	} {
		for i := range c.want {
			c.want[i] <<= 8
		}
		if sound, got := decoded(c.file); !slices.Equal(got, c.want) || sound.Rate != 8000 {
			t.Errorf("%s gives %v at %d Hz, want %v", name, got, sound.Rate, c.want)
		}
	}
}

func TestLoopsMarkersAndTextsSurviveWriting(t *testing.T) {
	file := append(voice("\x05Caf\x82\x00", at8000+"\x81", "\x06\xFF\xFF", "\x02\x82\x83", "\x07", "\x04\x07\x00", "\x02\x84"), 0)
	sound, samples := decoded(file)
	testkit.WantEqual(t, "the loops", sound.Loops, media.Loop{Start: 1, End: 3})
	testkit.WantEqual(t, "the markers", sound.Markers, media.Marker{Name: "7", Position: 3})
	for _, edit := range []*media.Sound{sound, media.NewSound(8000, 1, samples)} {
		if got := testkit.Must(testkit.Encode(Format, testkit.Source("a", file), edit)); !bytes.Equal(got.Data, file) {
			t.Errorf("got %q, want %q", got.Data, file)
		}
	}
}

func TestTheOriginalsCuesSurviveAnotherRate(t *testing.T) {
	file := voice(at8000+"\x81", "\x06\xFF\xFF", "\x02\x82\x83", "\x07", "\x04\x07\x00", "\x02\x84")
	written := testkit.Must(testkit.Encode(Format, testkit.Source("a", file), tone(8000, 1, 4), "rate=16000", "blocks=new"))
	sound, _ := decoded(written.Data)
	testkit.WantEqual(t, "the loops", sound.Loops, media.Loop{Start: 2, End: 6})
	testkit.WantEqual(t, "the markers", sound.Markers, media.Marker{Name: "7", Position: 6})
}

func TestCuesAddNoSamplesToADPCM(t *testing.T) {
	plain, marked := tone(8000, 1, 41), tone(8000, 1, 41)
	marked.Markers = []media.Marker{{Name: "1", Position: 2}, {Name: "2", Position: 21}, {Name: "3", Position: 41}}
	_, want := decoded(testkit.Must(testkit.Encode(Format, nil, plain, "codec=adpcm2")).Data)
	written := testkit.Must(testkit.Encode(Format, nil, marked, "codec=adpcm2"))
	sound, got := decoded(written.Data)
	testkit.WantEqual(t, "the samples", got, want...)
	marked.Markers[0].Position = 5 // the next that starts a byte
	testkit.WantEqual(t, "the markers", sound.Markers, marked.Markers...)
	if !strings.Contains(strings.Join(written.Losses, ""), "moved") {
		t.Errorf("the losses are %q", written.Losses)
	}
}

func TestALoopIsDroppedOnlyWhenAsked(t *testing.T) {
	sound := media.NewSound(8000, 1, make([]int16, 9))
	sound.Loops = []media.Loop{{Start: 1, End: 5, PingPong: true}}
	_, err := testkit.Encode(Format, nil, sound)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "from 1 to 5", "cues=drop")
	if lost := testkit.Must(testkit.Encode(Format, nil, sound, "cues=drop")).Losses; len(lost) != 1 {
		t.Errorf("the losses are %q", lost)
	}
}

func TestBadFiles(t *testing.T) {
	whole := voice(at8000 + "abcd")
	sound, err := Decode(testkit.Source("a", whole[:len(whole)-1]))
	if testkit.WantError(t, err, fault.ErrDamaged, "block size at offset 27"); sound.Length != 3 {
		t.Errorf("%d samples are left", sound.Length)
	}
	_, err = Decode(testkit.Source("a", voice("\x06\xFE\xFF", "\x03\xFF\xFF\x83", "\x07")))
	testkit.WantError(t, err, fault.ErrLimit)
	_, err = Decode(testkit.Source("a", voice("\x01\x83\x05a")))
	testkit.WantError(t, err, fault.ErrUnsupported, "codec 0x5")
}

func tone(rate, channels, frames int) *media.Sound {
	samples := make([]int16, frames*channels)
	for i := range samples {
		samples[i] = int16(8000 * math.Sin(float64(i/channels*(1+i%channels))/40))
	}
	return media.NewSound(rate, channels, samples)
}

func TestFFmpegReadsWhatWeWriteAsWeDo(t *testing.T) {
	for settings, rate := range map[string]int{"codec=auto": 11025, "codec=u8": 11025,
		"blocks=old": 11024, "blocks=old channels=1": 10989, "codec=alaw": 11025, "codec=mulaw rate=8000": 8000} {
		data := testkit.Must(testkit.Encode(Format, nil, tone(11025, 2, 3000), strings.Fields(settings)...)).Data
		sound, ours := decoded(data)
		wav := testkit.Run(t, "ffmpeg", "-i", testkit.Write(t, t.TempDir(), "a.voc", data), "-bitexact", "-f", "wav", "-")
		if theirRate := int(binary.LittleEndian.Uint32(wav[24:])); sound.Rate != rate ||
			theirRate != rate || !bytes.Equal(wav[44:], testkit.Must(binary.Append(nil, binary.LittleEndian, ours))) {
			t.Errorf("%s: we read %d samples at %d Hz, and ffmpeg %d others at %d", settings, len(ours), sound.Rate,
				len(wav[44:])/2, theirRate)
		}
	}
}

func TestEveryCodecComesNearAndThenStays(t *testing.T) {
	for _, c := range codecs {
		wanted := tone(8000, 1, 1201)
		first := testkit.Must(testkit.Encode(Format, nil, wanted, "codec="+c.name))
		sound, got := decoded(first.Data)
		for i, want := range testkit.Must(wanted.Samples()) {
			if miss := int(got[i]) - int(want); max(miss, -miss) > 768 {
				t.Fatalf("%s: sample %d is %d, want %d", c.name, i, got[i], want)
			}
		}
		second := testkit.Must(testkit.Encode(Format, testkit.Source("a", first.Data), sound))
		_, again := decoded(second.Data)
		if !slices.Equal(again, got) || len(second.Losses) > 0 || (len(first.Losses) == 0) != (c == signed16) {
			t.Errorf("%s: the losses are %q and then %q", c.name, first.Losses, second.Losses)
		}
	}
}

func TestALongSoundTakesSeveralBlocks(t *testing.T) {
	wanted := tone(8000, 1, blockFrames+5)
	if _, got := decoded(testkit.Must(testkit.Encode(Format, nil, wanted)).Data); !slices.Equal(got, testkit.Must(wanted.Samples())) {
		t.Error("the samples differ")
	}
}

func TestRealSoundsAreWrittenBackExactly(t *testing.T) {
	for _, row := range testkit.Rows(t, "riptide") {
		if row.Format != "voc" {
			continue
		}
		data := testkit.Must(os.ReadFile(row.File))
		sound, want := decoded(data)
		written := testkit.Must(testkit.Encode(Format, testkit.Source("a", data), sound)).Data
		if again, got := decoded(written); !slices.Equal(got, want) ||
			again.Rate != sound.Rate || strings.HasSuffix(row.Name, ".VOC") && !bytes.Equal(written, data) {
			t.Errorf("%s changes", row.Name)
		}
	}
}

func FuzzVOC(f *testing.F) {
	testkit.Fuzz(f, Format, voice("\x01\x83\x02abc", "\x06\x02\x00", "\x02\x82", "\x03\x00\x00\x06", "\x07",
		"\x08\x80\xC1\x00\x01", at4000+"ab"))
}
