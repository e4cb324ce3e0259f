package datastream

import (
	"bytes"
	"image/color"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func TestOptionsChooseAChannel(t *testing.T) {
	file := testkit.Bytes(filmHeader, soundHeader(1), soundHeader(2), greyFrame(0, 1), samples(0, 1, 1), samples(0, 2, 2))
	for _, setting := range []string{"channel=2", "language=2"} {
		parts := testkit.Must(Format.Parts(testkit.Source("a", file, setting)))
		if movie := testkit.Must(parts[0].Decode()).(*media.Movie); len(parts) != 1 || testkit.Must(movie.Sound.Samples())[0] != 2<<8 {
			t.Errorf("with %s, the parts are %v", setting, parts)
		}
	}
	src := testkit.Source("a", file, "language=5")
	if parts := testkit.Must(Format.Parts(src)); len(parts) != 2 || len(src.Warnings()) != 1 {
		t.Errorf("without that language, there are %d parts and the warnings %q", len(parts), src.Warnings())
	}
}

func TestAnUnknownCodecIsNamedAndTheSoundStillPlays(t *testing.T) {
	file := testkit.Bytes(bytes.Replace(filmHeader, []byte("cvid"), []byte("rpza"), 1), soundHeader(1), greyFrame(0, 1), samples(0, 1, 1))
	sound, err := testkit.Decode[*media.Sound](t, Format, testkit.Source("a", file))
	if testkit.WantError(t, err, fault.ErrUnsupported, "FILM channel 0", "rpza"); sound.Length != 920 {
		t.Errorf("%d samples", sound.Length)
	}
}

// movingSprite is a red pixel at (10, 20), which then moves three to the right.
var movingSprite = testkit.Bytes(
	chunkOf("SANM", 0, 3, "ACCB", 0x47660020, 0, 0, 0, 10<<16, 20<<16, 1<<20, 0, 0, 1<<16, 0, 0, 0x1F001F00, 0x16, 0x1000, 1, 1),
	chunkOf("SANM", 0, 3, "FRME", 0, "PDAT", 16, 0x7C000000, 0),
	chunkOf("SANM", 24, 3, "APOS", 0, 13<<16, 20<<16))

func TestASpriteMovesOnACanvasThatHoldsItsPath(t *testing.T) {
	movie := testkit.Must(testkit.Decode[*media.Movie](t, Format, testkit.Source("a", movingSprite)))
	moved := testkit.Must(movie.Open().Frame(1))
	if movie.Width != 4 || movie.Height != 1 || moved.At(3, 0) != (color.NRGBA{255, 0, 0, 255}) || moved.At(0, 0) != (color.NRGBA{}) {
		t.Errorf("a movie of %d x %d, whose second frame is %v", movie.Width, movie.Height, testkit.Pixels(moved))
	}
}

func dataBlock(method string, size int, first, second []byte) []byte {
	return testkit.Bytes(chunkOf("DATA", 0, 0, "DAT1", "userdata", 7, size, len(first), 2, 0, method, first),
		chunkOf("DATA", 0, 0, "DATn", 7, len(second), 2, second))
}

var filesStream = testkit.Bytes(
	chunkOf("JOIN", 0, 0, "TEXT", "JHDR", 8, 0, 0, 5, "ababa"), chunkOf("JOIN", 1, 0, "TEXT", "JDAT", 3, "bab"),
	dataBlock("NONE", 8, []byte("abab"), []byte("abab")),
	dataBlock("3DOC", 8, []byte{0xC0, 'a', 'b', 0}, []byte{0x15, 0, 0, 0}), // the M2's dialect
	dataBlock("3DOC", 8, []byte{0xB0, 0xD8, 0x80, 0x02}, []byte{0xA0, 0, 0, 0}))

func contents(members []format.Member) (all []string, err error) {
	for _, member := range members {
		var data bytes.Buffer
		err = fault.Join(err, member.CopyTo(&data))
		all = append(all, member.Path[0]+" "+data.String())
	}
	return all, err
}

func TestFilesAreJoinedAndUnpacked(t *testing.T) {
	got, err := contents(testkit.Must(members(testkit.Source("a", filesStream))))
	want := []string{"0000.text abababab", "0001.bin abababab", "0002.bin abababab", "0003.bin abababab"}
	if !slices.Equal(got, want) || err != nil {
		t.Errorf("the members are %q: %v", got, err)
	}
	_, err = contents(testkit.Must(members(testkit.Source("a", filesStream[:48]))))
	testkit.WantError(t, err, fault.ErrDamaged, "only 5 of its 8 bytes")
}

func TestAFileGoesBackIntoItsPieces(t *testing.T) {
	written := testkit.Must(testkit.Rebuild(Format, testkit.Source("a", filesStream), map[int][]byte{0: []byte("12345678")}))
	if got, _ := contents(testkit.Must(members(testkit.Source("a", written.Data)))); got[0] != "0000.text 12345678" ||
		!bytes.Equal(written.Data[80:], filesStream[80:]) {
		t.Errorf("the members are %q", got)
	}
	_, err := testkit.Rebuild(Format, testkit.Source("a", filesStream), map[int][]byte{0: []byte("123")})
	testkit.WantError(t, err, fault.ErrDoesNotFit, "must keep its 8")
}

func FuzzTracks(f *testing.F) {
	ezflix := testkit.Bytes(0x000C0A00, 0x00060007, uint16(8), bytes.Repeat([]byte{1, 0xFE, 0x5A}, 40))
	testkit.Fuzz(f, Format, movingSprite, filesStream,
		testkit.Bytes(chunkOf("EZFL", 0, 0, "FHDR", 2, "EZFL", 6, 9, 15, 1), chunkOf("EZFL", 0, 0, "FRME", 0, len(ezflix), ezflix)),
		testkit.Bytes(chunkOf("MPVD", 0, 0, "FRM[", 0, 0x1B3, 0x01001013, 0xFFFFE018),
			chunkOf("MPVD", 0, 0, "FRM]", 0x100, 0x000FFFF8, 0x101, 0x0B94A522, 0x20000000),
			chunkOf("MPAU", 0, 0, "1FRM", 0xFFFD14C0, bytes.Repeat([]byte{0x11}, 92))))
}
