//go:build linux

package bench

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/testkit"
)

// A job returns a command line that writes into an empty folder.
type job func(out string) []string

// race runs two jobs by turns, and reports how many times as fast ours is by the median of their wall times.
// It returns the bytes that each wrote.
func race(b *testing.B, runs int, ours, theirs job) (sizes [2]int64) {
	var walls, cpus [2][]time.Duration
	for b.Loop() {
		for range runs {
			for side, job := range []job{ours, theirs} {
				out := b.TempDir()
				line := job(out)
				took := measure(b, line[0], line[1:]...)
				walls[side], cpus[side], sizes[side] = append(walls[side], took.wall), append(cpus[side], took.cpu), sizeOf(out)
				os.RemoveAll(out)
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(walls[0]).Seconds(), "our-s")
	b.ReportMetric(float64(median(walls[1]))/float64(median(walls[0])), "times-as-fast")
	b.ReportMetric(float64(median(cpus[1]))/float64(median(cpus[0])), "times-by-cpu")
	return sizes
}

func sizeOf(dir string) (total int64) {
	filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() && entry.Name() != "manifest.json" {
			total += testkit.Must(entry.Info()).Size()
		}
		return nil
	})
	return total
}

// rawCopy writes a disc again in raw sectors, and returns its .bin and its cue sheet.
func rawCopy(b *testing.B, iso string) (bin, cue string) {
	plain := testkit.Must(os.ReadFile(iso))
	raw := make([]byte, len(plain)/cdsector.DataSize*cdsector.RawSize)
	for block := range len(plain) / cdsector.DataSize {
		sector := raw[block*cdsector.RawSize:][:cdsector.RawSize]
		copy(sector[cdsector.Mode1.Offset:], plain[block*cdsector.DataSize:][:cdsector.DataSize])
		cdsector.Mode1.Mend(sector, int64(block))
	}
	dir := b.TempDir()
	return testkit.Write(b, dir, "disc.bin", raw), testkit.Write(b, dir, "disc.cue",
		[]byte("FILE \"disc.bin\" BINARY\n TRACK 01 MODE1/2352\n  INDEX 01 00:00:00\n"))
}

func BenchmarkPeers(b *testing.B) {
	binary := buildTrowel(b)
	trowel := func(args ...string) job {
		return func(out string) []string { return slices.Concat([]string{binary}, args, []string{"-q", "-o", out}) }
	}
	b.Run("pictures-3it", func(b *testing.B) {
		peer, in := testkit.Tool(b, "3it"), b.TempDir()
		var files []string
		for n, row := range testkit.Rows(b, "3do-images") {
			if slices.Contains([]string{"cel", "anim", "imag", "banner"}, row.Format) && !row.Force {
				name := fmt.Sprint(n, "-", filepath.Base(row.File))
				files = append(files, testkit.Write(b, in, name, testkit.Must(os.ReadFile(row.File))))
			}
		}
		sizes := race(b, 7, trowel("convert", in, "--to", "png"), func(out string) []string {
			return append([]string{peer, "to-png", "-o", out + "/{filename}{_index}{ext}"}, files...)
		})
		b.ReportMetric(float64(sizes[0])/float64(sizes[1]), "size-ratio")
	})
	for _, layout := range []string{"iso", "bin"} {
		b.Run(layout+"-3dt", func(b *testing.B) {
			peer, disc := testkit.Tool(b, "3dt"), mixedDisc(b, 1500, 300<<20)
			if layout == "bin" {
				disc, _ = rawCopy(b, disc)
			}
			race(b, 5, trowel("extract", disc), func(out string) []string { return []string{peer, "unpack", disc, "-o", out} })
		})
	}
	b.Run("chd-chdman", func(b *testing.B) {
		peer, disc := testkit.Tool(b, "chdman"), filepath.Join(b.TempDir(), "disc.chd")
		_, cue := rawCopy(b, mixedDisc(b, 1500, 300<<20))
		testkit.Run(b, peer, "createcd", "-c", "cdlz", "-i", cue, "-o", disc) // the slowest codec to read
		race(b, 1, trowel("extract", disc), func(out string) []string {
			return []string{peer, "extractcd", "-i", disc, "-o", out + "/disc.cue"}
		})
	})
	b.Run("hpi-rwe", func(b *testing.B) {
		peer, in, archive := testkit.Tool(b, "hpi_test"), b.TempDir(), filepath.Join(b.TempDir(), "mod.hpi")
		for n := range 10 {
			os.CopyFS(filepath.Join(in, fmt.Sprint(n)), os.DirFS(testkit.Corpus(b, "total-annihilation/tll")))
		}
		testkit.Run(b, binary, "pack", in, "--to", "ta-hpi", "--set", "compression=lz77", "-o", archive)
		race(b, 7, trowel("extract", archive), func(out string) []string { return []string{peer, "extract-all", archive, out} })
	})
	b.Run("two-workers", func(b *testing.B) {
		disc := mixedDisc(b, 1500, 100<<20)
		race(b, 5, trowel("convert", disc, "-j", "2"), trowel("convert", disc, "-j", "1"))
	})
	b.Run("identify-file", func(b *testing.B) {
		peer, rows, in := testkit.Tool(b, "file"), testkit.Rows(b, "*"), b.TempDir()
		var files []string
		for n := range 10_000 {
			row := rows[n%len(rows)]
			name := fmt.Sprint(n, "-", strings.ReplaceAll(filepath.Base(row.File), " ", "_"))
			if files = append(files, filepath.Join(in, name)); n < len(rows) {
				testkit.Write(b, in, name, testkit.Must(os.ReadFile(row.File)))
			} else if err := os.Link(files[n%len(rows)], files[n]); err != nil {
				b.Fatal(err)
			}
		}
		race(b, 7, func(string) []string { return append([]string{binary, "identify", "-q"}, files...) },
			func(string) []string { return append([]string{peer}, files...) })
	})
}
