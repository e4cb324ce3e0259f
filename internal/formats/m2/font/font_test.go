package font

import (
	"image"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// tiny has an A of 3 x 1 and a B, with junk after each.
func tiny(widthOfB int) []byte {
	return testkit.Bytes("FORM", 116, "FONTFONT", 104, 4, 0, 9, 4, make([]byte, 32), 65, 66, 2, 3, 1, 2, 2, 112, 8, 120, 4,
		3, 2<<10|widthOfB, "\x12\x39\xF9\x99")
}

func TestGlyphsAreCroppedToTheirWidths(t *testing.T) {
	src := testkit.Source("a", testkit.Bytes(tiny(1), "a hidden level"))
	picture := testkit.Must(decode(src))
	testkit.WantEqual(t, "the regions", picture.Regions,
		media.Region{Name: "0x41", Bounds: image.Rect(4, 0, 7, 1)}, media.Region{Name: "0x42", Bounds: image.Rect(8, 0, 9, 1)})
	testkit.WantEqual(t, "the levels", picture.Frames[0].Image.(*image.Paletted).Pix[4:10], 1, 2, 3, 0, 15, 0)
	if len(src.Warnings()) != 1 {
		t.Errorf("the warnings are %q", src.Warnings())
	}
}

func TestAGlyphWiderThanItsRowsIsDamaged(t *testing.T) {
	_, err := decode(testkit.Source("a", tiny(5)))
	testkit.WantError(t, err, fault.ErrDamaged, "0x42", "5 pixels")
}

func FuzzFont(f *testing.F) { testkit.Fuzz(f, Format, tiny(1)) }
