package pict

import (
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func TestARowThatUnpacksShortIsDamage(t *testing.T) {
	rect := testkit.Bytes(0, uint16(1), uint16(64))
	decode := func(row string) error {
		file := testkit.Bytes(uint16(0), rect, version1, "\x01\x00\x0A", rect, "\x98", uint16(8), rect, rect, rect, uint16(0), row, "\xFF")
		picture, err := testkit.Decode[*media.Picture](t, Format, testkit.Source("a", file))
		if picture == nil {
			t.Fatalf("there is no picture: %v", err)
		}
		return err
	}
	if err := decode("\x02\xF9a"); err != nil {
		t.Errorf("a run of 8 bytes gives %v", err)
	}
	testkit.WantError(t, decode("\x02\xFCa"), fault.ErrDamaged, "row 0 unpacks to 5 of its 8 bytes")
}

func TestAMaskThatIsLeftOutIsReported(t *testing.T) {
	rect := testkit.Bytes(0, uint16(1), uint16(8))
	region := testkit.Bytes(uint16(20), rect, 2, uint16(5), 0x7FFF7FFF)
	file := testkit.Bytes(uint16(0), rect, version1, "\x01\x00\x0A", rect, "\x91", uint16(2), rect, rect, rect, uint16(0), region, "ab\xFF")
	picture, err := testkit.Decode[*media.Picture](t, Format, testkit.Source("a", file))
	if testkit.WantError(t, err, fault.ErrUnsupported, "shape of a region"); picture == nil {
		t.Error("the picture is lost")
	}
}

func FuzzPICT(f *testing.F) {
	rect := testkit.Bytes(0, uint16(1), uint16(8))
	pixMap := func(depth, planes uint16) []byte {
		return testkit.Bytes(0x8000|depth, rect, 0, make([]byte, 14), depth, planes, make([]byte, 14))
	}
	lead, places := testkit.Bytes(uint16(0), rect, version2), testkit.Bytes(rect, rect, uint16(0))
	testkit.Fuzz(f, Format,
		testkit.Bytes(uint16(0), rect, version1, "\x01\x00\x0A", rect, "\x90", uint16(2), rect, places, "ab\xFF"),
		testkit.Bytes(lead, "\x00\x98", pixMap(8, 1), 0, 0, "\x00\x00rrggbb", places, "\x02\xF9\x00.\x00\xFF"),
		testkit.Bytes(lead, "\x00\x9A", 0, pixMap(32, 3), places, "\x02\xE9a.\x00\xFF"))
}
