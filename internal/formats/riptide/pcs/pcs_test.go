package pcs

import (
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func TestASecondOfToneKeepsItsPhaseAndThenRests(t *testing.T) {
	file := "\x6E\x00" + strings.Repeat("\xF4\x01", 109) + "\x00\x00" // 500 Hz
	samples := testkit.Must(testkit.Must(testkit.Decode[*media.Sound](t, Format, testkit.Source("a", []byte(file)))).Samples())
	falls := 0
	for i := 1; i < rate; i++ {
		if samples[i-1] >= 0 && samples[i] < 0 {
			falls++
		}
	}
	if rest := samples[rate+2:]; falls != 500 || len(samples) != 44506 || slices.Max(rest) != 0 || slices.Min(rest) != 0 {
		t.Errorf("%d samples have %d cycles", len(samples), falls)
	}
}

func TestProbe(t *testing.T) {
	text := "  " + strings.Repeat("ab", 0x2020) // whose size adds up
	for file, want := range map[[2]string]bool{{"a.PCS", "\x01\x00ab"}: true,
		{"a.bin", "\x01\x00ab"}: false, {"a.pcs", "\x01\x00abc"}: false, {"a.pcs", text}: false} {
		if got := Format.Probe(testkit.Source(file[0], []byte(file[1]))).Score > 0; got != want {
			t.Errorf("%s of %d bytes: %t", file[0], len(file[1]), got)
		}
	}
}

func FuzzPCS(f *testing.F) { testkit.Fuzz(f, Format, []byte("\x02\x00\xFF\xFF\x00\x00")) }
