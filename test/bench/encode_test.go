//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/trowel/trowel/internal/formats/threedo/aiff"
	"github.com/trowel/trowel/internal/testkit"
)

// BenchmarkEncodeSound gives the error of each codec, and how many seconds of 44100 Hz stereo it encodes in a second of CPU.
func BenchmarkEncodeSound(b *testing.B) {
	binary := buildTrowel(b)
	open := func(path string) []int16 {
		return testkit.Must(testkit.Must(aiff.Decode(testkit.Source(path, testkit.Must(os.ReadFile(path))))).Samples())
	}
	for _, codec := range []string{"sdx2", "cbd2", "sqs2", "adp4"} {
		b.Run(codec, func(b *testing.B) {
			for b.Loop() {
				var samples, seconds float64
				for _, name := range []string{"Ganymede22", "words", "Explosion"} {
					in, out := testkit.Corpus(b, "3do-audio/"+name+".aiff"), filepath.Join(b.TempDir(), "a.aifc")
					seconds += measure(b, binary, "encode", in, "--to", "aiff", "--set", "codec="+codec, "-o", out).cpu.Seconds()
					samples += float64(len(open(in)))
					b.ReportMetric(testkit.RMS(open(in), open(out)), name+"-rms")
				}
				b.ReportMetric(samples/(2*44100)/seconds, "x-real-time")
			}
		})
	}
}

// BenchmarkSmallestCel compares the files and the CPU time of the smallest cels with 3it's, of pictures that it too keeps exact.
func BenchmarkSmallestCel(b *testing.B) {
	binary, peer, dir := buildTrowel(b), testkit.Tool(b, "3it"), b.TempDir()
	size := func(path string) float64 { return float64(testkit.Must(os.Stat(path)).Size()) }
	for b.Loop() {
		var bytes, cpu [2]float64
		for n, name := range []string{
			"3it/coded_unpacked_2bpp.cel", "3it/coded_packed_4bpp.cel", "3it/coded_packed_6bpp.cel",
			"sdk/MarcoBalloon.CEL", "sdk/Crosshairs.cel", "sdk/Options.cel",
		} {
			folder := filepath.Join(dir, fmt.Sprint(n))
			testkit.Run(b, binary, "convert", testkit.Corpus(b, "3do-images/"+name), "-o", folder)
			png := filepath.Join(folder, filepath.Base(name)+".png")
			ours, theirs := filepath.Join(folder, "ours"), filepath.Join(folder, "theirs")
			cpu[0] += medianCPU(b, binary, "encode", png, "--to", "cel", "--set", "overlap=true", "--force", "-o", ours)
			cpu[1] += medianCPU(b, peer, "to-cel", "--find-smallest", "regular", png, "-o", theirs)
			bytes[0], bytes[1] = bytes[0]+size(ours), bytes[1]+size(theirs)
		}
		b.ReportMetric(bytes[0]/bytes[1], "size/3it")
		b.ReportMetric(cpu[0]/cpu[1], "cpu/3it")
	}
}
