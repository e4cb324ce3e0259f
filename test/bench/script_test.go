//go:build linux

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/formats/ta/bos"
	"github.com/trowel/trowel/internal/testkit"
)

// walker returns a script of 6 KB, which is the mean of real ones. It differs for each n.
func walker(n int) []byte {
	var source strings.Builder
	source.WriteString("piece base, leg, gun; static-var moving;\n")
	for script := range 5 {
		fmt.Fprintf(&source, "Step%d(heading) { signal 2; set-signal-mask 2; while (moving && (get 4) > 10) {\n", script)
		for frame := range 8 {
			fmt.Fprintf(&source, "if (moving) { turn leg to x-axis <%d.%d> speed <90>; move base to y-axis [0.%d] now;\n", frame, n, n)
			source.WriteString("explode gun type 4 | 8; turn gun to y-axis 0 - heading now; sleep 70; }\n")
		}
		source.WriteString("} }\n")
	}
	return testkit.Must(bos.Compile(&bos.File{Text: source.String()}, bos.Options{})).Bytes()
}

func BenchmarkScripts1000(b *testing.B) {
	const count = 1000
	binary, mod := buildTrowel(b), filepath.Join(b.TempDir(), "mod")
	for n := range count {
		testkit.Write(b, mod, fmt.Sprintf("%d.cob", n), walker(n))
	}
	for b.Loop() {
		work, out := b.TempDir(), filepath.Join(b.TempDir(), "new")
		there := measure(b, binary, "convert", mod, "--editable", "-o", work)
		for n := range count { // or rebuild would have nothing to compile
			name := fmt.Sprintf("%d.cob.bos", n)
			testkit.Write(b, work, name, append(testkit.Must(os.ReadFile(filepath.Join(work, name))), "Added() {}\n"...))
		}
		back := measure(b, binary, "rebuild", mod, work, "-o", out)
		for n := range count {
			if !strings.Contains(string(testkit.Must(os.ReadFile(fmt.Sprintf("%s/%d.cob", out, n)))), "Added") {
				b.Fatalf("script %d was not compiled", n)
			}
		}
		b.ReportMetric(float64(len(walker(0))), "bytes/script")
		b.ReportMetric(there.cpu.Seconds(), "convert-cpu-s")
		b.ReportMetric(back.cpu.Seconds(), "rebuild-cpu-s")
	}
}
