package aiff

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// plain is an AIFF at 22050 Hz, whose chunks follow COMM.
func plain(channels, frames, bits int, chunks ...any) []byte {
	const rate = "\x40\x0D\xAC\x44\x00\x00\x00\x00\x00\x00"
	body := testkit.Bytes("AIFF", "COMM", 18, uint16(channels), frames, uint16(bits), rate, testkit.Bytes(chunks...))
	return testkit.Bytes("FORM", len(body), body)
}

func ssnd(samples string) []byte { return testkit.Bytes("SSND", 8+len(samples), 0, 0, samples) }

func wantAsFFmpeg(t *testing.T, name string, ours, theirs []byte) {
	t.Helper()
	pcm := testkit.Run(t, "ffmpeg", "-v", "error", "-i", testkit.Write(t, t.TempDir(), "a.aiff", theirs), "-f", "s16le", "-")
	got := testkit.Must(binary.Append(nil, binary.LittleEndian, testkit.Must(testkit.Must(Decode(testkit.Source("a", ours))).Samples())))
	if len(pcm) == 0 || !bytes.Equal(got, pcm) {
		t.Errorf("%s: its %d bytes differ from ffmpeg's %d", name, len(got), len(pcm))
	}
}

func TestDesktopCodecsDecodeAsFFmpegDoes(t *testing.T) {
	ways := []string{"-c:a adpcm_ima_qt ima4.aiff", "-c:a pcm_mulaw ulaw.aiff", "-c:a pcm_alaw alaw.aiff"}
	for name, file := range testkit.SavedSounds(t, 22050, 2, testkit.Tone(30000, 2, 0.01), ways...) {
		wantAsFFmpeg(t, name, file, file)
	}
}

func TestXADecodesAsFFmpegDoes(t *testing.T) {
	const blocks = 12 // more than one read's worth
	random := rand.New(rand.NewPCG(3, 3))
	data := make([]byte, blocks*2324)
	for i := range data {
		if data[i] = byte(random.Uint32()); i%2324%128 < 16 {
			data[i] = data[i]&0x30 | data[i]%13
		}
	}
	for channels := 1; channels <= 2; channels++ {
		in := func(tag string) []byte {
			return plain(channels, blocks*4032/channels, 4, tag, 8+len(data), 0, 2324, data)
		}
		wantAsFFmpeg(t, "APCM", in("APCM"), in("APCM"))
		wantAsFFmpeg(t, "SSND", in("SSND"), in("APCM"))
		_, err := testkit.Encode(Format, testkit.Source("a", in("APCM")), media.NewSound(22050, 1, []int16{7}))
		testkit.WantError(t, err, fault.ErrUnsupported, "--set codec=s16")
		written := testkit.Must(testkit.Encode(Format, testkit.Source("a", in("APCM")), media.NewSound(22050, 1, []int16{7}), "codec=s16"))
		if got := testkit.Must(testkit.Must(Decode(testkit.Source("a", written.Data))).Samples()); len(got) != channels || got[0] != 7 {
			t.Errorf("stored anew, it is %v", got)
		}
	}
}

func TestEveryStoredSampleComesOutButPadding(t *testing.T) {
	for samples, want := range map[string]int64{"ab": 2, "abcdefgh": 8, "abcd": 4, "ab\x00\x00": 2} {
		src := testkit.Source("a", plain(1, 2, 8, ssnd(samples)))
		if got := testkit.Must(Decode(src)).Length; got != want || len(src.Warnings()) > 0 != (want != 2) {
			t.Errorf("%q gives %d frames and the warnings %q", samples, got, src.Warnings())
		}
	}
	_, err := Decode(testkit.Source("a", plain(1, 2, 8, ssnd("ab"), ssnd("cd"))))
	testkit.WantError(t, err, fault.ErrUnsupported, "a second chunk of samples")
}

