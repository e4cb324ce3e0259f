package jfnt

import (
	"image"
	"testing"

	"golang.org/x/text/encoding/japanese"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// tiny has a glyph of 2 x 1 and one of 4 x 1, and then a text.
func tiny(compression int) []byte {
	return testkit.Bytes("JFNT", 124, make([]byte, 20), 4, 1, 4, 0, 0, 0x20, 0xDF, 0x8140, 0xEAFC, 1, 1, 0, 0, 0, 0, 112, 113, 115, 0, 0,
		compression, "\x12\x34\x5F", "Copyright\x00")
}

func TestGlyphsAreNamedByTheirCodes(t *testing.T) {
	src := testkit.Source("a", tiny(0))
	picture := testkit.Must(decode(src))
	testkit.WantEqual(t, "the regions", picture.Regions,
		media.Region{Name: "0x20", Bounds: image.Rect(0, 0, 2, 1)}, media.Region{Name: "0x8140", Bounds: image.Rect(0, 2, 4, 3)})
	sheet := picture.Frames[0].Image.(*image.Paletted)
	testkit.WantEqual(t, "the levels", sheet.Pix[2*sheet.Stride:][:5], 3, 4, 5, 15, 0)
	testkit.WantEqual(t, "the warnings", src.Warnings())
}

func TestCodesAreShiftJIS(t *testing.T) {
	for code, want := range map[int]string{
		fullWidthCode(283): "あ", fullWidthCode(752): "亜", fullWidthCode(5170): "漾", fullWidthCode(7147): "瑤",
	} {
		if got := testkit.Must(japanese.ShiftJIS.NewDecoder().Bytes(testkit.Bytes(uint16(code)))); string(got) != want {
			t.Errorf("%#x is %s, not %s", code, got, want)
		}
	}
	testkit.WantEqual(t, "the codes", []int{halfWidthCode(94), halfWidthCode(95), halfWidthCode(158)}, 0x7E, 0xA0, 0xDF)
}

func TestBadFonts(t *testing.T) {
	_, err := decode(testkit.Source("a", tiny(1)))
	testkit.WantError(t, err, fault.ErrUnsupported, "compressed")
	_, err = decode(testkit.Source("a", tiny(0)[:114]))
	testkit.WantError(t, err, fault.ErrDamaged, "0x8140")
}

func FuzzJFNT(f *testing.F) { testkit.Fuzz(f, Format, tiny(0)) }
