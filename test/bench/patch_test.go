//go:build linux

package bench

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// BenchmarkPatch600MB makes a patch for one picture that has to move, and has xdelta3 make one from the rebuilt disc.
func BenchmarkPatch600MB(b *testing.B) {
	binary, dir := buildTrowel(b), b.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	iso := mixedDisc(b, 1500, 600<<20)
	testkit.Run(b, binary, "pack", iso, "--to", "opera", "--set", "sector-size=2352", "-o", in("disc.bin"))
	testkit.Run(b, "ffmpeg", "-v", "error", "-f", "lavfi", "-i", "testsrc2=320x240,noise=alls=60:allf=u", "-frames:v", "1", in("new.png"))
	for _, disc := range []string{iso, in("disc.bin")} {
		b.Run(filepath.Ext(disc)[1:], func(b *testing.B) {
			const picture = "/000/ruby.cel"
			testkit.Run(b, binary, "replace", disc+picture, in("new.png"), "--force", "-o", in("rebuilt"))
			changed := len(testkit.Run(b, binary, "cat", in("rebuilt")+picture))
			var wall, cpu []float64
			var peak float64
			for b.Loop() {
				for range 5 {
					ours := measure(b, binary, "replace", disc+picture, in("new.png"), "--force", "-o", in("ours.xdelta"))
					theirs := measure(b, "xdelta3", "-e", "-f", "-s", disc, in("rebuilt"), in("theirs.xdelta"))
					wall = append(wall, float64(ours.wall)/float64(theirs.wall))
					cpu = append(cpu, float64(ours.cpu)/float64(theirs.cpu))
					peak = max(peak, ours.peakMB)
				}
			}
			b.ReportMetric(median(wall), "times-xdelta3")
			b.ReportMetric(median(cpu), "times-xdelta3-cpu")
			b.ReportMetric(float64(testkit.Must(os.Stat(in("ours.xdelta"))).Size())/float64(changed), "times-changed-bytes")
			b.ReportMetric(peak, "MB")
			testkit.Run(b, "xdelta3", "-d", "-f", "-s", disc, in("ours.xdelta"), in("patched"))
			testkit.Run(b, "cmp", in("patched"), in("rebuilt"))
		})
	}
}
