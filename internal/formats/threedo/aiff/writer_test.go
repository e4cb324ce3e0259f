package aiff

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func decoded(data []byte) *media.Sound { return testkit.Must(Decode(testkit.Source("a", data))) }

func corpusFile(t *testing.T, name string) []byte {
	return testkit.CorpusFile(t, "3do-audio/"+name)
}

func TestTheErrorIsATenthBelowTheBestPeers(t *testing.T) {
	// The RMS errors of M2Suite, which no other encoder beats.
	for name, peers := range map[string]map[string]float64{
		"Ganymede22.aiff": {"sdx2": 24.1, "cbd2": 20.0, "adp4": 121.0},
		"words.aiff":      {"sdx2": 23.5, "cbd2": 19.6, "adp4": 97.5},
		"Explosion.aiff":  {"sdx2": 29.8, "cbd2": 24.5, "adp4": 59.6},
	} {
		sound := decoded(corpusFile(t, name))
		for codec, peer := range peers {
			written := testkit.Must(testkit.Encode(Format, nil, sound, "codec="+codec))
			miss := testkit.RMS(testkit.Must(decoded(written.Data).Samples()), testkit.Must(sound.Samples()))
			if miss > 0.9*peer || !strings.Contains(written.Notes[0], fmt.Sprintf("RMS error %.1f", miss)) {
				t.Errorf("%s in %s has the error %.1f, the peer %.1f, and the notes are %q", name, codec, miss, peer, written.Notes)
			}
		}
	}
}

func TestFFmpegHearsWhatWeDo(t *testing.T) {
	sound := decoded(corpusFile(t, "Explosion.aiff"))
	stereo := media.NewSound(22050, 2, testkit.Must(sound.Samples())[:9002])
	for codec, sound := range map[string]*media.Sound{"sdx2": stereo, "s8": sound} {
		data := testkit.Must(testkit.Encode(Format, nil, sound, "codec="+codec)).Data
		got := testkit.Run(t, "ffmpeg", "-i", testkit.Write(t, t.TempDir(), "a.aifc", data), "-f", "s16le", "-")
		if want := wav.AppendSamples(nil, testkit.Must(decoded(data).Samples())); !bytes.Equal(got, want) {
			t.Errorf("in %s, ffmpeg's %d bytes are not our %d", codec, len(got), len(want))
		}
	}
}

func TestWhatFFmpegSaves(t *testing.T) {
	tone := testkit.Tone(501, 2, 0.01)
	for way, data := range testkit.SavedSounds(t, 48000, 2, tone, "-seekable 0 .aiff",
		"-c:a pcm_s16le .aiff", "-c:a pcm_s24be .aiff", "-c:a pcm_f32be .aiff", "-c:a pcm_f64be .aiff") {
		if got := testkit.Must(decoded(data).Samples()); !slices.Equal(got, tone) {
			t.Errorf("%s comes back different", way)
		}
	}
}

func TestAnEditIsWrittenLikeTheOriginal(t *testing.T) {
	looped := media.NewSound(22050, 1, testkit.Tone(1000, 1, 0.01))
	looped.Loops, looped.BaseNote = []media.Loop{{Start: 100, End: 1000}}, 48
	original := testkit.Must(testkit.Encode(Format, nil, looped, "codec=cbd2")).Data
	original = testkit.Bytes("FORM", len(original)+4, original[8:], "APPL", 3, "own\x00")

	// It has twice the rate and the channels, is longer, and has lost its loop.
	edit := media.NewSound(44100, 2, testkit.Tone(3000, 2, 0.005))
	written := testkit.Must(testkit.Encode(Format, testkit.Source("a", original), edit))
	got := testkit.Must(read(testkit.Source("a", written.Data)))
	if s := got.sound; got.tag != "CBD2" || s.Rate != 22050 || s.Channels != 1 || s.Length != 1500 || s.BaseNote != 48 ||
		!slices.Equal(s.Loops, []media.Loop{{Start: 100, End: 1500}}) ||
		!bytes.HasSuffix(written.Data, []byte("APPL\x00\x00\x00\x03own\x00")) {
		t.Errorf("it is %s, %+v", got.tag, s)
	}
	if len(written.Losses) != 2 {
		t.Errorf("the losses are %q, not the rate and a channel", written.Losses)
	}
	_, err := testkit.Encode(Format, testkit.Source("a", original), media.NewSound(22050, 1, make([]int16, 50)))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "loop from frame 100", "--set cues=drop")
	short := testkit.Must(testkit.Encode(Format, testkit.Source("a", original), media.NewSound(22050, 1, make([]int16, 50)), "cues=drop"))
	if loops := decoded(short.Data).Loops; len(loops) > 0 || len(short.Losses) != 1 {
		t.Errorf("a sound that ends before its loop has %v, and loses %q", loops, short.Losses)
	}
	_, err = testkit.Encode(Format, nil, media.NewSound(8000, 6, make([]int16, 6)), "channels=2")
	testkit.WantError(t, err, fault.ErrDoesNotFit, "6 channels")
}
