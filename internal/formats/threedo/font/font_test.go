package font

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

// file has the one glyph "A", of 6 x 3 pixels.
func file(depth int, packets string) []byte {
	return testkit.Bytes("FONT", 88+len(packets), 0, 0, 3, 6, depth, 65, 65, 1, 3, 0, 0, 84, 4, 88, len(packets), 0, 0, 0, 0, 6, packets)
}

// Each skips a row, draws 1, 2 and a run of four 7s, and copies that row.
var threeBits, fiveBits = file(3, "\x18\x01\x4A\x27\x10\x98"), file(5, "\x40\x01\x00\x22\x20\x87\x10\x30")

func glyphs(picture *media.Picture) map[string]string {
	looks := make(map[string]string)
	for _, region := range picture.Regions {
		looks[region.Name] = look(picture.Frames[0].Image.(*image.Paletted).SubImage(region.Bounds).(*image.Paletted))
	}
	return looks
}

func TestPackets(t *testing.T) {
	for _, data := range [][]byte{threeBits, fiveBits} {
		const row = "\x01\x02\x07\x07\x07\x07"
		if got := glyphs(testkit.Must(decode(testkit.Source("a", data))))["0x41"]; got != "\x06\x00\x00\x00\x00\x00\x00"+row+row {
			t.Errorf("the glyph is %x", got)
		}
		_, err := decode(testkit.Source("a", data[:len(data)-2]))
		testkit.WantError(t, err, fault.ErrDamaged, "glyph 0x41")
	}
}

func TestCorpusFontsAreWrittenAsTheSDKWroteThem(t *testing.T) {
	for _, name := range []string{"example.font", "sample.font", "sans_serif_14.font"} {
		data := testkit.CorpusFile(t, "3do-images/sdk/"+name)
		picture := testkit.Must(decode(testkit.Source(name, data)))
		picture.Frames[0].Image = fit.Pixels(picture.Frames[0].Image) // an editor may drop the palette
		if written, err := testkit.Encode(Format, testkit.Source(name, data), picture); err != nil || !bytes.Equal(written.Data, data) {
			t.Errorf("%s became other bytes: %v", name, err)
		}
	}
}

func TestGeneratedGlyphsSurviveAndStartOnWords(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	for n := range 60 {
		original, depth := [][]byte{threeBits, fiveBits}[n%2], 3+n%2*2
		sheet := image.NewPaletted(image.Rect(0, 0, 200, 1+random.IntN(12)), palette(depth))
		picture := media.Still(sheet)
		for i := range 4 {
			area := image.Rect(50*i, 0, 50*i+1+random.IntN(50), sheet.Rect.Dy())
			picture.Regions = append(picture.Regions, media.Region{Name: fmt.Sprintf("0x%02X", 0x30+i*70), Bounds: area})
			value, change := 0, []int{1, 4, 60}[random.IntN(3)]
			for at := range area.Dx() * area.Dy() {
				if random.IntN(change) == 0 {
					value = random.IntN(1<<depth) * random.IntN(2)
				}
				sheet.SetColorIndex(area.Min.X+at%area.Dx(), at/area.Dx(), uint8(value))
			}
		}
		data := testkit.Must(testkit.Encode(Format, testkit.Source("a", original), picture)).Data
		back := testkit.Must(decode(testkit.Source("a", data)))
		for i, region := range picture.Regions {
			if !fit.Same(sheet.SubImage(region.Bounds), back.Frames[0].Image.(*image.Paletted).SubImage(back.Regions[i].Bounds)) ||
				binary.BigEndian.Uint32(data[84+4*70*i:])>>10%4 != 0 {
				t.Fatalf("case %d: glyph %s differs, or starts within a word", n, region.Name)
			}
		}
	}
}

func TestEditsThatDoNotFit(t *testing.T) {
	white := color.NRGBA{0xFF, 0xFF, 0xFF, 0xFF}
	for want, edit := range map[string]func(*image.NRGBA, *media.Picture){
		"(1, 1) lies outside every glyph": func(img *image.NRGBA, _ *media.Picture) { img.SetNRGBA(1, 1, white) },
		"reduce=nearest":                  func(img *image.NRGBA, _ *media.Picture) { img.SetNRGBA(8, 1, color.NRGBA{R: 9, A: 0xFF}) },
		"character code":                  func(_ *image.NRGBA, p *media.Picture) { p.Regions[0].Name = "A" },
		"limit is 255":                    func(_ *image.NRGBA, p *media.Picture) { p.Regions[0].Bounds.Max.X += 300 },
		"not within the sheet":            func(_ *image.NRGBA, p *media.Picture) { p.Regions[0].Bounds.Max.Y += 9 },
		".sheet.json":                     func(_ *image.NRGBA, p *media.Picture) { p.Regions = nil },
	} {
		picture := testkit.Must(decode(testkit.Source("a", threeBits)))
		img := fit.Pixels(picture.Frames[0].Image)
		picture.Frames[0].Image = img
		edit(img, picture)
		_, err := testkit.Encode(Format, testkit.Source("a", threeBits), picture)
		testkit.WantError(t, err, fault.ErrDoesNotFit, want)
	}
}

func FuzzFont(f *testing.F) { testkit.Fuzz(f, Format, threeBits, fiveBits) }
