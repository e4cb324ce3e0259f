package nfs

import (
	"bytes"
	"image/color"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var (
	// The slots are out of order, one is empty, and two share their bytes.
	family = testkit.Bytes("wwww", 4, 32, 0, 24, 32, "the head", "tail")
	shapes = testkit.Bytes("SHPM", 104, 3, "SPoT", "plt0", 40, "dot ", 44, "bar ", 76,
		uint16(0x001F), uint16(0x7C00),
		0x01FFFFEC, uint16(2), uint16(2), 0, 0, 0x40000000, 0, 0x80000000, 0,
		0x96000000, uint16(3), uint16(1), 0, 0, uint16(1), "\x80\xC1\x03\xE0", uint16(0), 0)
)

func TestFamily(t *testing.T) {
	src := testkit.Source("a.Fam", family)
	members := testkit.Must(Family.Members(src))
	if len(members) != 3 || members[1].Path[0] != "002" || members[1].Size != 8 || members[2].Size != 4 {
		t.Errorf("the members are %+v", members)
	}
	if got := testkit.Must(testkit.Rebuild(Family, src, nil)).Data; !bytes.Equal(got, family) {
		t.Errorf("with no change it is %q", got)
	}
	got := testkit.Must(testkit.Rebuild(Family, src, map[int][]byte{0: []byte("mine"), 1: []byte("a longer head")})).Data
	if want := testkit.Bytes("wwww", 4, 40, 0, 24, 44, "a longer head\x00\x00\x00", "mine", "tail"); !bytes.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
	testkit.WantError(t, testkit.Must(Family.Members(testkit.Source("cut", family[:28])))[0].Err, fault.ErrDamaged, "ends at 28")
}

func TestShapes(t *testing.T) {
	parts := testkit.Must(Shapes.Parts(testkit.Source("a.3sh", shapes)))
	if len(parts) != 2 || parts[0].Name != "dot" {
		t.Fatalf("the parts are %+v", parts)
	}
	dot := testkit.Must(parts[0].Decode()).(*media.Picture).Frames[0].Image
	bar := testkit.Must(parts[1].Decode()).(*media.Picture).Frames[0].Image
	red, green, blue := color.NRGBA{255, 0, 0, 255}, color.NRGBA{0, 255, 0, 255}, color.NRGBA{0, 0, 255, 255}
	if dot.At(0, 0) != blue || dot.At(1, 0) != red || dot.At(0, 1) != red || bar.At(0, 0) != (color.NRGBA{}) || bar.At(2, 0) != green {
		t.Errorf("the pixels are %v and %v", testkit.Pixels(dot), testkit.Pixels(bar))
	}
	_, err := Shapes.Parts(testkit.Source("cut", shapes[:80]))
	testkit.WantError(t, err, fault.ErrDamaged, "80 of its 104", "bar")
}

func TestDataAfterTheShapesIsReported(t *testing.T) {
	for after, want := range map[string]int{"": 0, "iamaduckiamaduck": 0, "the game's own data": 1} {
		src := testkit.Source("a.3sh", testkit.Bytes(shapes, after))
		testkit.Must(Shapes.Parts(src))
		if got := src.Warnings(); len(got) != want || want > 0 && !strings.Contains(got[0], "19 bytes from offset 104") {
			t.Errorf("before %q, the warnings are %q", after, got)
		}
	}
}

func FuzzFamily(f *testing.F) { testkit.Fuzz(f, Family, family) }
func FuzzShapes(f *testing.F) { testkit.Fuzz(f, Shapes, shapes) }
