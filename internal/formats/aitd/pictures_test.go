package aitd_test

import (
	"bytes"
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/aitd/archive"
	"github.com/trowel/trowel/internal/formats/aitd/backdrop"
	"github.com/trowel/trowel/internal/formats/aitd/font"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func pictureOf(t *testing.T, f *format.Format, data []byte) *media.Picture {
	t.Helper()
	return testkit.Must(testkit.Decode[*media.Picture](t, f, testkit.Source("a", data)))
}

func TestDOSLayouts(t *testing.T) {
	pixels, palette := join([]byte{2, 0x20}, make([]byte, 63998)), filled(0x21, 768)
	for _, c := range []struct {
		data      []byte
		low, high uint32
	}{
		{pixels, 0x33333b, 0xdfb3a3},
		{join([]byte("VP"), palette, pixels), 0x212121, 0x212121},
		{join(pixels, palette), 0x33333b, 0x868686},
		{join(pixels, palette[1:], []byte{64}), 0x33333b, 0x212121},
		{join(palette, pixels, words(9)), 0x868686, 0x868686},
	} {
		img := indexed(pictureOf(t, backdrop.Format, c.data))
		testkit.WantEqual[color.Color](t, "the colours", []color.Color{img.At(0, 0), img.At(1, 0)}, testkit.RGB(c.low), testkit.RGB(c.high))
	}
}

func TestCutPicsGiveTheirWholePages(t *testing.T) {
	n := files{"a.PICS": corpus(t, "3do/narrow.pics")[:60000]}.open(t, "a.PICS")
	parts, err := n.Parts(n.Source())
	if testkit.WantError(t, err, fault.ErrDamaged, "no whole number of pages"); len(parts) != 1 {
		t.Errorf("there are %d parts", len(parts))
	}
}

func TestBackdropsComeBackByteForByte(t *testing.T) {
	all := contentsOf(archive.PAK, corpus(t, "game/CAMERA00.PAK"))
	for _, name := range []string{"one.bob", "one.pad", "narrow.pics"} {
		all = append(all, string(corpus(t, "3do/"+name)))
	}
	for i, data := range all {
		plain := media.Still(fit.Pixels(indexed(pictureOf(t, backdrop.Format, []byte(data)))))
		written := testkit.Must(testkit.Encode(backdrop.Format, testkit.Source("a", []byte(data)), plain))
		if string(written.Data) != data {
			t.Errorf("picture %d has changed", i)
		}
	}
}

func TestNewColourTakesAFreeEntry(t *testing.T) {
	page := func(pixel byte) []byte { // all its colours are equal
		return join(words(8, 8), filled(0x40, 768), filled(pixel, 64), filled(0xEE, 4096-836))
	}
	src := testkit.Source("a", join(page(1), page(255)))
	edited := fit.Pixels(indexed(pictureOf(t, backdrop.Format, page(0))))
	edited.SetNRGBA(1, 0, testkit.RGB(0x123456))
	edits, want := []format.Edit{format.EditOf(1, media.Still(edited))}, page(255)
	copy(want[4+3*254:], "\x12\x34\x56")
	want[772+1] = 254
	testkit.WantEqual(t, "the bytes", testkit.Must(testkit.EncodeEdits(backdrop.Format, src, edits)).Data, join(page(1), want)...)
	_, err := testkit.EncodeEdits(backdrop.Format, src, edits, "colors=keep")
	testkit.WantError(t, err, fault.ErrDoesNotFit, "#123456 at (1, 0)", "reduce=")
}

// speckles has so many colours, each of 6 bits a channel.
func speckles(random *rand.Rand, colours int) *image.NRGBA {
	img, shift := image.NewNRGBA(image.Rect(0, 0, 320, 200)), random.IntN(64)
	widen := func(v int) uint8 { return uint8(v%64<<2 | v%64>>4) }
	for i := range 64000 {
		c := random.IntN(colours)
		img.SetNRGBA(i%320, i/320, color.NRGBA{widen(c), widen(c / 64), widen(shift), 0xFF})
	}
	return img
}

func TestGeneratedBackdropsSurvive(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for layout, most := range map[string]int{"bob": 256, "pics": 256, "dos-vp": 256, "dos2": 240} {
		var original *format.Source
		for _, colours := range []int{most, 3, most} {
			img := speckles(random, colours)
			if layout == "dos2" && original != nil {
				_, err := testkit.Encode(backdrop.Format, original, media.Still(img))
				testkit.WantError(t, err, fault.ErrDoesNotFit, "colors=add")
			}
			written := testkit.Must(testkit.Encode(backdrop.Format, original, media.Still(img), "layout="+layout, "colors=add"))
			original = testkit.Source("a", written.Data)
			if !fit.Same(indexed(pictureOf(t, backdrop.Format, written.Data)), img) || written.Losses != nil {
				t.Errorf("%s, %d colours: the picture differs; lost: %q", layout, colours, written.Losses)
			}
		}
		_, err := testkit.Encode(backdrop.Format, original, media.Still(speckles(random, most+1)))
		testkit.WantError(t, err, fault.ErrDoesNotFit, "colours, and the limit is", "reduce=")
	}
}

func TestBackdropLosesColoursOnlyIfAsked(t *testing.T) {
	edit := media.Still(speckles(rand.New(rand.NewPCG(5, 6)), 300))
	for _, size := range []int{64000, 64768} {
		src := testkit.Source("a", make([]byte, size))
		_, err := testkit.Encode(backdrop.Format, src, edit)
		testkit.WantError(t, err, fault.ErrDoesNotFit, "reduce=")
		written := testkit.Must(testkit.Encode(backdrop.Format, src, edit, "reduce=nearest", "colors=add"))
		if len(written.Data) != size || len(written.Losses) != 1 {
			t.Errorf("%d bytes; lost: %q", len(written.Data), written.Losses)
		}
		_, err = testkit.Encode(backdrop.Format, src, media.Still(image.NewNRGBA(image.Rect(0, 0, 320, 240))))
		testkit.WantError(t, err, fault.ErrDoesNotFit, "must be 320 x 200")
	}
}

// smallFont has two rows, and the glyphs A and B of 3 and 7 pixels.
var smallFont = testkit.Bytes("A\x00\x02\x00\x02\x00", uint16(12), []byte{0b110_00000, 0b01_000000, 0b001_10000, 0},
	uint16(3<<12), uint16(7<<12|3))

func TestFontSheet(t *testing.T) {
	picture := decode[*media.Picture](t, files{"a": smallFont}.open(t, "a"))
	testkit.WantEqual(t, "the regions", picture.Regions,
		media.Region{Name: "0x41", Bounds: image.Rect(16, 0, 19, 2)}, media.Region{Name: "0x42", Bounds: image.Rect(32, 0, 39, 2)})
	var ink []image.Point
	for i, v := range indexed(picture).Pix {
		if v == 1 {
			ink = append(ink, image.Pt(i%256, i/256))
		}
	}
	testkit.WantEqual(t, "the ink", ink, image.Pt(16, 0), image.Pt(17, 0), image.Pt(38, 0), image.Pt(18, 1), image.Pt(32, 1))
	for _, original := range []*format.Source{nil, testkit.Source("a", smallFont)} {
		written := testkit.Must(testkit.Encode(font.Format, original, picture)).Data
		sameSize := func(a, b media.Region) bool { return a.Bounds.Size() == b.Bounds.Size() }
		if again := pictureOf(t, font.Format, written); !slices.EqualFunc(again.Regions, picture.Regions, sameSize) {
			t.Errorf("the regions are %v", again.Regions)
		} else if original != nil && !bytes.Equal(written, smallFont) {
			t.Errorf("the font has become %x", written)
		}
	}
}

func TestFontTakesNewWidthsAndGlyphs(t *testing.T) {
	src, picture := testkit.Source("a", smallFont), pictureOf(t, font.Format, smallFont)
	indexed(picture).SetColorIndex(30, 1, 1)
	indexed(picture).SetColorIndex(64, 0, 1)
	_, err := testkit.Encode(font.Format, src, picture)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "(64, 0) belongs to no glyph")
	picture.Regions = append(picture.Regions, media.Region{Name: "0x44", Bounds: image.Rect(64, 0, 66, 2)})
	picture.Regions[0].Bounds.Max.X = 32
	_, err = testkit.Encode(font.Format, src, picture)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "0x41 is 16 pixels wide, and the limit is 15")
	picture.Regions[0].Bounds.Max.X = 31
	again := pictureOf(t, font.Format, testkit.Must(testkit.Encode(font.Format, src, picture)).Data)
	testkit.WantEqual(t, "the regions", again.Regions, picture.Regions...)
	testkit.WantEqual(t, "the pixels", indexed(again).Pix, indexed(picture).Pix...)
}

func FuzzBackdrop(f *testing.F) {
	testkit.Fuzz(f, backdrop.Format, join(words(8, 8), make([]byte, 768+64)))
}

func FuzzPalette(f *testing.F) { testkit.Fuzz(f, backdrop.Palette, make([]byte, 768)) }

func FuzzFont(f *testing.F) { testkit.Fuzz(f, font.Format, smallFont) }
