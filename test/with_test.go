package whole_test

import (
	"bytes"
	"image/color"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// bigfileOf gives its members the ids from first on.
func bigfileOf(first int, members ...[]byte) []byte {
	table, body := testkit.Bytes(len(members), 0, 0, 0), []byte{}
	for i, member := range members {
		table = testkit.Bytes(table, first+i, len(member), 2048+len(body))
		body = testkit.Bytes(body, member, make([]byte, -len(member)&2047))
	}
	return testkit.Bytes(table, make([]byte, 2048-len(table)), body)
}

func TestGexNamesLabelMembersAtAnyDepth(t *testing.T) {
	dir := t.TempDir()
	game := testkit.Write(t, dir, "game/bigfile", bigfileOf(1, bigfileOf(0x2A39723E, []byte{1, 2, 3})))
	table := testkit.Bytes(1, 0, 0, 0, 0x2A39723E, 0, 0, "paralli/carton1b.par\x00")
	lone := testkit.Write(t, dir, "alpha/cartoon1.dir/a.big", table)
	zipped := testkit.Write(t, t.TempDir(), "alpha.zip", zipOf("data/A.BIG", table))
	for _, with := range [][]string{{lone}, {dir}, {zipped}, nil} {
		info := testkit.Must(openUnder(t, trowel.Options{With: with}, game+"/001/001").Identify())
		if labelled := info.Label == "paralli/carton1b.par"; labelled != (with != nil) {
			t.Errorf("with %q, the label is %q", with, info.Label)
		}
	}
}

func TestAnEditOfADedupedSoundReachesEveryCopy(t *testing.T) {
	disc := func(samples string) []byte {
		bank := bigfileOf(1, testkit.Bytes(-7, len(samples), -1, -1, samples), []byte{1, 2, 3})
		return bigfileOf(0x100, bank, []byte{4, 5}, bank)
	}
	dir, work := t.TempDir(), t.TempDir()
	game, patched := testkit.Write(t, dir, "bigfile", disc("abcd")), filepath.Join(dir, "patched")
	report := convert(t, game, work, trowel.ConvertOptions{BatchOptions: trowel.BatchOptions{Dedupe: true, ByType: true}})
	longer := string(bytes.Repeat([]byte("wxyz"), 600))
	edit := export(t, open(t, testkit.Write(t, t.TempDir(), "other", disc(longer))+"/001/001"), "wav")[0]
	testkit.Write(t, work, outputs(report)[0], edit)
	testkit.Must(trowel.Rebuild(t.Context(), open(t, game), work, patched, trowel.WriteOptions{}))
	if !bytes.Equal(readFile(patched), disc(longer)) {
		t.Error("the rebuilt file is not the one with the new sound in both banks")
	}
}

func TestATextureBorrowsAPalette(t *testing.T) {
	bare := testkit.Bytes("FORM", 48, "TXTR", "M2TX", 16, 0, 0, 0x00010001, 0x04010100, "M2TD", 12, 0x00010000, 8, 0x80000000)
	palette := func(word int) []byte { return testkit.Bytes("FORM", 28, "TXTR", "M2PI", 16, 0, 0, 0, word) }
	dir := t.TempDir()
	texture, red := testkit.Write(t, dir, "a/t.utf", bare), testkit.Write(t, dir, "a/pal.utf", palette(0x7FFF0000))
	shown := func(options trowel.Options) color.Color {
		part := testkit.Must(openUnder(t, options, texture).Parts())[0]
		return testkit.Must(part.Decode()).(*media.Picture).Frames[0].Image.At(0, 0)
	}
	byName := trowel.Options{Set: map[string]string{"palette": "PAL.UTF"}}
	want := color.NRGBA{R: 255, A: 255}
	if shown(trowel.Options{With: []string{red}}) != want || shown(byName) != want || shown(trowel.Options{}) == want {
		t.Error("the palette is not used when named, or is used unasked")
	}

	// Equal bytes are duplicates only where they come out the same.
	for folder, word := range map[string]int{"b": 0x7F00FF00, "c": 0x7F00FF00} {
		testkit.Write(t, dir, folder+"/t.utf", bare)
		testkit.Write(t, dir, folder+"/pal.utf", palette(word))
	}
	out, options := t.TempDir(), trowel.ConvertOptions{BatchOptions: trowel.BatchOptions{Dedupe: true, Include: []string{"t.utf"}}}
	testkit.Must(trowel.Convert(t.Context(), []*trowel.Node{openUnder(t, byName, dir)}, out, options))
	if got := filesIn(out); !slices.Equal(got, []string{"a/t.utf.png", "b/t.utf.png", "manifest.json"}) {
		t.Errorf("the outputs are %q", got)
	}
}
