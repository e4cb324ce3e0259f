package pcm

import (
	"bytes"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func sxd(loop int, samples string) []byte {
	return testkit.Bytes(sxdMagic, len(samples), loop, "more", make([]byte, 2030), samples)
}

func TestSXDLoopsToItsEndAndTakesAnEdit(t *testing.T) {
	src := testkit.Source("a", sxd(1, "\x02\x04\x06"))
	sound := testkit.Must(decodeSXD(src))
	testkit.WantEqual(t, "samples", testkit.Must(sound.Samples()), 8, 32, 72)
	testkit.WantEqual(t, "loops", sound.Loops, media.Loop{Start: 1, End: 3})
	got := testkit.Must(testkit.Encode(SXD, src, media.NewSound(22050, 1, []int16{72, 32}))).Data
	if !bytes.Equal(got, sxd(1, "\x06\x04")) {
		t.Errorf("the edit starts %x and ends %x", got[:20], got[2048:])
	}
	_, err := testkit.Encode(SXD, src, media.NewSound(22050, 1, []int16{72}))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "loop")
	_, err = decodeSXD(testkit.Source("a", sxd(-1, "abc")[:2050]))
	testkit.WantError(t, err, fault.ErrDamaged, "samples")
}

func TestAnEditOfSXDKeepsWhatFollowsAndLosesMarkersOnlyIfAsked(t *testing.T) {
	const own = "the game's own data"
	edit := media.NewSound(22050, 1, []int16{72, 32})
	edit.Markers = []media.Marker{{Name: "here", Position: 1}}
	original := testkit.Source("a", testkit.Bytes(sxd(-1, "\x02"), own))
	_, err := testkit.Encode(SXD, original, edit)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "cues=drop")
	written := testkit.Must(testkit.Encode(SXD, original, edit, "cues=drop"))
	if !bytes.Equal(written.Data, testkit.Bytes(sxd(-1, "\x06\x04"), own)) {
		t.Errorf("the edit ends in %q", written.Data[sxdHeaderSize:])
	}
	if !strings.Contains(strings.Join(written.Losses, "\n"), "marker") {
		t.Errorf("the losses are %q", written.Losses)
	}
}

func TestAnSXDTakesALoopThatAnAIFFGivesByMarkers(t *testing.T) {
	edit := media.NewSound(22050, 1, []int16{72, 32})
	edit.Loops = []media.Loop{{Start: 1, End: 2}}
	edit.Markers = []media.Marker{{Name: "beg loop", Position: 1}, {Name: "end loop", Position: 2}}
	written := testkit.Must(testkit.Encode(SXD, nil, edit))
	testkit.WantEqual(t, "the losses", written.Losses)
}

func TestASampIsSDX2UnlessItOverflows(t *testing.T) {
	src := testkit.Source("MUSIC.SAMP", []byte("\x02\x04"))
	if sound := open(src); Format.Probe(src).Score == 0 || sound.Rate != 44100 || len(src.Warnings()) != 1 {
		t.Errorf("it plays at %d Hz, with the warnings %q", sound.Rate, src.Warnings())
	}
	if got := testkit.Must(testkit.Encode(Format, src, media.NewSound(44100, 1, []int16{72, 32}))).Data; string(got) != "\x06\x04" {
		t.Errorf("the edit is %x", got)
	}
	if match := Format.Probe(testkit.Source("a.samp", []byte(strings.Repeat("\x7F", 9)))); match.Score > 0 {
		t.Error("bytes that overflow pass for SDX2")
	}
}

func FuzzSXD(f *testing.F) { testkit.Fuzz(f, SXD, sxd(1, "abc")) }
