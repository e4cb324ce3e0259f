package screen

import (
	"bytes"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func read(t *testing.T, f *format.Format, data []byte, settings ...string) *image.NRGBA {
	t.Helper()
	picture, err := testkit.Decode[*media.Picture](t, f, testkit.Source("a", data, settings...))
	if err != nil {
		t.Fatal(err)
	}
	return fit.Pixels(picture.Frames[0].Image)
}

func replace(f *format.Format, original []byte, img image.Image, settings ...string) (testkit.Written, error) {
	return testkit.Encode(f, testkit.Source("a", original), media.Still(img), settings...)
}

// imag has 2 x 2 pixels.
func imag(order byte, pixels string, more ...any) []byte {
	header := testkit.Bytes("IMAG", 28, 2, 2, 4, "\x10\x03\x01\x00\x00\x00", order, byte(0))
	return testkit.Bytes(header, "PDAT", 8+len(pixels), pixels, testkit.Bytes(more...))
}

func banner(after string) []byte {
	return testkit.Bytes(bannerMagic, 8, uint16(2), uint16(2), "\x10\x00\x00\x00\x00\x00\x00\x00", red+green+blue+white, after)
}

const red, green, blue, white = "\x7C\x00", "\x03\xE0", "\x00\x1F", "\xFF\xFF"

// tables has a record for each row, in which entry n is the grey of level n.
func tables(rows int) []byte {
	record := make([]byte, tableRecordLead)
	for n := range 36 {
		record = append(record, testkit.Bytes(map[bool]int{true: n * 0x01010101, false: 0xE1000000}[n < 32])...)
	}
	return testkit.Bytes("VDL ", 12+rows*tableRecordSize, rows, bytes.Repeat(record, rows))
}

func TestOrders(t *testing.T) {
	for order, pixels := range []string{red + blue + green + white, red + green + blue + white, green + red + white + blue} {
		img := read(t, IMAG, imag(byte(order), pixels))
		if string(img.Pix) != "\xFF\x00\x00\xFF\x00\x00\xFF\xFF\x00\xFF\x00\xFF\xFF\xFF\xFF\xFF" {
			t.Errorf("order %d gives %x", order, img.Pix)
		}
		img.SetNRGBA(1, 1, color.NRGBA{A: 0xFF})
		want := imag(byte(order), strings.Replace(pixels, white, "\x80\x00", 1)) // bit 15 stays
		if got := testkit.Must(replace(IMAG, imag(byte(order), pixels), img)).Data; !bytes.Equal(got, want) {
			t.Errorf("order %d is written as %x", order, got)
		}
	}
}

func TestARefusedHeaderIsNotUsedForPixelsBeforeIt(t *testing.T) {
	file := imag(z24+1, red+green+blue+white)
	src := testkit.Source("a", slices.Concat(file[28:], file[:28]))
	facts, err := IMAG.Describe(src)
	testkit.WantError(t, err, fault.ErrUnsupported, "pixel order is 4")
	if picture, _ := decodeIMAG(src); facts != nil || picture != nil {
		t.Errorf("it gives the facts %v and the picture %v", facts, picture)
	}
}

func TestGeneratedScreensSurvive(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	for n := range 100 {
		layout := []string{"linear", "lrform", "z24"}[n%3]
		img := image.NewNRGBA(image.Rect(0, 0, 1+random.IntN(40), 1+random.IntN(9)))
		for i := range len(img.Pix) / 4 {
			if rgb555.Put(img.Pix[4*i:], uint16(random.Uint32())); layout == "z24" {
				img.Pix[4*i+i%3] = uint8(random.Uint32())
			}
		}
		for _, f := range []*format.Format{IMAG, Banner}[:2-n%3/2] {
			written := testkit.Must(testkit.Encode(f, nil, media.Still(img), "layout="+layout))
			var settings []string
			if len(written.Warnings) > 0 { // noise may look like either order
				settings = []string{"order=linear"}
			}
			if !fit.Same(read(t, f, written.Data, settings...), img) || len(written.Losses) > 0 || len(written.Data)%4 != 0 {
				t.Fatalf("%s in %s at %v comes back different: %q", f.ID, layout, img.Rect, written.Losses)
			}
		}
	}
}

// TestCorpusScreensTakeAnEdit mirrors some rows, which needs no new level in a colour table.
func TestCorpusScreensTakeAnEdit(t *testing.T) {
	for _, row := range testkit.Rows(t, "3do-images") {
		f := map[string]*format.Format{"imag": IMAG, "banner": Banner, "vram": VRAM}[row.Format]
		if f == nil {
			continue
		}
		data := testkit.Must(os.ReadFile(row.File))
		img := read(t, f, data)
		for y, width := img.Rect.Dy()/2, img.Rect.Dx(); y < img.Rect.Dy()/2+2; y++ {
			for x := range width / 2 {
				left, right := img.NRGBAAt(x, y), img.NRGBAAt(width-1-x, y)
				img.SetNRGBA(x, y, right)
				img.SetNRGBA(width-1-x, y, left)
			}
		}
		written, err := replace(f, data, img)
		if err != nil || len(written.Data) != len(data) || !bytes.Equal(read(t, f, written.Data).Pix, img.Pix) {
			t.Fatalf("%s comes back different: %v", row.Name, err)
		}
		changed := 0
		for i := range data {
			changed += min(int(data[i]^written.Data[i]), 1)
		}
		if changed > 2*img.Stride {
			t.Errorf("%s: %d bytes changed", row.Name, changed)
		}
	}
}

func TestNewLevelsTakeFreeEntriesOfTheColourTables(t *testing.T) {
	original := imag(1, red+green+blue+white, tables(2))
	img := read(t, IMAG, original)
	img.SetNRGBA(0, 1, color.NRGBA{201, 102, 53, 0xFF})
	if written := testkit.Must(replace(IMAG, original, img)); !fit.Same(read(t, IMAG, written.Data), img) {
		t.Errorf("the pixels are %v", read(t, IMAG, written.Data).Pix)
	}
	_, err := replace(IMAG, original, testkit.Card(1))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "7 rows", "must have 2")
	deep := testkit.Must(replace(IMAG, original, img, "layout=z24"))
	if testkit.Must(chunks.Split(deep.Data)).First("VDL ") != nil || len(deep.Warnings) != 1 {
		t.Errorf("z24 keeps the tables, or warns %q", deep.Warnings)
	}

	sky := testkit.CorpusFile(t, "3do-images/sdk/sky.VDL")
	img = read(t, IMAG, sky)
	for x := range 256 {
		img.SetNRGBA(x, 9, color.NRGBA{uint8(x), 0, 0, 0xFF})
	}
	_, err = replace(IMAG, sky, img)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "32 levels", "reduce=nearest")
	if near := testkit.Must(replace(IMAG, sky, img, "reduce=nearest")); len(near.Losses) != 1 ||
		!bytes.Equal(read(t, IMAG, near.Data).Pix[10*img.Stride:], img.Pix[10*img.Stride:]) {
		t.Errorf("other rows changed, or the losses are %q", near.Losses)
	}
}

