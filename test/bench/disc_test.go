//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"image/png"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/disc/opera"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// mixedDisc writes a disc of at least size bytes: copies of the sample's pictures and sounds,
// each made different by bytes after its end, and long sounds of noise for the rest.
func mixedDisc(b *testing.B, copies int, size int64) string {
	return numberedDisc(b, 0, copies, size)
}

// numberedDisc is a mixedDisc whose pictures and sounds differ from those of every other number.
func numberedDisc(b *testing.B, number, copies int, size int64) string {
	files := openSample(b).FS()
	assets := slices.Concat(testkit.Must(fs.Glob(files, "Art/*")), testkit.Must(fs.Glob(files, "S*s/*")))
	var members []format.Member
	for n := range copies {
		name := assets[n%len(assets)]
		data := fmt.Appendf(testkit.Must(fs.ReadFile(files, name)), "\x00\x00\x00\x00%8d", number*copies+n)
		members = append(members, format.MemberOf(fmt.Sprintf("%03d/%s", n/len(assets), path.Base(name)), data))
		size -= int64(len(data))
	}
	for noise, random := make([]byte, 12<<20), rand.NewChaCha8([32]byte{}); size > 0; size -= int64(len(noise)) {
		random.Read(noise)
		for i := range noise { // about 6 bits a byte, as real sound and film have
			noise[i] = byte(int8(noise[i]) >> (noise[max(i, 1)-1]&3 + 1))
		}
		common := testkit.Chunk("COMM", uint16(1), len(noise), uint16(16), 0x400EAC44, 0, uint16(0), "SDX2")
		sound := testkit.Chunk("FORM", "AIFC", common, testkit.Chunk("SSND", 0, 0, noise))
		members = append(members, format.MemberOf(fmt.Sprint("music/", len(members)), sound))
	}
	file := testkit.Must(os.Create(filepath.Join(b.TempDir(), "disc.iso")))
	defer file.Close()
	if err := opera.Write(file, members); err != nil {
		b.Fatal(err)
	}
	return file.Name()
}

func BenchmarkDisc600MB(b *testing.B) {
	binary := buildTrowel(b)
	for _, copies := range []int{1500, 8500} {
		b.Run(fmt.Sprint(copies, "-files"), func(b *testing.B) {
			disc := mixedDisc(b, copies, 600<<20)
			for b.Loop() {
				b.ReportMetric(medianCPU(b, binary, "ls", disc), "ls-cpu-ms")
				b.ReportMetric(medianCPU(b, binary, "ls", "-r", disc), "ls-r-cpu-ms")
				converted := measure(b, binary, "convert", disc, "-o", b.TempDir())
				b.ReportMetric(converted.wall.Seconds(), "convert-s")
				b.ReportMetric(converted.peakMB, "convert-MB")
			}
		})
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
