//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/formats/threedo/chunks"
	"github.com/trowel/trowel/internal/testkit"
)

// BenchmarkDig converts unknown files that hold nothing, and packs of cels, on one core.
func BenchmarkDig(b *testing.B) {
	const size = 300 << 20
	binary := buildTrowel(b)
	dig := func(name string, data func() []byte) {
		b.Run(name, func(b *testing.B) {
			content := append([]byte("\x7F\x01\x02\x03"), data()...)
			file := testkit.Write(b, b.TempDir(), "unknown", content)
			for b.Loop() {
				dug := measure(b, binary, "convert", file, "-j", "1", "-o", filepath.Join(b.TempDir(), "out"))
				b.ReportMetric(dug.cpu.Seconds(), "cpu-s")
				b.ReportMetric(float64(len(content))/(1<<20)/dug.cpu.Seconds(), "MB/cpu-s")
				b.ReportMetric(dug.peakMB, "MB")
			}
		})
	}
	dig("noise", func() []byte { return testkit.Noise(0, size) })
	for name, path := range map[string]string{"numbers": "unknown-archives/crymap02.wad", "movie": "3do-movies/slide.stream"} {
		dig(name, func() []byte {
			piece := testkit.CorpusFile(b, path)[12:]
			return bytes.Repeat(piece, size/len(piece))
		})
	}
	cel := testkit.Must(chunks.Split(testkit.CorpusFile(b, "3do-images/3it/coded_packed_4bpp.cel")))
	ccb := cel.First("CCB ").Body[4:]
	record := slices.Concat(ccb[:4], cel.First("PLUT").Body[4:], ccb[52:56], cel.First("PDAT").Body)
	for _, count := range []int{1000, 10_000} {
		dig(fmt.Sprint(count, "-cels"), func() []byte { return bytes.Repeat(record, count) })
	}
}
