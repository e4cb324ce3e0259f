package fit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func TestChannelsInOppositePhaseDoNotCancel(t *testing.T) {
	for _, c := range []struct {
		stereo, want []int16
		lost         string
	}{
		{[]int16{900, -900, -500, 500}, []int16{900, -500}, "only channel 1"},
		{[]int16{700, -900, -400, 500}, []int16{-900, 500}, "only channel 2"},
		{[]int16{900, 0, 0, -500}, []int16{450, -250}, "mixed into one"},
		{[]int16{900, 700, -100, 100}, []int16{800, 0}, "mixed into one"},
		{[]int16{0, 0, 0, 0}, []int16{0, 0}, ""},
	} {
		w := &format.Writing{Limits: fault.DefaultLimits()}
		got := testkit.Must(testkit.Must(fit.Sound(w, media.NewSound(8000, 2, c.stereo), 0, 1)).Samples())
		lost := strings.Join(w.Losses, "; ")
		if !slices.Equal(got, c.want) || !strings.Contains(lost, c.lost) || (lost == "") != (c.lost == "") {
			t.Errorf("%v becomes %v, with the losses %q", c.stereo, got, lost)
		}
	}
}
