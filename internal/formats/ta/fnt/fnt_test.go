package fnt

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// sample has a spare box, and from A to J a T of 3 x 3 pixels whose last byte has stray bits.
func sample() []byte {
	table, glyphs := make([]byte, 512), []byte{3, 0xF7, 0x80}
	for code := 'A'; code <= 'J'; code++ {
		copy(table[2*code:], testkit.Little(uint16(516+len(glyphs))))
		glyphs = append(glyphs, 3, 0b111_010_01, 0b0_0000011)
	}
	return slices.Concat([]byte{3, 0, 2, 0}, table, glyphs)
}

func sheetOf(data []byte) (*media.Picture, *image.Paletted) {
	picture := testkit.Must(decode(testkit.Source("a", data)))
	return picture, picture.Frames[0].Image.(*image.Paletted)
}

func look(sheet *image.Paletted, area image.Rectangle) (rows []string) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := ""
		for x := area.Min.X; x < area.Max.X; x++ {
			row += string(".#"[sheet.ColorIndexAt(x, y)])
		}
		rows = append(rows, row)
	}
	return rows
}

func TestRowsAreNotPadded(t *testing.T) {
	picture, sheet := sheetOf(sample())
	testkit.WantEqual(t, picture.Regions[0].Name, look(sheet, picture.Regions[0].Bounds), "###", ".#.", ".#.")
	testkit.WantEqual(t, "names", []string{picture.Regions[0].Name, picture.Regions[9].Name}, "0x41", "0x4A")
}

func TestOnlyAWholeChainIsAFontWithoutItsName(t *testing.T) {
	cut := sample()[:len(sample())-1]
	var scores []format.Score
	for _, src := range []*format.Source{testkit.Source("a", sample()), testkit.Source("a", cut), testkit.Source("A.FNT", cut),
		testkit.Source("a.fnt", append([]byte{3}, make([]byte, 600)...))} {
		scores = append(scores, probe(src).Score)
	}
	testkit.WantEqual(t, "scores", scores, format.Likely, 0, format.Likely, 0)
	picture, err := decode(testkit.Source("a", cut))
	testkit.WantError(t, err, fault.ErrDamaged, "0x4a")
	testkit.WantEqual(t, "glyphs that are left", []int{len(picture.Regions)}, 9)
}

func TestEditsComeBack(t *testing.T) {
	original := testkit.Source("a.fnt", sample())
	picture, sheet := sheetOf(sample())
	if same := testkit.Must(testkit.Encode(Format, original, media.Still(sheet))); !bytes.Equal(same.Data, sample()) {
		t.Errorf("untouched, it became % x", same.Data[516:])
	}
	sheet.SetColorIndex(1, 2, 1)
	_, err := testkit.Encode(Format, original, picture)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "(1, 2) belongs to no glyph")

	picture.Regions = append(picture.Regions, media.Region{Name: "0xE9", Bounds: image.Rect(0, 0, 2, 3)})
	for _, like := range []*format.Source{original, nil} {
		data := testkit.Must(testkit.Encode(Format, like, picture, "rise=3")).Data
		again, sheet := sheetOf(data)
		testkit.WantEqual(t, "names", []string{again.Regions[0].Name, again.Regions[10].Name}, "0x41", "0xE9")
		testkit.WantEqual(t, "the new glyph", look(sheet, again.Regions[10].Bounds), "..", "..", ".#")
		testkit.WantEqual(t, "rise and score", []int{int(data[2]), int(probe(testkit.Source("a", data)).Score)}, 3, int(format.Likely))
	}
}

// flattened returns a sheet as an editor saves it without transparency.
func flattened(sheet image.Image, background color.Color) *image.NRGBA {
	flat := image.NewNRGBA(sheet.Bounds())
	draw.Draw(flat, flat.Rect, image.NewUniform(background), image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, sheet, image.Point{}, draw.Over)
	return flat
}

func TestASheetMayBeFlattenedOnAnyColourButWhite(t *testing.T) {
	original := testkit.Source("a.fnt", sample())
	_, sheet := sheetOf(sample())
	for _, background := range []color.Color{color.Black, color.NRGBA{0xFF, 0, 0xFF, 0xFF}, color.Transparent} {
		written, err := testkit.Encode(Format, original, media.Still(flattened(sheet, background)))
		if err != nil || !bytes.Equal(written.Data, sample()) {
			t.Errorf("on %v, the font changed: %v", background, err)
		}
	}
	_, err := testkit.Encode(Format, original, media.Still(flattened(sheet, color.White)), "reduce=nearest")
	testkit.WantError(t, err, fault.ErrDoesNotFit, "its background is white")
}

func TestSmoothedInkNeedsReduce(t *testing.T) {
	original := testkit.Source("a.fnt", sample())
	picture, sheet := sheetOf(sample())
	letter := picture.Regions[0].Bounds
	flat := flattened(sheet, color.Black)
	flat.Set(letter.Min.X, letter.Min.Y+1, color.Gray{200})
	flat.Set(letter.Min.X, letter.Min.Y+2, color.Gray{60})
	_, err := testkit.Encode(Format, original, media.Still(flat))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "2 pixels are neither white nor the background", "(4, 17)", "reduce=nearest")
	_, sheet = sheetOf(testkit.Must(testkit.Encode(Format, original, media.Still(flat), "reduce=nearest")).Data)
	testkit.WantEqual(t, "the letter", look(sheet, letter), "###", "##.", ".#.")
}

func TestRegionsGrowToHoldWhatIsDrawnInTheirCells(t *testing.T) {
	original := testkit.Source("a.fnt", sample())
	_, sheet := sheetOf(sample())
	cell := image.Pt(4, 4)
	dot := func(code, x, y int) { sheet.SetColorIndex(cornerOf(code, cell).X+x, cornerOf(code, cell).Y+y, 1) }
	dot('A', 3, 2)
	dot(0xE9, 0, 1)
	_, err := testkit.Encode(Format, original, media.Still(sheet))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "the cell of 0x41", "regions=grow")

	again, drawn := sheetOf(testkit.Must(testkit.Encode(Format, original, media.Still(sheet), "regions=grow")).Data)
	testkit.WantEqual(t, "the wider glyph", look(drawn, again.Regions[0].Bounds), "###.", ".#..", ".#.#")
	testkit.WantEqual(t, "its neighbour", look(drawn, again.Regions[1].Bounds), "###", ".#.", ".#.")
	testkit.WantEqual(t, "the new glyph", look(drawn, again.Regions[10].Bounds), "..", "#.", "..")
	testkit.WantEqual(t, "its name", []string{again.Regions[10].Name}, "0xE9")

	dot('A', 0, 3) // between two rows
	_, err = testkit.Encode(Format, original, media.Still(sheet), "regions=grow")
	testkit.WantError(t, err, fault.ErrDoesNotFit, "(4, 19) belongs to no glyph")
}

func TestFontPastItsOffsetsIsRefused(t *testing.T) {
	picture := media.Still(image.NewPaletted(image.Rect(0, 0, 255, 255), inks))
	for code := range 10 {
		picture.Regions = append(picture.Regions, media.Region{Name: string(rune('0' + code)), Bounds: picture.Bounds()})
	}
	_, err := testkit.Encode(Format, nil, picture)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "0x08", "65535")
}

func FuzzFont(f *testing.F) { testkit.Fuzz(f, Format, sample()) }
