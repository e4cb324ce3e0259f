package resample

import (
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// The ends are left out, where the filter meets silence.
func middle(samples []int16) []int16 { return samples[1000 : len(samples)-1000] }

func TestATonePassesAtItsPitchAndTime(t *testing.T) {
	for _, rates := range [][2]int{{48000, 22050}, {22050, 44100}, {44100, 22255}, {8000, 11025}} {
		from, to := rates[0], rates[1]
		hertz := 0.21 * float64(min(from, to)) // the second channel is at 84% of the highest pitch
		got := Convert(testkit.Tone(from/5, 2, hertz/float64(from)), 2, from, to)
		if miss := testkit.RMS(middle(got), middle(testkit.Tone(to/5, 2, hertz/float64(to)))); miss > 0.85 { // 80 dB below the tone
			t.Errorf("%v: the error is %.2f", rates, miss)
		}
	}
}

func TestWhatTheLowerRateCannotCarryIsGone(t *testing.T) {
	got := middle(Convert(testkit.Tone(9600, 1, 11200.0/48000), 1, 48000, 22050))
	if left := testkit.RMS(got, make([]int16, len(got))); left > 0.85 {
		t.Errorf("%.2f is left", left)
	}
}

func TestAnOvershootIsCutAndDoesNotWrap(t *testing.T) {
	step := make([]int16, 400)
	for i := range step[200:] {
		step[200+i] = 32767
	}
	for i, sample := range Convert(step, 1, 1, 3)[603:1190] {
		if sample < 27000 {
			t.Fatalf("sample %d is %d", i, sample)
		}
	}
}
