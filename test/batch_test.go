package whole_test

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func TestNamesAreSafeAndTheSameOnAnyNumberOfWorkers(t *testing.T) {
	picture := pngOf(dot(1))
	in := testkit.Write(t, t.TempDir(), "a.zip", zipOf(
		"a.cel", celOf(dot(8)), "A.CEL", celOf(dot(16)), "a.cel.png", picture, "../up.cel", celOf(dot(8)),
		"con.cel", celOf(dot(8)), "q?\x1b.cel", celOf(dot(8)), "Manifest.json/b", picture))
	want := []string{
		"a.cel.png", "A.CEL~2.png", "a.cel~3.png", "%2E%2E/up.cel.png", "%63on.cel.png", "q%3F%1B.cel.png", "Manifest~2.json/b.png",
	}
	var first map[string]string
	for _, workers := range []int{1, 2, 8, 8, 8} {
		out := t.TempDir()
		options := trowel.ConvertOptions{BatchOptions: trowel.BatchOptions{Workers: workers}}
		if got := outputs(convert(t, in, out, options)); !slices.Equal(got, want) {
			t.Fatalf("on %d workers the outputs are %q", workers, got)
		}
		if first == nil {
			first = snapshot(out)
		}
		if !maps.Equal(first, snapshot(out)) {
			t.Fatalf("the files differ on %d workers", workers)
		}
	}
	if first[want[0]] != first[want[3]] || first[want[0]] == first[want[1]] {
		t.Error("only identical cels should give identical pictures")
	}
}

func TestASecondRunKeepsFinishedWorkAndEdits(t *testing.T) {
	in, out := t.TempDir(), t.TempDir()
	for _, name := range []string{"same.cel", "changed.cel", "edited.cel", "deleted.cel"} {
		testkit.Write(t, in, name, celOf(dot(8)))
	}
	convert(t, in, out, trowel.ConvertOptions{})
	before := snapshot(out)
	testkit.Write(t, in, "changed.cel", celOf(dot(64)))
	testkit.Write(t, out, "edited.cel.png", []byte("mine"))
	os.Remove(filepath.Join(out, "deleted.cel.png"))

	for _, asset := range convert(t, in, out, trowel.ConvertOptions{}).Assets {
		name := filepath.Base(asset.Path)
		if asset.UpToDate != (name == "same.cel") || asset.Err != nil {
			t.Errorf("%s: up to date %v, error %v", name, asset.UpToDate, asset.Err)
		}
	}
	after := snapshot(out)
	if after["edited.cel.png"] != testkit.Sum([]byte("mine")) ||
		after["changed.cel.png"] == before["changed.cel.png"] || after["deleted.cel.png"] != before["deleted.cel.png"] {
		t.Errorf("the outputs went from %v to %v", before, after)
	}
	convert(t, in, out, trowel.ConvertOptions{BatchOptions: trowel.BatchOptions{Force: true}})
	if snapshot(out)["edited.cel.png"] != before["edited.cel.png"] {
		t.Error("Force left the edited file")
	}
}

func TestATruncatedDiscGivesWhatItHolds(t *testing.T) {
	whole, cut := t.TempDir(), t.TempDir()
	options := trowel.ConvertOptions{To: []string{"apng", "wav"}}
	convert(t, testkit.Write(t, t.TempDir(), "d.iso", demo()), whole, options)
	report := convert(t, testkit.Write(t, t.TempDir(), "d.iso", demo()[:500_000]), cut, options)
	if got := snapshot(cut)["BannerScreen.apng"]; got == "" || got != snapshot(whole)["BannerScreen.apng"] || len(report.Failed()) == 0 {
		t.Fatalf("the banner is %q, with %d failures", got, len(report.Failed()))
	}
	for _, asset := range report.Failed() {
		testkit.WantError(t, asset.Err, trowel.ErrDamaged, "offset")
	}
}

func TestADamagedHunkCostsOnlyItsFiles(t *testing.T) {
	chd := testkit.CorpusFile(t, "discs/data-cdzl.chd")
	chd[len(chd)*3/4] ^= 0x55
	report := extract(t, testkit.Write(t, t.TempDir(), "d.chd", chd), t.TempDir(), trowel.ExtractOptions{})
	failed := report.Failed()
	if len(failed) == 0 || len(failed) > 10 || len(outputs(report))+len(failed) != 63 {
		t.Fatalf("%d failed and %d written", len(failed), len(outputs(report)))
	}
	testkit.WantError(t, failed[0].Err, trowel.ErrDamaged, "hunk")
}

