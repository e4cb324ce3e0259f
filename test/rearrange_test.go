package whole_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

// A plainGame is what a game should hold: the content of each file that is no container, by its path.
type plainGame map[string]string

func plainOf(t *testing.T, root *trowel.Node) plainGame {
	game := plainGame{}
	var walk func(n *trowel.Node, at string)
	walk = func(n *trowel.Node, at string) {
		for _, child := range testkit.Must(n.Children()) {
			if name := path.Join(at, child.Name()); child.IsContainer() {
				walk(child, name)
			} else if name != "Disc label" {
				game[name] = string(testkit.Must(io.ReadAll(child.Reader())))
			}
		}
	}
	walk(root, "")
	return game
}

func (g plainGame) differences(other plainGame) (paths []string) {
	for _, name := range slices.Concat(slices.Collect(maps.Keys(g)), slices.Collect(maps.Keys(other))) {
		mine, inMine := g[name]
		if theirs, inTheirs := other[name]; mine != theirs || inMine != inTheirs {
			paths = append(paths, name)
		}
	}
	return paths
}

// randomEdit returns an edit, and makes it to the plain game too. The files named KEEP stay, so that no archive is empty.
func randomEdit(t *testing.T, random *rand.Rand, game plainGame) trowel.Edit {
	folders := []string{"", "Data/", "New/Deep/", "Data/mod.hpi/", "Data/mod.hpi/art/", "Data/mod.hpi/new/", "Data/mod.hpi/art/IN.DAT/"}
	name := fmt.Sprintf("%sF%d.BIN", folders[random.IntN(len(folders))], random.IntN(3))
	_, exists := game[name]
	if exists && random.IntN(2) == 0 {
		delete(game, name)
		return trowel.Edit{Action: trowel.ActionRemove, Path: name}
	}
	game[name] = strings.Repeat(fmt.Sprint(random.Int()), random.IntN(1<<random.IntN(13)))
	if exists {
		return trowel.Edit{Action: trowel.ActionReplace, Path: name, With: nodeOf(t, []byte(game[name])), Raw: true}
	}
	return trowel.Edit{Action: trowel.ActionAdd, Path: name, With: nodeOf(t, []byte(game[name]))}
}

func TestRandomEditsThreeContainersDeepEqualAPlainModel(t *testing.T) {
	files := []any{"KEEP.BIN", []byte("stays"), "F0.BIN", []byte("first")}
	archive := packed(t, "ta-hpi", append(files, "art/IN.DAT", packed(t, "riptide-dat", files...))...)
	for seed := range uint64(12) {
		random, dir := rand.New(rand.NewPCG(seed, 0)), t.TempDir()
		zip := testkit.Write(t, dir, "in.zip", zipOf(append(files, "Data/mod.hpi", archive)...))
		id := []string{"opera", "cue"}[seed%2]
		disc := func(n int) string { return filepath.Join(dir, fmt.Sprint(n, []string{".iso", ".cue"}[seed%2])) }
		testkit.Must(pack(t, zip, id, disc(0)))
		game := plainOf(t, open(t, disc(0)))
		for generation := range 3 {
			edits := trowel.NewEdits(open(t, disc(generation)))
			for range 5 {
				batch := make([]trowel.Edit, 1+random.IntN(6))
				for i := range batch {
					batch[i] = randomEdit(t, random, game)
				}
				edits = testkit.Must(edits.Apply(t.Context(), batch...))
				if wrong := game.differences(plainOf(t, testkit.Must(edits.Open("")))); wrong != nil {
					t.Fatalf("seed %d: the tree with edits differs in %q", seed, wrong)
				}
			}
			testkit.Must(edits.Save(t.Context(), disc(generation+1), trowel.WriteOptions{}))
			if wrong := game.differences(plainOf(t, open(t, disc(generation+1)))); wrong != nil {
				t.Fatalf("seed %d: the saved disc differs in %q", seed, wrong)
			}
		}
	}
}

// saved returns a container with edits, opened again.
func saved(t *testing.T, container []byte, edits ...trowel.Edit) (*trowel.Node, error) {
	dir := t.TempDir()
	made, err := trowel.NewEdits(open(t, testkit.Write(t, dir, "old", container))).Apply(t.Context(), edits...)
	if err == nil {
		_, err = made.Save(t.Context(), filepath.Join(dir, "new"), trowel.WriteOptions{})
	}
	if err != nil {
		return nil, err
	}
	return open(t, filepath.Join(dir, "new")), nil
}

