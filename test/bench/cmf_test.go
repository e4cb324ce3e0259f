//go:build linux

package bench

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/testkit"
)

func BenchmarkCMF(b *testing.B) {
	binary, song, adplay := buildTrowel(b), testkit.Corpus(b, "riptide/cmf/1.CMF"), testkit.Tool(b, "adplay")
	var ours, theirs time.Duration
	for b.Loop() {
		dir := b.TempDir()
		ours += measure(b, binary, "convert", song, "-o", dir).cpu
		theirs += measure(b, adplay, "-e", "nuked", "-O", "disk", "-d", filepath.Join(dir, "adplay.wav"),
			"-o", "-f", "49716", "--16bit", "--stereo", song).cpu
	}
	b.ReportMetric(ours.Seconds()*1000/float64(b.N), "cpu-ms")
	b.ReportMetric(float64(theirs)/float64(ours), "times-adplay")
}
