package dat

import (
	"bytes"
	"image"
	"image/color/palette"
	"strings"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/pcx"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var noon = time.Date(1994, 9, 25, 12, 34, 56, 0, time.UTC)

// entry is a record of the time noon, whose name is followed by filler.
func entry(name string, offset, size byte, filler string) []byte {
	return testkit.Bytes(size, "\x00\x00\x00\x5C\x64\x39\x1D", offset, "\x00\x00\x00", name, "\x00",
		bytes.Repeat([]byte(filler), 12-len(name)))
}

var archive = testkit.Bytes("\x02\x00", entry("A.PCX", 52, 3, "?"), entry("B.L", 55, 2, "?"), "abcde")

func TestMembers(t *testing.T) {
	list := testkit.Must(members(testkit.Source("a", archive[:56])))
	if m := list[1]; m.Path[0] != "B.L" || !m.ModTime.Equal(noon) || m.Format != "riptide-sprite" || list[0].Err != nil {
		t.Errorf("the members are %+v", list)
	}
	testkit.WantError(t, list[1].Err, fault.ErrDamaged, "only 1 of its 2 bytes")
}

func TestDataAfterTheLastMemberIsReported(t *testing.T) {
	whole, longer := testkit.Source("a", archive), testkit.Source("a", testkit.Bytes(archive, "a stowaway"))
	testkit.Must(members(whole))
	testkit.Must(members(longer))
	testkit.WantEqual(t, "the warnings", whole.Warnings())
	if said := longer.Warnings(); len(said) != 1 || !strings.Contains(said[0], "the 10 bytes from offset 57") {
		t.Errorf("the warnings are %q", said)
	}
}

func TestProbe(t *testing.T) {
	for file, want := range map[string]format.Score{
		string(archive): format.Certain, string(archive) + "\x1A": format.Likely, string(archive[:54]): format.Likely,
		string(archive[:40]): 0,
		string(testkit.Bytes("\x01\x00", entry("A\x07", 27, 1, "?"), "a")): 0,
		string(testkit.Bytes("\x01\x00", entry("A", 27, 9, "?"), "a")):     0,
	} {
		if got := probe(testkit.Source("a", []byte(file))).Score; got != want {
			t.Errorf("%q scores %d, want %d", file, got, want)
		}
	}
}

func TestRebuildKeepsStaleNamesGapsAndOrder(t *testing.T) {
	file := testkit.Bytes("\x03\x00", entry("A", 81, 2, "?"), entry("B", 77, 3, "!"), entry("C", 77, 0, "."), "bbb-aa+")
	want := testkit.Bytes("\x03\x00", entry("A", 81, 2, "?"), entry("B", 79, 1, "!"), entry("C", 77, 2, "."), "CCB-aa+")
	got := testkit.Must(testkit.Rebuild(Format, testkit.Source("a", file), map[int][]byte{1: []byte("B"), 2: []byte("CC")}))
	if !bytes.Equal(got.Data, want) {
		t.Errorf("got %q, want %q", got.Data, want)
	}
	shared := testkit.Bytes("\x02\x00", entry("A", 52, 3, "?"), entry("B", 53, 2, "?"), "abc")
	_, err := testkit.Rebuild(Format, testkit.Source("a", shared), map[int][]byte{0: nil})
	testkit.WantError(t, err, fault.ErrUnsupported, "A shares its bytes with B")
}

func TestPack(t *testing.T) {
	member := format.MemberOf("coin.l", []byte("ab"))
	member.ModTime = noon
	if got, want := testkit.Must(testkit.Pack(Format, []format.Member{member})).Data, testkit.Bytes("\x01\x00",
		entry("COIN.L", 27, 2, "\x00"), "ab"); !bytes.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for name, want := range map[string]string{
		"Coin.L":      "one name",
		"art/a.l":     "no folders",
		"ninechars.l": "DOS",
		"a.l.png":     "DOS",
		"ſ.l":         "DOS",
	} {
		_, err := testkit.Pack(Format, []format.Member{member, format.MemberOf(name, nil)})
		testkit.WantError(t, err, fault.ErrDoesNotFit, name, want)
	}
}

func TestPicturesThatTheGameCannotShowAreRefused(t *testing.T) {
	screen := func(width int) *image.Paletted { return image.NewPaletted(image.Rect(0, 0, width, 200), palette.Plan9) }
	put := func(img image.Image, depth string) error {
		picture := testkit.Must(testkit.Encode(pcx.Format, nil, media.Still(img), "depth="+depth)).Data
		_, err := testkit.Rebuild(Format, testkit.Source("a", archive), map[int][]byte{0: picture})
		return err
	}
	busy := screen(320)
	if err := put(busy, "8"); err != nil {
		t.Error(err)
	}
	for i := range busy.Pix {
		busy.Pix[i] = byte(i)
	}
	testkit.WantError(t, put(busy, "8"), fault.ErrDoesNotFit, "A.PCX", "65535")
	testkit.WantError(t, put(screen(321), "8"), fault.ErrDoesNotFit, "320 x 200")
	testkit.WantError(t, put(screen(320), "24"), fault.ErrDoesNotFit, "depth=8")
}

func FuzzDAT(f *testing.F) { testkit.Fuzz(f, Format, archive) }
