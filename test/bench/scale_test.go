//go:build linux

package bench

import (
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// chainedPieces is a Total Annihilation model of many pieces, each with a triangle.
func chainedPieces(count int) (file []byte) {
	const size = 52 + 36 + 32 + 8
	for n := range int32(count) {
		at, sibling, child := n*size, (n+1)*size, int32(0)
		if int(n) == count-1 {
			sibling = 0
		} else if n == 0 {
			sibling, child = 0, sibling
		}
		file = testkit.Must(binary.Append(file, binary.LittleEndian, []int32{
			1, 3, 1, -1, n << 12, 0, 0, at + 126, 0, at + 52, at + 88, sibling, child,
			0, 0, 0, 1 << 16, 0, 0, 0, 1 << 16, 0,
			7, 3, 0, at + 120, 0, 0, 0, 1,
			1 << 16, 2 | 'p'<<16}))
	}
	return file
}

// manyFrames is a 3DO animation of frames that differ.
func manyFrames(count int) []byte {
	const side = 32
	const pre0, pre1 = (side-1)<<6 | 0x16, (side/2-2)<<16 | 0x1000 | (side - 1)
	file := testkit.Bytes("CCB ", 80, 0, 0x47E64420, make([]byte, 44), 0x1F001F00, pre0, pre1, side, side)
	for n := range count {
		pixels := make([]byte, 2*side*side)
		for i := range pixels {
			pixels[i] = byte(i * n / 64)
		}
		file = append(file, testkit.Bytes("PDAT", 8+len(pixels), pixels)...)
	}
	return file
}

// BenchmarkTenfold converts an input and one ten times as large, and reports how the costs grow.
func BenchmarkTenfold(b *testing.B) {
	trowel := buildTrowel(b)
	for _, c := range []struct {
		name  string
		usual int
		input func(b *testing.B, n int) string
	}{
		{"members", 3000, func(b *testing.B, n int) string { return mixedDisc(b, n, 0) }},
		{"frames", 1000, func(b *testing.B, n int) string { return testkit.Write(b, b.TempDir(), "a.anim", manyFrames(n)) }},
		{"pieces", 2000, func(b *testing.B, n int) string { return testkit.Write(b, b.TempDir(), "a.3do", chainedPieces(n)) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			reportGrowth(b, trowel, c.input(b, c.usual), c.input(b, 10*c.usual))
		})
	}
}

// BenchmarkHundredDiscs converts discs that share no file, so that nothing is spared.
func BenchmarkHundredDiscs(b *testing.B) {
	folder := b.TempDir()
	for n := range 100 {
		if err := os.Rename(numberedDisc(b, n, 500, 0), filepath.Join(folder, fmt.Sprint(n, ".iso"))); err != nil {
			b.Fatal(err)
		}
	}
	reportGrowth(b, buildTrowel(b), filepath.Join(folder, "0.iso"), folder)
}

func reportGrowth(b *testing.B, trowel, small, large string) {
	for b.Loop() {
		before, after := measure(b, trowel, "convert", small, "-o", b.TempDir()), measure(b, trowel, "convert", large, "-o", b.TempDir())
		b.ReportMetric(after.cpu.Seconds()/before.cpu.Seconds(), "times-cpu")
		b.ReportMetric(before.peakMB, "small-MB")
		b.ReportMetric(after.peakMB, "large-MB")
	}
}
