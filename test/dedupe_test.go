package whole_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func TestDedupeKeepsTheFirstInStoredOrder(t *testing.T) {
	red, dark := celOf(dot(255)), celOf(dot(64))
	bank := zipOf("z.cel", red, "y.cel", dark, "x.cel", red)
	var pairs []any
	for n := 20; n > 0; n-- {
		pairs = append(pairs, fmt.Sprint(n, ".zip"), bank, fmt.Sprint(n, ".cel"), dark)
	}
	game := testkit.Write(t, t.TempDir(), "game.zip", zipOf(pairs...))
	for _, workers := range []int{1, 8} {
		shared := trowel.BatchOptions{Dedupe: true, Workers: workers}
		out, raw := t.TempDir(), t.TempDir()
		for run := range 2 {
			report := convert(t, game, out, trowel.ConvertOptions{BatchOptions: shared})
			if got, want := filesIn(out), []string{"20.zip/y.cel.png", "20.zip/z.cel.png", "manifest.json"}; !slices.Equal(got, want) {
				t.Errorf("convert wrote %q, want %q", got, want)
			}
			last := report.Assets[len(report.Assets)-1]
			if last.Status != trowel.StatusDuplicate || last.DuplicateOf != "game.zip/20.zip/y.cel" ||
				!slices.Equal(last.Outputs, []string{"20.zip/y.cel.png"}) {
				t.Errorf("the last asset is %+v", last)
			}
			if first := report.Assets[2]; first.UpToDate != (run == 1) {
				t.Errorf("run %d: %+v", run, first)
			}
		}
		extract(t, game, raw, trowel.ExtractOptions{BatchOptions: shared, Recursive: true})
		if got, want := filesIn(raw), []string{"20.zip/y.cel", "20.zip/z.cel", "manifest.json"}; !slices.Equal(got, want) {
			t.Errorf("extract wrote %q, want %q", got, want)
		}
		if n := strings.Count(string(readFile(filepath.Join(raw, "manifest.json"))), `"duplicate_of"`); n != 78 {
			t.Errorf("the manifest records %d duplicates, want 78", n)
		}
	}
}

func TestDedupePassesOverAnOriginalThatWasNotWritten(t *testing.T) {
	game, out := testkit.Write(t, t.TempDir(), "game.zip", zipOf("a", []byte{1}, "b", []byte{1}, "c", []byte{1})), t.TempDir()
	testkit.Write(t, out, "a", []byte("the user's own"))
	report := extract(t, game, out, trowel.ExtractOptions{BatchOptions: trowel.BatchOptions{Dedupe: true}})
	a := report.Assets[1:]
	if a[0].Status != trowel.StatusFailed || a[1].Status != trowel.StatusExtracted || a[2].DuplicateOf != "game.zip/b" {
		t.Errorf("the assets are %+v", a)
	}
}

func TestByType(t *testing.T) {
	disc, out, raw := testkit.Write(t, t.TempDir(), "demo.iso", demo()), t.TempDir(), t.TempDir()
	shared := trowel.BatchOptions{ByType: true, Include: []string{"ruby.cel", "theme.aifc", "ReadMe"}}
	convert(t, disc, out, trowel.ConvertOptions{BatchOptions: shared})
	if got, want := filesIn(out), []string{"audio/Sounds/theme.aifc.wav",
		"data/ReadMe.txt", "images/Art/ruby.cel.png", "manifest.json"}; !slices.Equal(got, want) {
		t.Errorf("convert wrote %q, want %q", got, want)
	}
	extract(t, disc, raw, trowel.ExtractOptions{BatchOptions: shared})
	if got, want := filesIn(raw), []string{"audio/Sounds/theme.aifc", "data/ReadMe", "images/Art/ruby.cel"}; !slices.Equal(got, want) {
		t.Errorf("extract wrote %q, want %q", got, want)
	}
}
