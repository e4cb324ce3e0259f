//go:build linux

package bench

import (
	"bytes"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// bigfile lays members out by the description, with no code of the product's.
func bigfile(members [][]byte) (pieces [][]byte) {
	table, at := testkit.Bytes(len(members), 0, 0, 0), (16+12*len(members)+2047)&^2047
	for i, member := range members {
		table = append(table, testkit.Bytes(i+1, len(member), at)...)
		pieces, at = append(pieces, member, make([]byte, -len(member)&2047)), at+(len(member)+2047)&^2047
	}
	return append([][]byte{table, make([]byte, -len(table)&2047)}, pieces...)
}

// BenchmarkBigfile has the shape of Gex's: 15 equal banks of 516 sounds, and 337 other leaves.
func BenchmarkBigfile(b *testing.B) {
	random := rand.NewChaCha8([32]byte{})
	noise := func(size int) []byte {
		data := make([]byte, size)
		random.Read(data)
		return data
	}
	var sounds, top [][]byte
	for range 516 {
		sounds = append(sounds, testkit.Bytes(-2, 23499, -1, -1, noise(23499), byte(0)))
	}
	bank := bytes.Join(bigfile(sounds), nil)
	for n := range 244 {
		switch {
		case n%16 == 0 && n < 15*16:
			top = append(top, bank)
		case n%2 == 1 && n < 216:
			top = append(top, bytes.Join(bigfile([][]byte{noise(400_000), noise(400_000)}), nil))
		default:
			top = append(top, noise(440_000))
		}
	}
	file := testkit.Must(os.Create(filepath.Join(b.TempDir(), "bigfile")))
	for _, piece := range bigfile(top) {
		testkit.Must(io.Copy(file, bytes.NewReader(piece)))
	}
	file.Close()

	binary := buildTrowel(b)
	for b.Loop() {
		for _, job := range [][]string{{"extract", "-r"}, {"convert"}} {
			out := b.TempDir()
			took := measure(b, binary, append(job, file.Name(), "-o", out, "--dedupe", "--by-type")...)
			if kept := testkit.Must(filepath.Glob(out + "/audio/*/*")); len(kept) != len(sounds) {
				b.Fatalf("%s kept %d sounds", job[0], len(kept))
			}
			b.ReportMetric(took.cpu.Seconds(), job[0]+"-cpu-s")
			b.ReportMetric(took.peakMB, job[0]+"-MB")
		}
	}
}