func TestADiscKeepsItsIdentityAndThePlacesOfUntouchedFiles(t *testing.T) {
	old := demo()
	edits := []trowel.Edit{{Action: trowel.ActionRemove, Path: "Art/ruby.cel"}}
	for i := range 100 { // more than a directory's block holds
		edits = append(edits, trowel.Edit{Action: trowel.ActionAdd, Path: fmt.Sprintf("Art/%d.cel", i), With: nodeOf(t, celOf(checks()))})
	}
	disc := testkit.Must(saved(t, old, edits...))
	now := testkit.Must(io.ReadAll(disc.Reader()))
	const nameAndID = 76
	if !bytes.Equal(now[:nameAndID], old[:nameAndID]) {
		t.Error("the label has changed")
	}
	for _, name := range []string{"Art/coin.anim", "Screens/title.imag"} {
		content := testkit.Must(io.ReadAll(testkit.Must(disc.Open(name)).Reader()))
		if at := bytes.Index(old, content); at < 0 || !bytes.HasPrefix(now[at:], content) {
			t.Errorf("%s has moved", name)
		}
	}
	if _, err := disc.Open("Art/ruby.cel"); err == nil || testkit.Must(disc.Open("Art/99.cel")).Format() != "cel" {
		t.Error("the directory is not as edited")
	}
}

func TestANumberedContainerGainsALastMemberAndLosesNone(t *testing.T) {
	old := packed(t, "aitd-pak", "000", []byte("the first member"), "001", []byte("the second member"))
	third := nodeOf(t, []byte("the third member"))
	got := members(t, testkit.Must(saved(t, old, trowel.Edit{Action: trowel.ActionAdd, Path: "002", With: third})))
	if len(got) != 3 || string(got[0]) != "the first member" || string(got[2]) != "the third member" {
		t.Errorf("the members are %q", got)
	}
	_, err := saved(t, old, trowel.Edit{Action: trowel.ActionAdd, Path: "005", With: third})
	testkit.WantError(t, err, trowel.ErrDoesNotFit, "named 002")
	first := testkit.Must(nodeOf(t, old).Children())[0].Name()
	_, err = saved(t, old, trowel.Edit{Action: trowel.ActionRemove, Path: first})
	testkit.WantError(t, err, trowel.ErrDoesNotFit, "by number")
}

func TestABundleGainsAndLosesMembers(t *testing.T) {
	old := packed(t, "rsrc", "1.CEL", celOf(dot(255)), "2.CEL", celOf(dot(0)))
	got := plainOf(t, testkit.Must(saved(t, old,
		trowel.Edit{Action: trowel.ActionRemove, Path: "1.CEL"},
		trowel.Edit{Action: trowel.ActionAdd, Path: "7.CEL", With: nodeOf(t, celOf(checks()))})))
	if wrong := got.differences(plainGame{"2.CEL": string(celOf(dot(0))), "7.CEL": string(celOf(checks()))}); wrong != nil {
		t.Errorf("it differs in %q", wrong)
	}
}

func TestACueSheetInMemoryIsEditedAndSavedToMemory(t *testing.T) {
	memory := fstest.MapFS{}
	options := trowel.WriteOptions{Put: func(name string, content *io.SectionReader) error {
		memory[name] = &fstest.MapFile{Data: testkit.Must(io.ReadAll(content))}
		return nil
	}}
	tree := newTree(t, trowel.Options{})
	testkit.Must(trowel.Pack(t.Context(), nodeOf(t, smallDisc(t)), "cue", "old.cue", options))
	edits := trowel.NewEdits(testkit.Must(tree.OpenFS(memory, "old.cue")))
	replace := trowel.Edit{Action: trowel.ActionReplace, Path: "b.cel", With: nodeOf(t, celOf(checks()))}
	edits = testkit.Must(edits.Apply(t.Context(), replace))
	testkit.Must(edits.Save(t.Context(), "new.cue", options))
	got := plainOf(t, testkit.Must(tree.OpenFS(memory, "new.cue")))
	if wrong := got.differences(plainGame{"a.cel": string(celOf(dot(255))), "b.cel": string(celOf(checks()))}); wrong != nil {
		t.Errorf("the disc differs in %q", wrong)
	}
}
