//go:build linux

package bench

import (
	"bytes"
	"io"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/testkit"
)

// BenchmarkSectorChecks sets what the checks add to reading an image against the CPU time of extracting it.
func BenchmarkSectorChecks(b *testing.B) {
	binary := buildTrowel(b)
	bin, _ := rawCopy(b, mixedDisc(b, 1500, 300<<20))
	image := bytes.NewReader(testkit.Must(os.ReadFile(bin)))
	buffer := make([]byte, 256<<10)
	timeToRead := func(data io.Reader) time.Duration {
		start := ownCPU()
		for err := error(nil); err == nil; {
			_, err = data.Read(buffer)
		}
		return ownCPU() - start
	}
	runtime.GC() // so that its time is not counted
	for b.Loop() {
		var checks, extractions []time.Duration
		for range 7 {
			checked, bare := cdsector.Mode1.Open(image, image.Size()), cdsector.Mode1.Reader(image, image.Size())
			checks = append(checks, timeToRead(checked)-timeToRead(bare))
			out := b.TempDir()
			extractions = append(extractions, measure(b, binary, "extract", bin, "-q", "-o", out).cpu)
			os.RemoveAll(out)
		}
		b.ReportMetric(median(checks).Seconds()*1000, "checks-ms")
		b.ReportMetric(100*float64(median(checks))/float64(median(extractions)-median(checks)), "percent-slower")
	}
}
