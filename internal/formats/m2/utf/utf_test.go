package utf

import (
	"bytes"
	"image"
	"image/color"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var chunk = testkit.Chunk

func header(flags int, width, height, format uint16, levels byte) []byte {
	return chunk("M2TX", 0, flags, width, height, format, levels, byte(0))
}

var (
	red, clearBlue = color.NRGBA{0xFF, 0, 0, 0xFF}, color.NRGBA{0, 0, 0xFF, 0}
	// twoLevels is 4 x 2 and 2 x 1 texels of an SSB and a 1-bit index.
	twoLevels = chunk("FORM", "TXTR", header(0, 2, 1, 0x0601, 2), chunk("M2PI", 0, 0, 0x7FFF0000, 0x000000FF),
		chunk("M2TD", uint16(2), uint16(0), 12, 16, 0b00_01_10_11_00_00_00_00<<16, 0b01_00<<28))
)

func pictures(t *testing.T, data []byte, settings ...string) (all []image.Image) {
	t.Helper()
	parts, err := Format.Parts(testkit.Source("t.utf", data, settings...))
	if err != nil {
		t.Fatal(err)
	}
	for _, part := range parts {
		all = append(all, testkit.Must(part.Decode()).(*media.Picture).Frames[0].Image)
	}
	return all
}

func corpusFile(t *testing.T, name string) []byte {
	return testkit.CorpusFile(t, "m2-textures/"+name)
}

func TestOptions(t *testing.T) {
	black, white, blue := color.NRGBA{A: 0xFF}, color.NRGBA{0xFF, 0xFF, 0xFF, 0xFF}, color.NRGBA{0, 0, 0xFF, 0xFF}
	for setting, want := range map[string][]color.NRGBA{
		"mip=0":        {red, clearBlue, red, clearBlue},
		"mip=1":        {clearBlue, red},
		"mip=5":        {clearBlue, red},
		"plane=opaque": {red, blue, red, blue},
		"plane=ssb":    {black, black, white, white},
	} {
		img := pictures(t, twoLevels, setting)[0]
		var row []color.NRGBA
		for x := range img.Bounds().Dx() {
			row = append(row, img.At(x, 0).(color.NRGBA))
		}
		if !slices.Equal(row, want) {
			t.Errorf("%s: the first row is %v, want %v", setting, row, want)
		}
	}
	parts := testkit.Must(Format.Parts(testkit.Source("t", chunk("CAT ", "TXTR", twoLevels, twoLevels), "mip=all")))
	if len(parts) != 4 || parts[3].Name != "001-mip1" {
		t.Errorf("the parts are %+v", parts)
	}
}

func TestLoadOffsetAndIndexOffset(t *testing.T) {
	file := chunk("FORM", "TXTR", header(0, 2, 1, 0x0408, 1), chunk("M2TA", 0, 4, 7), chunk("M2PI", 9, 0, 0x7F000000, 0x7FFF0000),
		chunk("M2TD", uint16(1), uint16(0), 8, 0x03040000))
	picture, err := testkit.Decode[*media.Picture](t, Format, testkit.Source("t", file))
	testkit.WantError(t, err, fault.ErrDamaged, "past the end of the palette")
	if img := picture.Frames[0].Image; img.At(0, 0) != red || img.At(1, 0) != (color.NRGBA{}) {
		t.Errorf("the pixels are %v and %v", img.At(0, 0), img.At(1, 0))
	}
}

func TestABarePaletteWithAWrongSize(t *testing.T) {
	file := testkit.Bytes("FORM", 120, "TXTR", chunk("M2PI", 0, 0, 0x7FFF0000, 0x000000FF))
	if img := pictures(t, file)[0]; img.At(0, 0) != red || img.At(1, 0) != clearBlue {
		t.Errorf("the swatches are %v", img)
	}
	_, err := Format.Parts(testkit.Source("t", file[:len(file)-4]))
	testkit.WantError(t, err, fault.ErrDamaged, "M2PI")
}

func TestDamage(t *testing.T) {
	picture, err := testkit.Decode[*media.Picture](t, Format, testkit.Source("t", twoLevels[:len(twoLevels)-7]))
	testkit.WantError(t, err, fault.ErrDamaged, "level 0 ends after 4")
	if img := picture.Frames[0].Image; img.At(0, 0) != red || img.At(0, 1) != (color.NRGBA{}) {
		t.Error("the first row is not kept, or the second is made up")
	}

	broken := bytes.Replace(twoLevels, []byte{6, 1, 2}, []byte{6, 1, 99}, 1)
	parts, err := Format.Parts(testkit.Source("t", chunk("CAT ", "TXTR", broken, twoLevels)))
	if testkit.WantError(t, err, fault.ErrDamaged, "levels", "99"); len(parts) != 1 || parts[0].Name != "001" {
		t.Errorf("the parts are %+v", parts)
	}

	huge := chunk("FORM", "TXTR", header(0, 16000, 16000, 0, 1), chunk("M2TD", uint16(1), uint16(0), 8))
	_, err = testkit.Decode[*media.Picture](t, Format, testkit.Source("t", huge))
	testkit.WantError(t, err, fault.ErrLimit)
}

func TestTheSDKsRunTypesGiveTheSameTexelsAtEveryLevel(t *testing.T) {
	isBest := func(row testkit.Row) bool { return strings.HasSuffix(row.File, "-best.utf") }
	for _, row := range testkit.RowsWhere(t, "m2-textures", isBest) {
		stem := strings.TrimSuffix(row.File, "-best.utf")
		simple := pictures(t, testkit.Must(os.ReadFile(stem+"-rle.utf")), "mip=all")
		mixed := pictures(t, testkit.Must(os.ReadFile(row.File)), "mip=all")
		if len(mixed) != 2 || !bytes.Equal(testkit.Pixels(simple[1]), testkit.Pixels(mixed[1])) {
			t.Errorf("%s differs from its twin in level 1", row.Name)
		}
	}
}

func FuzzFormat(f *testing.F) {
	page := chunk("FORM", "TXTR", header(0, 128, 128, 0x0408, 1),
		chunk("M2PG", 1, 1, 0, 0x84, uint16(2), uint16(2), uint16(0x0402), byte(1), byte(0), 0x04020100, 0, 0, 1, 0, 0, 4),
		chunk("M2TD", uint16(1), uint16(0), 8, 0x43000000))
	old := testkit.Bytes("TXTR", 48, "M2TX", 36, 0, 0, uint16(1), uint16(1), uint16(0x1408), byte(1), byte(0), 0, 0, 44, 0x11223300)
	testkit.Fuzz(f, Format, twoLevels, chunk("CAT ", "TXTR", twoLevels, page), old)
}
