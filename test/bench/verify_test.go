//go:build linux

package bench

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/internal/testkit/signer"
)

// BenchmarkVerify sets verify against sha1sum on a disc of 600 MB: as it is, in raw sectors, and with a table of digests.
func BenchmarkVerify(b *testing.B) {
	binary, peer := buildTrowel(b), testkit.Tool(b, "sha1sum")
	plain := mixedDisc(b, 1500, 600<<20)
	for _, name := range []string{"plain", "raw", "digests", "raw-digests"} {
		b.Run(name, func(b *testing.B) {
			disc := plain
			if name == "digests" || name == "raw-digests" {
				disc = withDigests(b, disc)
			}
			if name == "raw" || name == "raw-digests" {
				disc, _ = rawCopy(b, disc)
			}
			for b.Loop() {
				var wall, cpu [2][]time.Duration
				var peak float64
				for range 5 {
					own, other := measure(b, binary, "verify", disc), measure(b, peer, disc)
					wall[0], wall[1] = append(wall[0], own.wall), append(wall[1], other.wall)
					cpu[0], cpu[1] = append(cpu[0], own.cpu), append(cpu[1], other.cpu)
					peak = max(peak, own.peakMB)
				}
				b.ReportMetric(median(cpu[0]).Seconds(), "cpu-s")
				b.ReportMetric(float64(median(wall[0]))/float64(median(wall[1])), "time/sha1sum")
				b.ReportMetric(float64(median(cpu[0]))/float64(median(cpu[1])), "cpu/sha1sum")
				b.ReportMetric(peak, "MB")
			}
		})
	}
}

// withDigests gives a disc a table of digests, and no signature: the binary would not trust that of a test.
func withDigests(b *testing.B, iso string) string {
	members := testkit.Must(opera.Format.Members(format.FromBytes("", testkit.Must(os.ReadFile(iso)), format.Env{})))
	members = slices.DeleteFunc(members, func(m format.Member) bool { return len(m.Path) == 1 }) // the label and the tags are made anew
	for path, data := range signer.SystemFiles() {
		members = append(members, format.MemberOf(path, data))
	}
	var image bytes.Buffer
	testkit.Must(0, opera.Write(&image, members))
	signer.Sign(image.Bytes(), true)
	tags := image.Bytes()[2048:4096]
	for tags[0] != 0 {
		tags = tags[32:]
	}
	clear(tags[32:96])
	return testkit.Write(b, b.TempDir(), filepath.Base(iso), image.Bytes())
}
