package datastream

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var streamStart = testkit.Bytes("SHDR", streamHeaderSize, make([]byte, streamHeaderSize-8))

func filmHeaderAt(tick, width int) []byte {
	return chunkOf("FILM", tick, 0, "FHDR", 0, "cvid", 4, width, 30, 0)
}

func soundHeaderAt(tick, rate int) []byte {
	return chunkOf("SNDS", tick, 1, "SHDR", make([]byte, 20), 8, rate, 1, "NONE", 1, 0)
}

// playAt is a frame and 10 ticks of sound.
func playAt(tick int) []byte { return testkit.Bytes(greyFrame(tick, 1), samples(tick, 1, 1)) }

var firstFilm = testkit.Bytes(streamStart, soundHeaderAt(0, 22050), filmHeaderAt(0, 4), playAt(0), playAt(10))

func films(src *format.Source) (all []string) {
	for _, part := range testkit.Must(Format.Parts(src)) {
		m := testkit.Must(part.Decode()).(*media.Movie)
		all = append(all, fmt.Sprintf("%s %dx%d %d@%d", part.Name, len(m.Times), m.Width, m.Sound.Length, m.Sound.Rate))
	}
	return all
}

func TestWhereFilmsAreCut(t *testing.T) {
	const first = "film1 2x4 1840@22050"
	for name, c := range map[string]struct {
		rest []any
		want []string
	}{
		"a stream header": {[]any{streamStart, streamStart, playAt(500)}, []string{first, "film2 1x4 920@22050"}},
		"a new size":      {[]any{filmHeaderAt(20, 8), playAt(20)}, []string{first, "film2 1x8 920@22050"}},
		"a new rate":      {[]any{soundHeaderAt(20, 44100), playAt(20)}, []string{first, "film2 1x4 920@44100"}},
		"back in time":    {[]any{filmHeaderAt(0, 4), soundHeaderAt(0, 22050), playAt(0)}, []string{first, "film2 1x4 920@22050"}},
		"data between headers": {[]any{filmHeaderAt(20, 4), greyFrame(20, 1), soundHeaderAt(20, 44100), samples(20, 1, 1)},
			[]string{first, "film2 1x4 920@44100"}},
		"repeated headers": {[]any{filmHeaderAt(20, 4), soundHeaderAt(20, 22050), playAt(20)}, []string{" 3x4 2760@22050"}},
		"a pause":          {[]any{soundHeaderAt(1000, 22050), playAt(1000)}, []string{" 3x4 92920@22050"}},
		"only headers":     {[]any{streamStart, filmHeaderAt(0, 8)}, []string{" 2x4 1840@22050"}},
	} {
		testkit.WantEqual(t, name, films(testkit.Source("a", testkit.Bytes(firstFilm, testkit.Bytes(c.rest...)))), c.want...)
	}
}

func TestTooManyFilmsAreRefused(t *testing.T) {
	_, err := Format.Parts(testkit.Source("a", bytes.Repeat(testkit.Bytes(filmHeaderAt(0, 4), greyFrame(1, 1)), maxFilms+1)))
	testkit.WantError(t, err, fault.ErrDamaged, "film number 10001")
}

func level(frames int, value int16) *media.Sound {
	return media.NewSound(22050, 1, slices.Repeat([]int16{value << 8}, frames))
}

func TestOneFilmIsDubbedAlone(t *testing.T) {
	file := slices.Concat(firstFilm, firstFilm, firstFilm)
	dub := func(part int, m media.Media) (testkit.Written, error) {
		return testkit.EncodeEdits(Format, testkit.Source("a", file), []format.Edit{format.EditOf(part, m)}, "encoder=builtin")
	}
	dubbed := bytes.ReplaceAll(firstFilm, bytes.Repeat([]byte{1}, 920), bytes.Repeat([]byte{9}, 920))
	if got := testkit.Must(dub(1, level(1840, 9))).Data; !bytes.Equal(got, slices.Concat(firstFilm, dubbed, firstFilm)) {
		t.Error("more than the second film's samples changed")
	}
	testkit.WantEqual(t, "films after a longer dub", films(testkit.Source("a", testkit.Must(dub(1, level(4000, 9))).Data)),
		"film1 2x4 1840@22050", "film2 2x4 4000@22050", "film3 2x4 1840@22050")
	_, err := dub(1, sunrise(4, 4))
	testkit.WantError(t, err, fault.ErrUnsupported, "several films")
	_, err = dub(format.WholeFile, level(10, 9))
	testkit.WantError(t, err, fault.ErrUnsupported, "name one of them")

	released := format.FromBytes("a", file, format.Env{Settings: format.Settings{}.ForFirstRelease()})
	got := testkit.Must(testkit.Encode(Format, released, level(3*1840, 9))).Data
	if !bytes.Equal(got, slices.Concat(dubbed, dubbed, dubbed)) {
		t.Error("the first release's one sound does not dub all films")
	}
}

