package whole_test

import (
	"bytes"
	"image"
	"image/png"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func riptideFrame(t *testing.T, path string, settings map[string]string) *image.Paletted {
	t.Helper()
	node := open(t, path)
	node = testkit.Must(node.As(testkit.Must(node.Identify()).Format, settings))
	return testkit.Must(testkit.Must(node.Parts())[0].Decode()).(*media.Picture).Frames[0].Image.(*image.Paletted)
}

func TestRiptideObjectsAndPalettesComeFromTheArchive(t *testing.T) {
	game := testkit.Corpus(t, "riptide/RIPTIDE.DAT")
	level := riptideFrame(t, game+"/1-1.M", nil)
	// The start is cell 974 and the key door cell 3078, of 120 a row.
	for name, corner := range map[string]image.Point{"SUBR.L": {112, 64}, "END_DR.L": {624 - 4, 200 + 8}} {
		sprite := riptideFrame(t, game+"/"+name, map[string]string{"palette": "1-1.m"})
		for at, index := range sprite.Pix {
			if x, y := at%sprite.Stride, at/sprite.Stride; index != 0 && level.At(corner.X+x, corner.Y+y) != sprite.At(x, y) {
				t.Fatalf("%s is not drawn at %v in the level's colours", name, corner)
			}
		}
	}
	alone := testkit.Write(t, t.TempDir(), "far/away/SUBR.L", testkit.CorpusFile(t, "riptide/sprites/SUBR.L"))
	if !slices.Equal(riptideFrame(t, alone, nil).Palette, riptideFrame(t, game+"/SUBR.L", nil).Palette) {
		t.Error("the built-in palette is not the archive's")
	}
}

func TestRiptideConvertsWholeAndTakesEditsBack(t *testing.T) {
	path, work := testkit.Corpus(t, "riptide/RIPTIDE.DAT"), t.TempDir()
	game, patched := open(t, path), filepath.Join(t.TempDir(), "RIPTIDE.DAT")
	for _, member := range testkit.Must(game.Children()) {
		if info, err := member.Identify(); err != nil || info.Format == "unknown" || len(info.Warnings) > 0 {
			t.Errorf("%s is %+v: %v", member.Name(), info, err)
		}
	}
	options := trowel.ConvertOptions{Editable: true}
	options.Exclude = []string{"*.CMF"} // slow to play, and never written back
	report := testkit.Must(trowel.Convert(t.Context(), []*trowel.Node{game}, work, options))
	if len(report.Failed()) > 0 {
		t.Fatal(report.Failed())
	}

	change := func(name string, edit func([]byte) []byte) {
		testkit.Write(t, work, name, edit(readFile(filepath.Join(work, name))))
	}
	dot := func(file []byte) []byte {
		img, out := testkit.Must(png.Decode(bytes.NewReader(file))).(*image.Paletted), new(bytes.Buffer)
		img.Pix[0] = 32
		png.Encode(out, img)
		return out.Bytes()
	}
	change("P_TITLE.PCX.png", dot)
	change("SUBR.L/0000.png", dot)
	change("1-2.M.tiles.png", dot)
	change("1-1.M.tmj", func(file []byte) []byte { return bytes.Replace(file, []byte(`"fish"`), []byte(`"crab"`), 1) })
	change("T_EXIT.TXT.txt", func(file []byte) []byte { return append(file, "Café ♫\n"...) })
	change("ZAP.VOC.wav", func(file []byte) []byte { return slices.Concat(file[:44], []byte{0, 1}, file[46:]) })
	testkit.Must(trowel.Rebuild(t.Context(), game, work, patched, trowel.WriteOptions{}))

	nodes, before := files(t, game)
	_, after := files(t, open(t, patched))
	for i, node := range nodes {
		differing := 0
		for at := range min(len(before[i]), len(after[i])) {
			if before[i][at] != after[i][at] {
				differing++
			}
		}
		ok := before[i] == after[i]
		switch node.Name() {
		case "SUBR.L", "1-1.M", "1-2.M", "ZAP.VOC":
			ok = differing == 1 && len(before[i]) == len(after[i])
		case "T_EXIT.TXT":
			ok = strings.TrimPrefix(after[i], before[i]) == "Caf\x82 \x0E\r\n"
		case "P_TITLE.PCX":
			old, now := riptideFrame(t, path+"/P_TITLE.PCX", nil), riptideFrame(t, patched+"/P_TITLE.PCX", nil)
			ok = now.Pix[0] == 32 && bytes.Equal(now.Pix[1:], old.Pix[1:]) && slices.Equal(now.Palette, old.Palette)
		}
		if !ok {
			t.Errorf("%s went from %d bytes to %d, of which %d differ", node.Name(), len(before[i]), len(after[i]), differing)
		}
	}
}
