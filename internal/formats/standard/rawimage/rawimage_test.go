package rawimage

import (
	"fmt"
	"testing"

	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

func TestRowsLeftOutUnaskedAreALoss(t *testing.T) {
	picture, err := decode(testkit.Source("a", make([]byte, 5000), "width=1"))
	if testkit.WantError(t, err, fault.ErrUnsupported, "4096 of 5000"); picture == nil {
		t.Error("the first rows are not given")
	}
}

func TestAnOffsetPastTheEndIsRefused(t *testing.T) {
	_, err := decode(testkit.Source("a", make([]byte, 10), "offset=10"))
	testkit.WantError(t, err, fault.ErrDamaged, "offset 10", "10 bytes")
}

func TestPairedRowsAreThoseOfTheScreen(t *testing.T) {
	data := []byte("each word is two pixels.")
	for _, height := range []int{3, 4} {
		picture := testkit.Must(decode(testkit.Source("a", data, "pixels=lrform", "width=3", fmt.Sprint("height=", height))))
		testkit.WantEqual(t, "the pixels", testkit.Pixels(picture.Frames[0].Image), rgb555.LRForm.Decode(data, 3, height).Pix...)
	}
}

func FuzzLayouts(f *testing.F) {
	f.Add([]byte("some pixels"), uint8(2), uint8(3), uint8(0), uint8(1), uint8(0), uint8(2), uint8(4))
	f.Fuzz(func(t *testing.T, data []byte, kind, width, height, offset, cell, tile, palette uint8) {
		settings := []string{"pixels=" + kinds[int(kind)%len(kinds)].name}
		for key, value := range map[string]uint8{
			"width": width, "height": height, "offset": offset, "cell": cell, "tile": tile, "palette-at": palette,
		} {
			if value > 0 {
				settings = append(settings, fmt.Sprint(key, "=", value))
			}
		}
		testkit.Exercise(t, Format, testkit.Source("fuzz", data, settings...))
	})
}