func TestADiscInAnArchiveConvertsAsTheDiscDoes(t *testing.T) {
	dir := t.TempDir()
	iso := testkit.Write(t, dir, "d.iso", demo())
	testkit.Write(t, dir, "d.cue", []byte("FILE \"D.ISO\" BINARY\r\n TRACK 01 MODE1/2048\r\n INDEX 01 00:00:00\r\n"))
	options := trowel.ConvertOptions{To: []string{"wav"}}
	plain := t.TempDir()
	convert(t, iso, plain, options)
	for _, name := range []string{"d.zip", "d.7z"} {
		archive, out := filepath.Join(t.TempDir(), name), t.TempDir()
		testkit.Run(t, "7z", "a", archive, iso, filepath.Join(dir, "d.cue"))
		report := convert(t, archive, out, options)
		if got := snapshot(out)["d.cue/Sounds/theme.aifc.wav"]; got == "" || got != snapshot(plain)["Sounds/theme.aifc.wav"] {
			t.Errorf("%s: the theme is %q", name, got)
		}
		if last := report.Assets[len(report.Assets)-1]; last.Status != trowel.StatusClaimed || len(report.Failed()) > 0 {
			t.Errorf("%s: the track is %s, and the failures are %v", name, last.Status, report.Failed())
		}
	}
}

func TestATrackStandsAloneIfItsSheetIsExcluded(t *testing.T) {
	in := t.TempDir()
	testkit.Write(t, in, "discs/d.iso", demo())
	testkit.Write(t, in, "discs/d.cue", []byte("FILE \"d.iso\" BINARY\n TRACK 01 MODE1/2048\n INDEX 01 00:00:00\n"))
	for _, glob := range []string{"d.cue", "discs/*.cue"} {
		options := trowel.ConvertOptions{BatchOptions: trowel.BatchOptions{Include: []string{"theme.aifc"}, Exclude: []string{glob}}}
		if got := outputs(convert(t, in, t.TempDir(), options)); !slices.Equal(got, []string{"discs/d.iso/Sounds/theme.aifc.wav"}) {
			t.Errorf("without %s, the outputs are %q", glob, got)
		}
	}
}

func TestAnEmptyPathIsNotTheCurrentFolder(t *testing.T) {
	tree := newTree(t, trowel.Options{})
	_, err := tree.Open("")
	testkit.WantError(t, err, fs.ErrNotExist, "empty")
}

func TestCancellingLeavesWholeFilesAndTheNextRunFinishes(t *testing.T) {
	in, unbroken, out := testkit.Write(t, t.TempDir(), "d.iso", demo()), t.TempDir(), t.TempDir()
	options := trowel.ConvertOptions{To: []string{"png", "wav"}}
	convert(t, in, unbroken, options)
	want := snapshot(unbroken)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stopping := options
	stopping.Progress = func(done float64, _ string) {
		if done > 0.1 {
			cancel()
		}
	}
	stopping.Workers = 1
	if _, err := trowel.Convert(ctx, []*trowel.Node{open(t, in)}, out, stopping); !errors.Is(err, context.Canceled) {
		t.Fatalf("the error is %v", err)
	}
	for name, sum := range snapshot(out) {
		if name != "manifest.json" && sum != want[name] {
			t.Errorf("%s is partial", name)
		}
	}
	if convert(t, in, out, options); !maps.Equal(snapshot(out), want) {
		t.Error("the second run ends differently from an unbroken one")
	}
}

func TestALinkInTheOutputFolderLeadsNowhere(t *testing.T) {
	out, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(out, "art")); err != nil {
		t.Skip(err)
	}
	in := testkit.Write(t, t.TempDir(), "a.zip", zipOf("art/a.cel", celOf(dot(8)), "b.cel", celOf(dot(8))))
	report := convert(t, in, out, trowel.ConvertOptions{BatchOptions: trowel.BatchOptions{Force: true}})
	if len(snapshot(outside)) > 0 || len(report.Failed()) != 1 || !slices.Equal(outputs(report), []string{"b.cel.png"}) {
		t.Errorf("outside: %v; report: %v", snapshot(outside), report.Assets)
	}
}

func TestNestingPastTheLimitIsRefused(t *testing.T) {
	data := celOf(dot(8))
	for range 17 {
		data = zipOf("z", data)
	}
	failed := convert(t, testkit.Write(t, t.TempDir(), "z", data), t.TempDir(), trowel.ConvertOptions{}).Failed()
	if len(failed) != 1 || strings.Count(failed[0].Path, "/") != 16 {
		t.Fatalf("the failures are %v", failed)
	}
	testkit.WantError(t, failed[0].Err, trowel.ErrLimit, "--raise-limits")
}

func TestADiscIsAFileSystem(t *testing.T) {
	if err := fstest.TestFS(open(t, testkit.Write(t, t.TempDir(), "d.iso", demo())).FS(), "Art/ruby.cel", "ReadMe"); err != nil {
		t.Error(err)
	}
}
