package whole_test

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
	"github.com/trowel/trowel/internal/testkit"
)

// diamond is a sprite in six shades, which is stored in packed rows of four bits.
func diamond(hue uint8) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, 61, 31))
	for y := range 31 {
		for x := range 61 {
			if far := max(x-30, 30-x)/2 + max(y-15, 15-y); far <= 15 {
				img.SetNRGBA(x, y, color.NRGBA{0x21 * uint8(1+far/3), hue, 0x42, 0xFF})
			}
		}
	}
	return img
}

// celsWithoutChunks stores sprites as flags, a palette, PRE0 and rows. With pointers it stores CCBs that share the first palette.
func celsWithoutChunks(shared bool, sprites ...*image.NRGBA) []byte {
	pack := []byte("\x7F\x01\x02\x03")
	for i, sprite := range sprites {
		file := testkit.Must(chunks.Split(celOf(sprite)))
		ccb, rows := file.First("CCB ").Body[4:], file.First("PDAT").Body
		palette := append(bytes.Clone(file.First("PLUT").Body[4:]), make([]byte, 32)...)[:32]
		if !shared {
			pack = slices.Concat(pack, ccb[:4], palette, ccb[52:56], rows)
			continue
		}
		if i == 0 {
			pack = append(pack, palette...)
		}
		pack = slices.Concat(pack, ccb[:8], testkit.Bytes(len(pack)+len(ccb), 4), ccb[16:], rows)
	}
	return pack
}

func found(report *trowel.Report) (paths []string) {
	for _, asset := range report.Assets {
		if asset.Status == trowel.StatusFound {
			paths = append(paths, asset.Path)
		}
	}
	return paths
}

func findsOf(t testing.TB, path string) (names []string) {
	for _, node := range testkit.Must(open(t, path).Dig(t.Context())) {
		names = append(names, node.Name())
	}
	return names
}

func paint(img *image.NRGBA, area image.Rectangle, c color.Color) *image.NRGBA {
	draw.Draw(img, area, image.NewUniform(c), image.Point{}, draw.Src)
	return img
}

func TestConvertDigsUnlessToldNotTo(t *testing.T) {
	picture := pngOf(dot(1))
	file := append(celsWithoutChunks(false, diamond(0), diamond(0x84)), picture...)
	d := newDesk(t, "game", trowel.ConvertOptions{NoDig: true}, "game/pack", file)
	if files := filesIn(d.at("work")); len(files) > 1 {
		t.Errorf("without digging there are %q", files)
	}
	report, names := convert(t, d.at("game"), d.at("work"), trowel.ConvertOptions{}), findsOf(t, d.at("game/pack"))
	if len(names) != 3 || names[0] != "0000002C.cel" || !strings.HasSuffix(names[2], ".png") {
		t.Fatalf("the finds are %q", names)
	}
	testkit.WantEqual(t, "the found files", found(report), "game/pack/"+names[0], "game/pack/"+names[1], "game/pack/"+names[2])
	d.shows("work/pack/"+names[1]+".png", diamond(0x84))
	d.shows("game/pack/"+names[1], diamond(0x84))
	if !bytes.Equal(d.read("work/pack/"+names[2]), picture) {
		t.Error("the embedded picture is not copied as it is")
	}
	if children, _ := open(t, d.at("game/pack")).Children(); len(children) > 0 {
		t.Errorf("a plain listing has %d members", len(children))
	}
	if guess := bestGuess(t, celsWithoutChunks(false, diamond(0), diamond(0x84), diamond(0xFF))); guess.Kind != "cels" {
		t.Errorf("the best guess is %+v", guess)
	}
}

