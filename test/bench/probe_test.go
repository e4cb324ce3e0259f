//go:build linux

package bench

import (
	"fmt"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// BenchmarkProbe takes files with no table, which leave the search no early end.
func BenchmarkProbe(b *testing.B) {
	binary := buildTrowel(b)
	level := testkit.CorpusFile(b, "unknown-archives/crymap02.wad")[12:]
	for _, size := range []int{1 << 20, 300 << 20} {
		for _, kind := range []string{"noise", "numbers"} {
			b.Run(fmt.Sprint(size>>20, "MB-", kind), func(b *testing.B) {
				data := testkit.Noise(0, size)
				for at := 0; kind == "numbers" && at < size; {
					at += copy(data[at:], level)
				}
				file := testkit.Write(b, b.TempDir(), "unknown", data)
				for b.Loop() {
					probed := measure(b, binary, "probe", file)
					b.ReportMetric(probed.cpu.Seconds(), "cpu-s")
					b.ReportMetric(probed.peakMB, "MB")
				}
			})
		}
	}
}
