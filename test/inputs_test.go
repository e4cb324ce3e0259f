package whole_test

import (
	"path/filepath"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func TestAnOutputFolderInTheInputCanBeConvertedIntoAgain(t *testing.T) {
	d := newDesk(t, ".", trowel.ConvertOptions{}, "a.cel", celOf(dot(0)))
	testkit.Write(t, d.dir, "a.cel", celOf(dot(255)))
	testkit.WantEqual(t, "the failures", failedPaths(convert(t, d.dir, d.at("work"), trowel.ConvertOptions{})))
	d.shows("work/a.cel.png", dot(255))
}

func TestForceReplacesNoFileOfAnInputFolder(t *testing.T) {
	dir := t.TempDir()
	testkit.Write(t, dir, "a.cel", celOf(dot(0)))
	own := testkit.Write(t, dir, "Art/a.cel.png", []byte("the game's own"))
	force := trowel.ConvertOptions{BatchOptions: trowel.BatchOptions{Force: true}}
	testkit.WantEqual(t, "the failures", failedPaths(convert(t, dir, filepath.Dir(own), force)), "a.cel")
	testkit.WantEqual(t, "the file", []string{string(readFile(own))}, "the game's own")
}

func TestForceReplacesNoOutputThatIsAnInputNow(t *testing.T) {
	d := newDesk(t, "a.cel", trowel.ConvertOptions{}, "a.cel", celOf(dot(0)))
	testkit.Write(t, d.dir, "a.cel", celOf(dot(255)))
	inputs := []*trowel.Node{open(t, d.at("a.cel")), open(t, d.at("work/a.cel.png"))}
	force := trowel.ConvertOptions{BatchOptions: trowel.BatchOptions{Force: true}}
	report := testkit.Must(trowel.Convert(t.Context(), inputs, d.at("work"), force))
	testkit.WantEqual(t, "the number of failures", []int{len(report.Failed())}, 1)
	d.shows("work/a.cel.png", dot(0))
}