func TestADubKeepsToAPause(t *testing.T) {
	file := testkit.Bytes(firstFilm, soundHeaderAt(40, 22050), playAt(40))
	_, err := testkit.Encode(Format, testkit.Source("a", file), level(4600, 9))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "pauses for 0.08 s")
	want := testkit.Must(movieOf(t, file).Sound.Samples())
	want[4000] = 5 << 8
	dubbed := testkit.Must(testkit.Encode(Format, testkit.Source("a", file), media.NewSound(22050, 1, want))).Data
	testkit.WantEqual(t, "samples", testkit.Must(movieOf(t, dubbed).Sound.Samples()), want...)
}

func TestASoundHeaderRestartsTheDecoder(t *testing.T) {
	header, delta := chunkOf("SNDS", 0, 0, "SHDR", make([]byte, 20), 16, 22050, 1, "SDX2", 2, 0), chunkOf("SNDS", 0, 0, "SSMP", 1, "\x03")
	sound := testkit.Must(testkit.Decode[*media.Sound](t, Format, testkit.Source("a", testkit.Bytes(header, delta, delta, header, delta))))
	testkit.WantEqual(t, "samples", testkit.Must(sound.Samples()), 18, 36, 18)
}

func TestTheClosingJumpWaitsForAnEdit(t *testing.T) {
	seekPoints := chunkOf("DACQ", 0, 0, "MTBL", 0, 0, 10, 36+len(firstFilm)-len(playAt(10)))
	file := testkit.Bytes(seekPoints, firstFilm, "GAME", 12, "mine", chunkOf("CTRL", 20, 0, "GOTO", 0))
	dubbed := testkit.Must(testkit.Encode(Format, testkit.Source("a", file), level(9200, 9))).Data
	if jump := dubbed[len(dubbed)-24:]; string(jump[16:20]) != "GOTO" || word(jump, 8) != 100 {
		t.Errorf("after a dub of 100 ticks, the stream ends in %q", jump)
	}
	anew := testkit.Must(testkit.Encode(Format, testkit.Source("a", file), level(9200, 9), "codec=sdx2", "block=4096")).Data
	controls, entry := woven(t, anew, 4096, "CTRL"), word(woven(t, anew, 4096, "DACQ")[0], 32)
	jump := controls[len(controls)-1]
	if word(jump, 8) != 100 || entry%4096 != 0 || !bytes.HasPrefix(anew[entry:], chunkOf("CTRL", 10, 0, "SYNC", 10)) {
		t.Errorf("woven anew, it ends in %q and has a seek point at %d", jump, entry)
	}
	if !bytes.Contains(anew, []byte("mine")) {
		t.Error("the game's own chunk is gone")
	}
}

var moduleChunks = testkit.Bytes(chunkOf("FMOD", 0, 0, "DHDR", 0, 6), chunkOf("FMOD", 0, 0, "DDAT", 4, "abcd"), "GAME", 12, "mine",
	streamStart, chunkOf("FMOD", 0, 0, "DDAT", 4, "efgh"))

func TestModulesAndUnknownChunksAreMembers(t *testing.T) {
	got, err := contents(testkit.Must(members(testkit.Source("a", testkit.Bytes(firstFilm, moduleChunks)))))
	if err != nil || len(got) != 2 || !strings.HasSuffix(got[0], "abcdef") || !strings.HasSuffix(got[1], "GAME\x00\x00\x00\x0Cmine") {
		t.Errorf("the members are %q: %v", got, err)
	}
}

func FuzzFilms(f *testing.F) {
	testkit.Fuzz(f, Format, testkit.Bytes(firstFilm, soundHeaderAt(40, 22050), playAt(40), moduleChunks, playAt(0)))
}
