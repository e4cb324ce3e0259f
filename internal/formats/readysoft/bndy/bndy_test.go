package bndy

import (
	"bytes"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// A dialect is one answer to what the description leaves open.
type dialect struct {
	formHeader, chunkHeader int
	preamble                []byte
}

func (d dialect) chunk(tag string, pieces ...any) []byte {
	body := testkit.Bytes(pieces...)
	return testkit.Bytes(tag, len(body)+d.chunkHeader, body, make([]byte, -len(body)&3))
}

func (d dialect) block(tag string, chunks ...any) []byte {
	body := testkit.Bytes(chunks...)
	return rawBlock(tag, 0xF0000000, testkit.Bytes("FORM", 4+len(body)+d.formHeader, "SASQ", body))
}

func rawBlock(tag string, flags int, body []byte) []byte {
	return testkit.Bytes(32+len(body), flags, tag, 0, make([]byte, 16), body)
}

func rect(x, y, width, height uint16) []byte { return testkit.Bytes(x, y, width, height) }

// blocks makes four frames: a red screen; a cel on it; a pan onto a green strip at the left; and a COPY with a new palette.
func (d dialect) blocks() [][]byte {
	sound := func(tag string, value byte, count int) []byte {
		return d.chunk(tag, bytes.Repeat([]byte{value}, count))
	}
	clearRow := []byte{0, 0, 0xBF, 0xBF, 0xBF, 0xBF, 0x9F, 0}
	row := []byte{0, 1, 0x80, 0x41, 2, 200, 0xC1, 2, 0, 0, 0, 0} // one clear, two as they are, two repeated
	palette := make([]byte, 512)
	copy(palette[2:], "\x7C\x00\x03\xE0")
	copy(palette[400:], "\x00\x1F")
	return [][]byte{
		d.block("BNDY", d.chunk("BPAL", palette), d.chunk("BAC8", rect(0, 0, 288, 216), bytes.Repeat([]byte{1}, 288*216)),
			sound("FSND", 1, 22050)),
		d.block("ANDY", sound("ASND", 2, 1838), d.chunk("CELL", rect(0, 0, 288, 2), d.preamble, clearRow, row)),
		d.block("ANDY", sound("ASND", 3, 1838), d.chunk("MVB8", rect(0xFFFF, 0, 1, 3), []byte{2, 2, 2}),
			d.chunk("MOVE", uint16(0xFFFF), uint16(0))),
		d.block("ANDY", d.chunk("COPY"), d.chunk("BPAL", uint16(0), uint16(0x7FFF)), sound("ASND", 0xFC, 1838)),
	}
}

// rows spells the start of each frame's second row.
func rows(movie *media.Movie, order ...int) (all []string, err error) {
	letters := map[color.Color]string{color.NRGBA{255, 0, 0, 255}: "r",
		color.NRGBA{0, 255, 0, 255}: "g", color.NRGBA{0, 0, 255, 255}: "b", color.NRGBA{255, 255, 255, 255}: "w"}
	reader := movie.Open()
	for _, n := range order {
		img, lost := reader.Frame(n)
		var row string
		for x := range 7 {
			row += letters[img.At(x, 1)]
		}
		all, err = append(all, row), fault.Join(err, lost)
	}
	return all, err
}

func open(t *testing.T, blocks [][]byte, settings ...string) *media.Movie {
	t.Helper()
	src := testkit.Source("ACE.DAT", slices.Concat(blocks...), settings...)
	if Format.Probe(src).Score != format.Certain {
		t.Fatal("it is not identified")
	}
	return testkit.Must(testkit.Decode[*media.Movie](t, Format, src))
}

func wantSound(t *testing.T, movie *media.Movie, values ...int16) {
	t.Helper()
	samples := testkit.Must(movie.Sound.Samples())
	for n, at := range []int{0, 22050, 22050 + 1838, 22050 + 2*1838} {
		if samples[at] != values[n]<<8 || math.Round(movie.Times[n].Seconds()*22050) != float64(at) {
			t.Errorf("frame %d starts at %v with the sample %d", n, movie.Times[n], samples[at])
		}
	}
}

func TestSpaceAce(t *testing.T) {
	for _, d := range []dialect{{}, {0, 8, nil}, {8, 8, testkit.Bytes(0x45)}, {8, 0, testkit.Bytes(0x45)}} {
		movie := open(t, append(d.blocks(), make([]byte, 100)))
		if got, err := rows(movie, 0, 1, 3, 2); err != nil || !slices.Equal(got, []string{"rrrrrrr", "rgbggrr", "gwgbggw", "grgbggr"}) {
			t.Errorf("%v: the rows are %q: %v", d, got, err)
		}
		wantSound(t, movie, 1, 2, 3, -4)
	}
	if got, _ := rows(open(t, dialect{}.blocks(), "restore=true"), 3); got[0] != "gwwwwww" {
		t.Errorf("with restore, the row is %q", got)
	}
}

func TestADamagedFrameRepeatsThePicture(t *testing.T) {
	for field, damage := range map[string]struct {
		at    int
		sound int16
	}{"size": {0, 0}, "tag": {8, 0}, "FORM": {36, 0}, "CELL": {32 + 12 + 8 + 1840 + 8 + 8 + 1, 2}} {
		blocks := dialect{}.blocks()
		blocks[1][damage.at] = 0x7F
		movie := open(t, blocks)
		got, err := rows(movie, 0, 1, 2)
		if testkit.WantError(t, err, fault.ErrDamaged, "frame 1"); !slices.Equal(got, []string{"rrrrrrr", "rrrrrrr", "grrrrrr"}) {
			t.Errorf("%s: the rows are %q", field, got)
		}
		wantSound(t, movie, 1, damage.sound, 3, -4)
	}
}

func TestAnUnknownChunkIsALossAndItsFrameStillPlays(t *testing.T) {
	var d dialect
	extra := d.block("ANDY", d.chunk("WHAT", 1), d.chunk("BPAL", uint16(0), uint16(0x7FFF)))
	movie, err := testkit.Decode[*media.Movie](t, Format, testkit.Source("ACE.DAT", slices.Concat(d.blocks()[0], extra)))
	testkit.WantError(t, err, fault.ErrUnsupported, "WHAT")
	testkit.WantEqual(t, "the rows", testkit.Must(rows(movie, 1)), "wwwwwww")
}

func TestDragonsLairIsOnlyListed(t *testing.T) {
	src := testkit.Source("LAIR.DAT", slices.Concat(rawBlock("BNDY", 0, make([]byte, 40)), rawBlock("ANDY", 0, []byte("opaque"))))
	members := testkit.Must(Format.Members(src))
	if Format.Probe(src).Score == 0 || len(members) != 2 || members[1].Size != 6 || len(testkit.Must(Format.Parts(src))) != 0 {
		t.Errorf("the members are %+v", members)
	}
	if said := src.Warnings(); len(said) != 1 || !strings.Contains(said[0], "not understood") {
		t.Errorf("the warnings are %q", said)
	}
}

func FuzzFormat(f *testing.F) {
	blocks := dialect{}.blocks()
	testkit.Fuzz(f, Format, slices.Concat(blocks[2], blocks[1][1800:], blocks[3]), slices.Concat(blocks[1:]...))
}