func TestWhatFollowsTheFormIsReportedAndSurvivesAnEdit(t *testing.T) {
	src := testkit.Source("a", testkit.Bytes(plain(1, 2, 8, ssnd("ab")), "the game's own data"))
	written := testkit.Must(testkit.Encode(Format, src, media.NewSound(22050, 1, make([]int16, 9))))
	warned := strings.Contains(strings.Join(src.Warnings(), ""), "19 bytes from offset 56")
	if !warned || !bytes.HasSuffix(written.Data, []byte("own data")) {
		t.Errorf("the warnings are %q, and the edit is %q", src.Warnings(), written.Data)
	}
}

func TestAnEditLeavesOneChunkOfSamples(t *testing.T) {
	src := testkit.Source("a", plain(1, 2, 8, ssnd(""), ssnd("ab")))
	written := testkit.Must(testkit.Encode(Format, src, media.NewSound(22050, 1, []int16{'c' << 8, 'd' << 8})))
	if !bytes.Equal(written.Data, plain(1, 2, 8, ssnd("cd"))) {
		t.Errorf("the edit is %q", written.Data)
	}
}

func TestTwoMarkersMakeALoopAndFollowItsEdit(t *testing.T) {
	marks := testkit.Bytes("MARK", 34, uint16(2), uint16(1), 6, "\x08end loop\x00", uint16(2), 2, "\x08beg loop\x00")
	file := plain(1, 8, 8, marks, ssnd("abcdefgh"))
	sound := testkit.Must(Decode(testkit.Source("a", file)))
	testkit.WantEqual(t, "loops", sound.Loops, media.Loop{Start: 2, End: 6})
	sound.Loops[0] = media.Loop{Start: 1, End: 7}
	edited := testkit.Must(Decode(testkit.Source("a", testkit.Must(testkit.Encode(Format, testkit.Source("a", file), sound)).Data)))
	testkit.WantEqual(t, "markers", edited.Markers,
		media.Marker{Name: "end loop", Position: 7}, media.Marker{Name: "beg loop", Position: 1})
}

func contents(file []byte) (all []string) {
	for _, m := range testkit.Must(members(testkit.Source("a", file))) {
		all = append(all, string(testkit.Must(testkit.Content(m))))
	}
	return all
}

func TestSoundsEndToEndAreMembers(t *testing.T) {
	one, two, longer := plain(1, 4, 8, ssnd("abcd")), aifc("SDX2", 2, "ef"), plain(1, 8, 8, ssnd("abcdefgh"))
	for _, gap := range []string{"", "??", strings.Repeat("\x00", 70), strings.Repeat("?", 2048-len(one))} {
		file := testkit.Bytes(one, gap, two, one)
		testkit.WantEqual(t, "members", contents(file), string(one), string(two), string(one))
		rebuilt := testkit.Must(testkit.Rebuild(Format, testkit.Source("a", file), map[int][]byte{1: longer})).Data
		testkit.WantEqual(t, "members after an edit", contents(rebuilt), string(one), string(longer), string(one))
	}
	file := slices.Concat(one, two)
	_, err := testkit.Rebuild(Format, testkit.Source("a", file), map[int][]byte{0: []byte("no sound")})
	testkit.WantError(t, err, fault.ErrDoesNotFit, "not one whole AIFF")
	quiet := media.NewSound(22050, 1, make([]int16, 4))
	_, err = testkit.Encode(Format, testkit.Source("a", file), quiet)
	testkit.WantError(t, err, fault.ErrUnsupported, "name one of them")

	released := format.FromBytes("a", file, format.Env{Settings: format.Settings{}.ForFirstRelease()})
	testkit.WantEqual(t, "members after an edit of the first release", contents(testkit.Must(testkit.Encode(Format, released, quiet)).Data),
		string(plain(1, 4, 8, ssnd("\x00\x00\x00\x00"))), string(two))
}

func FuzzVariations(f *testing.F) {
	xa := plain(2, 112, 4, "APCM", 136, 0, 2324, make([]byte, 128))
	testkit.Fuzz(f, Format, xa, aifc("ima4", 1, strings.Repeat("a", 34)), slices.Concat(aifc("ulaw", 2, "ab"), aifc("alaw", 2, "ab")))
}