func TestAFoundFileThatIsDamagedFailsNothing(t *testing.T) {
	broken := pngOf(diamond(0))
	broken[len(broken)-30] ^= 0xFF
	inner := zipOf("a.txt", []byte("some text to be damaged"))
	inner[40] ^= 0xFF
	d := newDesk(t, "pack", trowel.ConvertOptions{}, "pack", slices.Concat([]byte("\x7F\x01\x02\x03"), broken, inner))
	report := convert(t, d.at("pack"), d.at("again"), trowel.ConvertOptions{})
	warned := slices.ContainsFunc(report.Assets, func(a trowel.Asset) bool { return len(a.Warnings) > 0 })
	if len(report.Failed()) > 0 || !warned {
		t.Errorf("the report is %+v", report.Assets)
	}
}

func TestFoundCelsTakeAnotherPalette(t *testing.T) {
	file := celsWithoutChunks(false, diamond(0), diamond(0x84))
	d := newDesk(t, "pack", trowel.ConvertOptions{}, "pack", file, "blue.cel", celOf(diamond(0xFF)))
	second := findsOf(t, d.at("pack"))[1]
	shownIn := func(palette string) image.Image {
		file := testkit.Must(open(t, d.at("pack")).As("", map[string]string{"palette": palette}))
		return testkit.Must(png.Decode(bytes.NewReader(export(t, testkit.Must(file.Open(second)), "png")[0])))
	}
	for palette, hue := range map[string]uint8{"8": 0, "0x8": 0, "blue.cel": 0xFF, "nothing": 0x84} {
		if !bytes.Equal(testkit.Pixels(shownIn(palette)), diamond(hue).Pix) {
			t.Errorf("palette=%s gives other colours", palette)
		}
	}
	grey := shownIn("grey")
	if r, g, b, a := grey.At(30, 5).RGBA(); r != g || g != b || a == 0 || grey.At(30, 5) == grey.At(30, 15) {
		t.Errorf("palette=grey gives %v and %v for two shades", grey.At(30, 5), grey.At(30, 15))
	}
}

func TestAFoundCelIsRebuiltInItsPlace(t *testing.T) {
	original := celsWithoutChunks(false, diamond(0), diamond(0x84), diamond(0xFF))
	for source, file := range map[string][]byte{"pack": original, "game.zip": zipOf("pack", original)} {
		d := newDesk(t, source, editable, source, file)
		inside := strings.TrimPrefix("/pack", "/"+source)
		names := findsOf(t, d.at(source+inside))
		edited := paint(diamond(0x84), image.Rect(16, 10, 45, 20), color.NRGBA{0xFF, 0xFF, 0, 0xFF})
		d.save("work/pack/"+names[1]+".png", edited)
		testkit.Must(d.rebuild("new", trowel.WriteOptions{}))
		testkit.WantEqual(t, "the finds", findsOf(t, d.at("new"+inside)), names...)
		for i, want := range []*image.NRGBA{diamond(0), edited, diamond(0xFF)} {
			d.shows("new"+inside+"/"+names[i], want)
		}
		if got := d.read("new" + inside); len(got) != len(original) {
			t.Errorf("the pack has %d bytes, and had %d", len(got), len(original))
		}
	}
}

func TestWhatDoesNotFitAFindsPlaceIsRefused(t *testing.T) {
	small, large := pngOf(dot(1)), pngOf(diamond(0))
	d := newDesk(t, "pack", editable, "pack", append(celsWithoutChunks(true, diamond(0), diamond(0)), small...))
	names := findsOf(t, d.at("pack"))
	first, noisy := "work/pack/"+names[0]+".png", diamond(0)
	for i := range 61 * 31 {
		noisy.Set(i%61, i/61, diamond(0).At(30, 15+3*(i%5)))
	}
	for cause, img := range map[string]image.Image{
		"there is room for": noisy,
		"its own 61 x 31":   diamond(0).SubImage(image.Rect(0, 0, 50, 31)),
		"room for 0":        paint(diamond(0), image.Rect(28, 13, 32, 17), color.White),
	} {
		d.save(first, img)
		d.refuses("new", trowel.WriteOptions{}, names[0], cause)
	}
	inOldColours := paint(diamond(0), image.Rect(24, 13, 36, 17), diamond(0).At(30, 15))
	d.save(first, inOldColours)
	testkit.Must(d.rebuild("fits", trowel.WriteOptions{}))
	d.shows("fits/"+names[0], inOldColours)
	d.shows("fits/"+names[1], diamond(0))
	testkit.Write(t, d.dir, "work/pack/"+names[2], large)
	d.refuses("new", trowel.WriteOptions{}, names[2], "there is room for")
}