func TestEditsThatTheGameMayNotTake(t *testing.T) {
	signed := banner(strings.Repeat("s", signatureSize))
	img := read(t, Banner, signed)
	if same := testkit.Must(replace(Banner, signed, img)); !bytes.Equal(same.Data, signed) || len(same.Warnings) > 0 {
		t.Errorf("with no edit it changes, or warns %q", same.Warnings)
	}
	slices.Reverse(img.Pix[:3])
	if notes := testkit.Must(replace(Banner, signed, img)).Notes; len(notes) != 1 || !strings.Contains(notes[0], "signature") {
		t.Errorf("the notes are %q", notes)
	}
	img.SetNRGBA(1, 0, color.NRGBA{})
	_, err := replace(Banner, signed, img)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "transparent", "(1, 0)")
	_, err = replace(VRAM, make([]byte, 320*240*2), img)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "2 x 2", "320 x 240")
}

func FuzzIMAG(f *testing.F) {
	testkit.Fuzz(f, IMAG, imag(1, red+green+blue+white, tables(2)), imag(z24, strings.Repeat(red, 8)))
}

func FuzzBanner(f *testing.F) { testkit.Fuzz(f, Banner, banner("")) }

func FuzzVRAM(f *testing.F) { testkit.Fuzz(f, VRAM, bytes.Repeat([]byte(red+green+blue), 320*80)) }
