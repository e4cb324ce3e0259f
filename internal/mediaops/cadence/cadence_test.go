package cadence

import (
	"testing"
	"time"

	"github.com/trowel/trowel/media"
)

func TestOnlyUnevenFramesGetAFinerRate(t *testing.T) {
	const ms = time.Millisecond
	for rate, times := range map[int][]time.Duration{25: {11 * ms, 51 * ms, 91 * ms, 131 * ms}, 30: {0, 33 * ms, 200 * ms, 300 * ms}} {
		if grid, err := Fit(&media.Movie{Times: times[:3], End: times[3]}); err != nil || grid.Rate != rate*Scale {
			t.Errorf("%v gets %v, %v", times, grid, err)
		}
	}
}
