package sound

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var looped = testkit.Bytes(-35248, 5, 1, 4, "\x00\x7F\x80\xFF\x01", "pad")

func TestDecode(t *testing.T) {
	sound := testkit.Must(testkit.Decode[*media.Sound](t, Format, testkit.Source("001", looped, "rate=11025")))
	if got := testkit.Must(sound.Samples()); !slices.Equal(got, []int16{0, 0x7F00, -0x8000, -0x100, 0x100}) ||
		sound.Rate != 11025 || !slices.Equal(sound.Loops, []media.Loop{{Start: 1, End: 4}}) {
		t.Errorf("the sound is %+v, with the samples %d", sound, got)
	}
}

func TestProbe(t *testing.T) {
	for data, want := range map[string]bool{
		string(looped): true, string(testkit.Bytes(-1, 4, -1, -1, 0)): true,
		string(testkit.Bytes(-1, 4, -1, -1, 0, 0)): false, string(testkit.Bytes(-1, 4, 0, 5, 0)): false,
		string(testkit.Bytes(-1, 4, -2, -1, 0)): false, string(testkit.Bytes(1, 4, -1, -1, 0)): false,
	} {
		if got := Format.Probe(testkit.Source("001", []byte(data))).Score > 0; got != want {
			t.Errorf("%x: %v", data, got)
		}
	}
}

func TestEncode(t *testing.T) {
	src := testkit.Source("001", looped)
	if got := testkit.Must(testkit.Encode(Format, src, testkit.Must(decode(src)))).Data; !bytes.Equal(got, looped) {
		t.Errorf("with no change it is %x", got)
	}
	edit := media.NewSound(22050, 1, []int16{0x7FFF, 0x0180, -0x0180})
	written := testkit.Must(testkit.Encode(Format, src, edit))
	if !bytes.Equal(written.Data, testkit.Bytes(-35248, 3, 1, 3, 0x7F02FF00)) || len(written.Losses) != 1 {
		t.Errorf("it is %x, with the losses %q", written.Data, written.Losses)
	}
	edit.Loops = []media.Loop{{Start: 0, End: 2}}
	if got := testkit.Must(testkit.Encode(Format, nil, edit)).Data; !bytes.Equal(got, testkit.Bytes(-1, 3, 0, 2, 0x7F02FF00)) {
		t.Errorf("a new one is %x", got)
	}
	_, err := testkit.Encode(Format, src, media.NewSound(22050, 1, []int16{0}))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "loop")
}

func TestASecondLoopIsDroppedOnlyWhenAsked(t *testing.T) {
	edit := media.NewSound(11025, 1, make([]int16, 9))
	edit.Loops = []media.Loop{{Start: 0, End: 2}, {Start: 4, End: 8}}
	_, err := testkit.Encode(Format, nil, edit)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "cues=drop")
	if lost := testkit.Must(testkit.Encode(Format, nil, edit, "cues=drop")).Losses; len(lost) != 1 {
		t.Errorf("the losses are %q", lost)
	}
}

func TestAMarkerIsDroppedOnlyWhenAsked(t *testing.T) {
	edit := media.NewSound(22050, 1, make([]int16, 9))
	edit.Loops, edit.Markers = []media.Loop{{Start: 2, End: 6}}, []media.Marker{{Name: "loop start", Position: 2}}
	testkit.WantEqual(t, "the losses", testkit.Must(testkit.Encode(Format, nil, edit)).Losses)
	edit.Markers = append(edit.Markers, media.Marker{Name: "bang", Position: 3})
	_, err := testkit.Encode(Format, nil, edit)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "marker", "cues=drop")
	if lost := testkit.Must(testkit.Encode(Format, nil, edit, "cues=drop")).Losses; len(lost) != 1 {
		t.Errorf("the losses are %q", lost)
	}
}

func TestAnEditThatEndsWhereTheLoopStartsIsRefused(t *testing.T) {
	original := testkit.Source("001", testkit.Bytes(-1, 4, 2, noLoop, "abcd"))
	_, err := testkit.Encode(Format, original, media.NewSound(22050, 1, []int16{0, 0}))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "loop")
}

func TestDataAfterTheSamplesIsReported(t *testing.T) {
	whole, longer := testkit.Source("a", looped), testkit.Source("a", testkit.Bytes(looped, "a stowaway"))
	testkit.Must(decode(whole))
	testkit.Must(decode(longer))
	testkit.WantEqual(t, "the warnings", whole.Warnings())
	if said := longer.Warnings(); len(said) != 1 || !strings.Contains(said[0], "the 13 bytes from offset 21") {
		t.Errorf("the warnings are %q", said)
	}
}

func FuzzFormat(f *testing.F) { testkit.Fuzz(f, Format, looped) }
