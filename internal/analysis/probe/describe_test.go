package probe_test

import (
	"bytes"
	"image"
	"image/png"
	"io/fs"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/analysis/probe/archivetest"
	"github.com/trowel/trowel/internal/testkit"
)

// open lets unknown bytes stay in an edit, as the archives here have hashes of their names.
func open(t *testing.T, path string) *trowel.Node {
	tree := testkit.Must(trowel.NewTree(trowel.Options{Set: map[string]string{"unknown": "keep"}}))
	t.Cleanup(tree.Close)
	return testkit.Must(tree.Open(path))
}

func bestGuess(t *testing.T, node *trowel.Node) (best trowel.Guess) {
	if guesses := testkit.Must(node.Probe(t.Context())).Guesses; len(guesses) > 0 {
		best = guesses[0]
	}
	return best
}

func descriptionOf(t *testing.T, g trowel.Guess) *trowel.Description {
	t.Helper()
	d, err := trowel.ParseDescription("guess.star", []byte(g.Description))
	if err != nil {
		t.Fatalf("%v\n%s", err, g.Description)
	}
	return d
}

// contents returns an archive's members by name.
func contents(node *trowel.Node) (map[string]string, error) {
	all, files := make(map[string]string), node.FS()
	return all, fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(files, path)
		all[path] = string(data)
		return err
	})
}

func replace(t *testing.T, archive *trowel.Node, member string, data []byte) (string, error) {
	dir := t.TempDir()
	testkit.Write(t, dir, "new", data)
	edit := trowel.Edit{Action: trowel.ActionReplace, Path: member, With: open(t, filepath.Join(dir, "new")), Raw: true}
	edits, err := trowel.NewEdits(archive).Apply(t.Context(), edit)
	if err == nil {
		_, err = edits.Save(t.Context(), filepath.Join(dir, "NEW.DAT"), trowel.WriteOptions{})
	}
	return filepath.Join(dir, "NEW.DAT"), err
}

// TestDescriptionsListAndRepack takes every shape from probe to a description, and through that to a file with a longer member.
func TestDescriptionsListAndRepack(t *testing.T) {
	t.Parallel()
	tried := 0
	for seed, shape := range archivetest.Shapes {
		r := rand.New(rand.NewPCG(uint64(seed), 5))
		recipe := archivetest.Random(r, shape[0], shape[1])
		archive, dir := recipe.Build(r), t.TempDir()
		testkit.Write(t, dir, "GAME.DAT", archive.File)
		if archive.Index != nil {
			testkit.Write(t, dir, "game.idx", archive.Index)
		}
		node := open(t, filepath.Join(dir, "GAME.DAT"))
		guess := bestGuess(t, node)
		if guess.Kind != "table" {
			continue
		}
		tried++
		want, d := testkit.Must(contents(testkit.Must(node.As(guess.Format, guess.Set)))), descriptionOf(t, guess)
		if got, err := contents(node.Using(d)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%+v: the description gives %d of %d members, or others: %v\n%s", recipe, len(got), len(want), err, guess.Description)
			continue
		}
		if archive.Index != nil { // which is not written
			continue
		}
		name := testkit.Must(fs.ReadDir(node.Using(d).FS(), "."))[1].Name()
		want[name] += strings.Repeat("longer. ", 256)
		if recipe.Unit == 1 && recipe.Shape != "offsets" {
			want[name] += "odd"
		}
		out, err := replace(t, node.Using(d), name, []byte(want[name]))
		if err != nil {
			t.Errorf("%+v: %v\n%s", recipe, err, guess.Description)
		} else if got, err := contents(open(t, out).Using(d)); err != nil || !maps.Equal(got, want) {
			t.Errorf("%+v: the new file has other members: %v\n%s", recipe, err, guess.Description)
		}
	}
	if tried < len(archivetest.Shapes)*4/5 {
		t.Errorf("only %d tables are found", tried)
	}
}

// TestInferredRepacksRealArchives has the new file inferred afresh, which takes a header that is still right.
func TestInferredRepacksRealArchives(t *testing.T) {
	t.Parallel()
	for _, row := range testkit.Rows(t, "unknown-archives") {
		archive := testkit.Must(open(t, row.File).As("inferred", nil))
		want := testkit.Must(contents(archive))
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(want)), func(name string) bool { return want[name] == "" })
		want[names[0]] += "a longer member"
		out, err := replace(t, archive, names[0], []byte(want[names[0]]))
		if err != nil {
			t.Errorf("%s: %v", row.Name, err)
		} else if got, err := contents(testkit.Must(open(t, out).As("inferred", nil))); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: the new file has other members: %v", row.Name, err)
		}
	}
}

func TestOffsetsOfEqualMembersAreAllTaken(t *testing.T) {
	t.Parallel()
	const count, size = 78, 172
	r := rand.New(rand.NewPCG(7, 8))
	var file []byte
	for n := range count {
		file = testkit.Bytes(file, 4*count+n*size)
	}
	for range count * size {
		file = append(file, byte(r.IntN(64)))
	}
	dir := t.TempDir()
	testkit.Write(t, dir, "bank", file)
	if g := bestGuess(t, open(t, filepath.Join(dir, "bank"))); g.Kind != "table" || !strings.Contains(g.Title, "78 members") {
		t.Errorf("the guess is %s at %v: %q", g.Title, g.Confidence, g.Evidence)
	}
}

func TestDescriptionsOfPixelsAndSoundDecodeAlike(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 1))
	row, wave := make([]byte, 75), make([]byte, 20_000)
	var pixels []byte
	for range 120 {
		for x := range row {
			if r.IntN(8) == 0 {
				row[x] = byte(r.IntN(200))
			}
		}
		pixels = append(pixels, row...)
	}
	for i := range wave {
		wave[i] = byte(128 + 60*math.Sin(float64(i*i)/90_000) + 8*r.Float64())
	}
	for kind, data := range map[string][]byte{"pixels": pixels, "sound": wave} {
		// A name must not be able to write code, or a pattern.
		dir, name := t.TempDir(), "it's [a] #1."+strings.Repeat("long", 20)
		testkit.Write(t, dir, name, data)
		node := open(t, filepath.Join(dir, name))
		guess := bestGuess(t, node)
		if guess.Kind != kind {
			t.Fatalf("%s are guessed as %s", kind, guess.Title)
		}
		tree := testkit.Must(trowel.NewTree(trowel.Options{Descriptions: []*trowel.Description{descriptionOf(t, guess)}}))
		defer tree.Close()
		var written [2][]byte
		guessed, described := testkit.Must(node.As(guess.Format, guess.Set)), testkit.Must(tree.Open(filepath.Join(dir, name)))
		for i, n := range []*trowel.Node{guessed, described} {
			out := t.TempDir()
			testkit.Must(trowel.Convert(t.Context(), []*trowel.Node{n}, out, trowel.ConvertOptions{}))
			written[i] = testkit.Must(os.ReadFile(testkit.Must(filepath.Glob(filepath.Join(out, "it*")))[0]))
		}
		if kind == "pixels" {
			for i, file := range written {
				written[i] = testkit.Must(png.Decode(bytes.NewReader(file))).(*image.Paletted).Pix
			}
		}
		if !bytes.Equal(written[0], written[1]) {
			t.Errorf("the guess and its description give other %s:\n%s", kind, guess.Description)
		}
	}
}
