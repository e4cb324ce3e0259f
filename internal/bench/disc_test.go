//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"image/png"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/sample"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// mixedDisc writes a disc of at least size bytes: the sample's pictures and sounds over and over,
// each copy made different by bytes after its end.
func mixedDisc(b *testing.B, size int64) string {
	var demo bytes.Buffer
	sample.Write(&demo)
	tree := testkit.Must(trowel.NewTree(trowel.Options{}))
	defer tree.Close()
	files := tree.OpenReader("demo.iso", bytes.NewReader(demo.Bytes()), int64(demo.Len())).FS()
	assets := slices.Concat(testkit.Must(fs.Glob(files, "Art/*")), testkit.Must(fs.Glob(files, "S*s/*")))
	var members []format.Member
	for n := 0; size > 0; n++ {
		name := assets[n%len(assets)]
		data := fmt.Appendf(testkit.Must(fs.ReadFile(files, name)), "\x00\x00\x00\x00%8d", n)
		members, size = append(members, format.MemberOf(fmt.Sprintf("%03d/%s", n/len(assets), path.Base(name)), data)), size-int64(len(data))
	}
	file := testkit.Must(os.Create(filepath.Join(b.TempDir(), "disc.iso")))
	defer file.Close()
	if err := opera.Write(file, members); err != nil {
		b.Fatal(err)
	}
	b.Logf("the disc holds %d files", len(members))
	return file.Name()
}

func BenchmarkDisc600MB(b *testing.B) {
	binary, disc := buildTrowel(b), mixedDisc(b, 600<<20)
	for b.Loop() {
		converted := measure(b, binary, "convert", disc, "-o", b.TempDir())
		b.ReportMetric(converted.wall.Seconds(), "convert-s")
		b.ReportMetric(converted.peakMB, "convert-MB")
		b.ReportMetric(measure(b, binary, "ls", disc).cpu.Seconds()*1000, "ls-cpu-ms")
		b.ReportMetric(measure(b, binary, "ls", "-r", disc).cpu.Seconds()*1000, "ls-r-cpu-ms")
	}
}

func BenchmarkPNG(b *testing.B) {
	tree := testkit.Must(trowel.NewTree(trowel.Options{}))
	defer tree.Close()
	var nodes []*trowel.Node
	for _, row := range testkit.Rows(b, "3do-images") {
		if row.Kind == "image" {
			nodes = append(nodes, testkit.Must(testkit.Must(tree.Open(row.File)).As(row.Format, nil)))
		}
	}
	var ours, theirs time.Duration
	var ourSize, theirSize int64
	var file bytes.Buffer
	for b.Loop() {
		start := time.Now()
		for _, node := range nodes {
			testkit.Must(node.Export(b.Context(), []string{"png"}, func(_ string, content *io.SectionReader) error {
				ourSize += content.Size()
				return nil
			}))
		}
		ours, start = ours+time.Since(start), time.Now()
		for _, node := range nodes {
			for _, frame := range testkit.Must(testkit.Must(node.Parts())[0].Decode()).(*media.Picture).Frames {
				file.Reset()
				png.Encode(&file, frame.Image)
				theirSize += int64(file.Len())
			}
		}
		theirs += time.Since(start)
	}
	b.ReportMetric(float64(theirs)/float64(ours), "times-png.Encode")
	b.ReportMetric(float64(ourSize)/float64(theirSize), "size-ratio")
}
