//go:build linux

package bench

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// BenchmarkReplace600MB replaces a picture with one too large for its blocks, by turns with a copy of the disc.
func BenchmarkReplace600MB(b *testing.B) {
	binary, dir := buildTrowel(b), b.TempDir()
	iso, bin, out := mixedDisc(b, 1500, 600<<20), filepath.Join(dir, "disc.bin"), filepath.Join(dir, "out")
	testkit.Run(b, binary, "pack", iso, "--to", "opera", "--set", "sector-size=2352", "-o", bin)
	testkit.Run(b, binary, "convert", iso+"/000/title.imag", "-o", dir)
	for _, disc := range []string{iso, bin} {
		b.Run(filepath.Ext(disc)[1:], func(b *testing.B) {
			var wall, cpu []float64
			var peak float64
			for b.Loop() {
				for range 5 {
					copied := measure(b, "cp", "--reflink=never", disc, out)
					os.Remove(out)
					replaced := measure(b, binary, "replace", disc+"/000/ruby.cel", filepath.Join(dir, "title.imag.png"), "-o", out)
					os.Remove(out)
					wall = append(wall, float64(replaced.wall)/float64(copied.wall))
					cpu = append(cpu, float64(replaced.cpu)/float64(copied.cpu))
					peak = max(peak, replaced.peakMB)
				}
			}
			b.ReportMetric(median(wall), "times-cp")
			b.ReportMetric(median(cpu), "times-cp-cpu")
			b.ReportMetric(peak, "MB")
		})
	}
}
