package testkit

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/metrics"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/analysis/disasm"
	"github.com/trowel/trowel/internal/analysis/disasm/ir"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/gltf"
	"github.com/trowel/trowel/internal/interchange/obj"
	"github.com/trowel/trowel/internal/mediaops/geom"
	"github.com/trowel/trowel/media"
)

var realSeeds = flag.Bool("corpus", false, "seed each format's fuzz target with the starts of its corpus files too")

// Fuzz is the usual target of a format: it calls Exercise with each input.
func Fuzz(f *testing.F, of *format.Format, seeds ...[]byte) {
	FuzzEach(f, []*format.Format{of}, seeds...)
}

// FuzzEach is Fuzz for formats that are too simple for a target each.
func FuzzEach(f *testing.F, formats []*format.Format, seeds ...[]byte) {
	for _, of := range formats {
		seeds = append(seeds, corpusSeeds(f, of.ID)...)
	}
	fuzz(f, seeds, func(t *testing.T, data []byte) {
		for _, of := range formats {
			Exercise(t, of, Source("fuzz", data))
		}
	})
}

// FuzzBeside is Fuzz for a file in a folder.
func FuzzBeside(f *testing.F, of *format.Format, folder format.Place, seeds ...[]byte) {
	env := format.Env{Around: func() []format.Place { return []format.Place{folder} }}
	seeds = append(seeds, corpusSeeds(f, of.ID)...)
	fuzz(f, seeds, func(t *testing.T, data []byte) { Exercise(t, of, format.FromBytes("fuzz", data, env)) })
}

// FuzzReader is Fuzz for a function that reads a whole file.
func FuzzReader[M any](f *testing.F, read func([]byte) (M, error), seeds ...[]byte) {
	fuzz(f, seeds, func(t *testing.T, data []byte) {
		check(t, int64(len(data)), func() []error {
			_, err := read(data)
			return []error{err}
		})
	})
}

func fuzz(f *testing.F, seeds [][]byte, target func(*testing.T, []byte)) {
	for _, seed := range seeds {
		f.Add(seed)
		f.Add(seed[:len(seed)/2])
	}
	f.Fuzz(target)
}

// check fails if using an input of some size gives an error of no kind, or allocates out of proportion.
func check(t testing.TB, size int64, use func() []error) {
	before := Allocated()
	for _, err := range use() {
		kinds := []error{fault.ErrDamaged, fault.ErrUnsupported, fault.ErrLimit, fault.ErrDoesNotFit}
		if err != nil && !slices.ContainsFunc(kinds, func(kind error) bool { return errors.Is(err, kind) }) {
			t.Errorf("an error of no kind: %v", err)
		}
	}
	if used := Allocated() - before; used > 128<<20+8000*uint64(size) {
		t.Errorf("%d MB are allocated for %d bytes", used>>20, size)
	}
}

// corpusSeeds keeps to a few short seeds, since the fuzzer slows with their size.
func corpusSeeds(f *testing.F, id string) (seeds [][]byte) {
	if !*realSeeds {
		return nil
	}
	for _, row := range Rows(f, "*") {
		if row.Format == id && len(seeds) < 24 {
			data := Must(os.ReadFile(row.File))
			seeds = append(seeds, data[:min(len(data), 48<<10)])
		}
	}
	return seeds
}

// Allocated returns the bytes that the whole process has allocated so far.
func Allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// Exercise calls all that a format can do, as if the user had named it.
// It fails for an error of no kind, for allocation out of proportion, and for a result that cannot be exported.
func Exercise(t testing.TB, f *format.Format, src *format.Source) {
	check(t, src.Size(), func() []error { return exercise(f, src) })
}

func exercise(f *format.Format, src *format.Source) (errs []error) {
	const enough = 64 // members, parts or frames
	if f.Probe != nil && src.Size() > 0 {
		f.Probe(src)
	}
	if f.Label != nil {
		f.Label(src)
	}
	if f.Describe != nil {
		facts, err := f.Describe(src)
		errs = append(errs, err, asJSON(facts))
	}
	if f.Members != nil {
		members, err := f.Members(src)
		errs = append(errs, err)
		for _, member := range members[:min(len(members), enough)] {
			if member.Size < 0 || len(member.Path) == 0 {
				errs = append(errs, fmt.Errorf("a member %q of %d bytes", member.Path, member.Size))
			} else if member.Size < 1<<24 {
				errs = append(errs, member.CopyTo(io.Discard))
			}
		}
	}
	if f.Program != nil {
		p, err := f.Program(src)
		errs = append(errs, err)
		if p != nil {
			listing := disasm.New(p)
			listing.Symbols()
			for _, b := range listing.Blocks()[:min(len(listing.Blocks()), enough)] {
				listing.Pseudocode(b, func(ir.Line) {})
			}
		}
	}
	if f.Parts != nil {
		parts, err := f.Parts(src)
		errs = append(errs, err)
		for _, part := range parts[:min(len(parts), enough)] {
			m, err := part.Decode()
			m, broken := format.Check(m)
			errs = append(append(errs, err, broken, exportable(m)), Play(m, enough)...)
		}
	}
	for _, target := range f.Targets {
		errs = append(errs, target.Write(src, nowhere{}))
	}
	return errs
}

// exportable fails for media that passed format.Check and still break an exporter.
func exportable(m media.Media) error {
	switch m := m.(type) {
	case *media.Model:
		obj.Encode(m, geom.Pose(m, nil, 0), "", func(*media.Texture) string { return "" })
		return gltf.Write(io.Discard, m)
	case *media.Table:
		return asJSON(m.Rows)
	}
	return nil
}

func asJSON(value any) error { return json.NewEncoder(io.Discard).Encode(value) }

// nowhere is an Output, and its files.
type nowhere struct{}

func (n nowhere) File(_ string, write func(io.WriteSeeker) error) error { return write(n) }
func (nowhere) Link(suffix string) string                               { return suffix }
func (nowhere) Write(p []byte) (int, error)                             { return len(p), nil }
func (nowhere) Seek(int64, int) (int64, error)                          { return 0, nil }
