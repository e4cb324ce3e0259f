package whole_test

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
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

func TestForceReplacesNoInputThatWasOpenedInAViewOfTheDisk(t *testing.T) {
	dir := t.TempDir()
	disc := smallDisc(t)
	path := testkit.Write(t, dir, "d.iso", disc)
	source := testkit.Must(newTree(t, trowel.Options{}).OpenFS(os.DirFS(dir), "d.iso"))
	edits := testkit.Must(trowel.NewEdits(source).Apply(t.Context(), trowel.Edit{Action: trowel.ActionRemove, Path: "a.cel"}))
	_, err := edits.Save(t.Context(), path, trowel.WriteOptions{Force: true})
	if err == nil || !strings.Contains(err.Error(), "is an input") || !bytes.Equal(readFile(path), disc) {
		t.Errorf("saving over the source gives %v", err)
	}
}

func TestPackTakesOnlyTheGamesFiles(t *testing.T) {
	d := newDesk(t, "mod", trowel.ConvertOptions{}, "mod/a.cel", celOf(dot(0)), "mod/a.bak", []byte("the game's own"),
		"mod/.git/config", []byte("a secret"), "mod/._a.cel", []byte("a fork"), "mod/__MACOSX/a.cel", []byte("another"))
	testkit.Must(pack(t, d.at("mod"), "opera", d.at("d.iso")))
	testkit.WantEqual(t, "the files", testkit.Must(fs.Glob(open(t, d.at("d.iso")).FS(), "*")), "Disc label", "a.bak", "a.cel")
	zipped := packed(t, "opera", "a.cel", celOf(dot(0)), ".git/config", []byte("a secret"), "__MACOSX/._a.cel", []byte("a fork"))
	testkit.WantEqual(t, "the files of a zip", testkit.Must(fs.Glob(nodeOf(t, zipped).FS(), "*")), "Disc label", "a.cel")

	if _, err := pack(t, d.at("work"), "opera", d.at("work.iso")); err == nil || !strings.Contains(err.Error(), "trowel rebuild") {
		t.Errorf("packing a work folder gives %v", err)
	}
	d.write("work.zip", string(zipOf("work/manifest.json", readFile(d.at("work/manifest.json")), "__MACOSX/._work", []byte("a fork"))))
	if _, err := pack(t, d.at("work.zip"), "opera", d.at("work.iso")); err == nil || !strings.Contains(err.Error(), "trowel rebuild") {
		t.Errorf("packing a zipped work folder gives %v", err)
	}
}