// No finder would see four bare pixels, so only the manifest can tell where they are. Its hash pins how a find reads.
func TestAFindIsRebuiltFromItsRecordWhateverTheFinderSees(t *testing.T) {
	const manifest = `{"version": 1, "assets": [
{"path":"pack","format":"unknown","status":"unknown","source":"1","size":16},
{"path":"pack/00000004.cel","format":"cel","status":"found","outputs":["pack/00000004.cel.png"],"source":"1","size":96,
"find":{"offset":4,"size":8,"cel":{"flags":4194336,"pixc":520101632,"pre0":22,"pre1":4099,"width":4,"height":1}},
"hash":"299349f3ffe77ea83cbaf585e624d7e4","recipe":"1","made":[{"target":"png","kind":"image","suffix":".png","hash":"1"}]}]}`
	d := newDesk(t, "pack", editable, "pack", []byte("\x7F\x01\x02\x03\x7C\x00\x7C\x00\x7C\x00\x7C\x00\x04\x05\x06\x07"))
	testkit.WantEqual(t, "today's finds", findsOf(t, d.at("pack")))
	d.write("work/manifest.json", manifest)
	edited := paint(image.NewNRGBA(image.Rect(0, 0, 4, 1)), image.Rect(0, 0, 4, 1), color.NRGBA{0xFF, 0, 0, 0xFF})
	d.save("work/pack/00000004.cel.png", paint(edited, image.Rect(1, 0, 2, 1), color.NRGBA{0, 0xFF, 0, 0xFF}))
	testkit.Must(d.rebuild("new", trowel.WriteOptions{}))
	if got := d.raw("new"); got != "\x7F\x01\x02\x03\x7C\x00\x03\xE0\x7C\x00\x7C\x00\x04\x05\x06\x07" {
		t.Errorf("the pack is % X", got)
	}
	d.write("work/manifest.json", strings.Replace(manifest, `"offset":4`, `"offset":12`, 1))
	d.refuses("other", trowel.WriteOptions{}, "outside the file")
}

func TestAProgramTakesBothAnEditedFindAndStrings(t *testing.T) {
	program := append(sampleFile(t, "LaunchMe"), celsWithoutChunks(false, diamond(0), diamond(0x84))...)
	d := newDesk(t, "game", editable, "game/prog", program)
	name := findsOf(t, d.at("game/prog"))[0]
	edited := paint(diamond(0), image.Rect(24, 13, 36, 17), diamond(0).At(30, 15))
	d.save("work/prog/"+name+".png", edited)
	source := open(t, d.at("game"))
	catalogue := testkit.Must(trowel.FindStrings(t.Context(), source, trowel.StringsOptions{})).Catalogue
	gameOver := slices.IndexFunc(catalogue.Strings, func(s trowel.String) bool { return s.Text == "GAME OVER" })
	catalogue.Strings[gameOver].Translation = "SPIEL AUS"
	edits := testkit.Must(trowel.EditsIn(t.Context(), source, open(t, d.at("work")), trowel.FolderOptions{}))
	testkit.Must(testkit.Must(edits.Translate(t.Context(), catalogue)).Save(t.Context(), d.at("new"), trowel.WriteOptions{}))
	d.shows("new/prog/"+name, edited)
	if !strings.Contains(d.raw("new/prog"), "SPIEL AUS") {
		t.Error("the string is not translated")
	}
}
