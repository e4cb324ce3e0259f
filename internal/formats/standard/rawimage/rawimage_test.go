package rawimage

import (
	"fmt"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

func TestRowsLeftOutUnaskedAreALoss(t *testing.T) {
	picture, err := decode(testkit.Source("a", make([]byte, 5000), "width=1"))
	if testkit.WantError(t, err, fault.ErrUnsupported, "4096 of 5000"); picture == nil {
		t.Error("the first rows are not given")
	}
}

func FuzzLayouts(f *testing.F) {
	f.Add([]byte("some pixels"), uint8(2), uint8(3), uint8(0), uint8(1), uint8(0), uint8(2), uint8(4))
	f.Fuzz(func(t *testing.T, data []byte, kind, width, height, offset, cell, tile, palette uint8) {
		settings := []string{"pixels=" + kinds[int(kind)%len(kinds)].name}
		for key, value := range map[string]uint8{"width": width, "height": height, "offset": offset, "cell": cell, "tile": tile, "palette-at": palette} {
			if value > 0 {
				settings = append(settings, fmt.Sprint(key, "=", value))
			}
		}
		testkit.Exercise(t, Format, testkit.Source("fuzz", data, settings...))
	})
}
