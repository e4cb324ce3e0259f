package described

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"reflect"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/rawimage"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var red, green, blue = testkit.RGB(0xFF0000), testkit.RGB(0x00FF00), testkit.RGB(0x0000FF)

func still(width int, pixels ...color.NRGBA) *media.Picture {
	img := image.NewNRGBA(image.Rect(0, 0, width, len(pixels)/width))
	for i, c := range pixels {
		img.SetNRGBA(i%width, i/width, c)
	}
	return media.Still(img)
}

func wantPicture(t *testing.T, f *format.Format, src *format.Source, part int, want *media.Picture) {
	t.Helper()
	got := testkit.Must(testkit.Must(f.Parts(src))[part].Decode()).(*media.Picture).Frames[0].Image
	if !fit.Same(got, want.Frames[0].Image) {
		t.Errorf("part %d is %v, not %v", part, fit.Pixels(got), want.Frames[0].Image)
	}
}

func wantWritten(t *testing.T, f *format.Format, src *format.Source, m media.Media, want []byte) {
	t.Helper()
	if written, err := testkit.Encode(f, src, m); err != nil || !bytes.Equal(written.Data, want) {
		t.Errorf("got %q and %v, want %q", written.Data, err, want)
	}
}

func TestPictureWithPalette(t *testing.T) {
	f := reading(t, `width, height, colors = f.u8("width"), f.u8("height"), f.take(9)`,
		`picture(f.take((width + 1) // 2 * height), width, height, "4bit", colors, "vga", clear=0)`, `palette(colors, "vga")`)
	const colors = "\x00\x00\x3F\x3F\x00\x00\x00\x3F\x00"
	src := testkit.Source("a", big("\x03\x01", colors, "\x12\x00end"))
	wantPicture(t, f, src, 0, still(3, red, green, color.NRGBA{}))
	wantPicture(t, f, src, 1, still(3, blue, red, green))
	wantWritten(t, f, src, still(1, green, red, red), big("\x01\x03", colors, "\x20\x10\x10end"))
	_, err := testkit.Encode(f, src, still(3, red, red, testkit.RGB(0x808080)))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "reduce")
}

func TestEveryKindOfColourIsWrittenBack(t *testing.T) {
	for _, kind := range rawimage.KindNames() {
		if _, toColor := rawimage.Kind(kind); toColor != nil {
			f, want := reading(t, fmt.Sprintf(`picture(f, 3, 1, %q)`, kind)), still(3, red, green, blue)
			written := testkit.Must(testkit.Encode(f, testkit.Source("a", bytes.Repeat([]byte{0x15}, 12)), want))
			wantPicture(t, f, testkit.Source("a", written.Data), 0, want)
			_, err := testkit.Encode(f, testkit.Source("a", written.Data), still(1, red))
			testkit.WantError(t, err, fault.ErrDoesNotFit, "must be 3 x 1")
		}
	}
}

func TestSound(t *testing.T) {
	f := reading(t, `rate, loop = f.u16("rate"), f.u8("loop")`, `sound(f.take(2 * f.u8("frames")), rate, "s16le", loop_start=loop)`)
	src := testkit.Source("a", little(uint16(8000), "\x01\x02", uint16(5), uint16(6), "end"))
	sound := testkit.Must(testkit.Decode[*media.Sound](t, f, src))
	testkit.WantEqual(t, "the samples", testkit.Must(sound.Samples()), 5, 6)
	testkit.WantEqual(t, "the loops", sound.Loops, media.Loop{Start: 1, End: 2})
	longer := media.NewSound(8000, 1, []int16{7, 8, 9})
	longer.Loops = []media.Loop{{Start: 2, End: 3}}
	wantWritten(t, f, src, longer, little(uint16(8000), "\x02\x03", uint16(7), uint16(8), uint16(9), "end"))
}

func TestCuesWithoutFieldsAreRefused(t *testing.T) {
	for _, loop := range []string{"", `, loop_start=f.u8("start")`, `, loop_end=f.u8("end")`} {
		f, src := reading(t, `sound(f.at(1), 8000`+loop+`)`), testkit.Source("a", []byte("\x01abcd"))
		sound := media.NewSound(8000, 1, []int16{7, 8, 9, 10})
		sound.Loops = []media.Loop{{Start: 1, End: 3}}
		_, err := testkit.Encode(f, src, sound)
		testkit.WantError(t, err, fault.ErrDoesNotFit, "loop", "cues=drop")
		if written, err := testkit.Encode(f, src, sound, "cues=drop"); err != nil || len(written.Losses) == 0 {
			t.Errorf("got %+v and %v", written, err)
		}
	}
}

func TestText(t *testing.T) {
	f, src := reading(t, `text(f.take(f.u8("size")), "cp437")`), testkit.Source("a", big("\x02\x82\x00end"))
	if got := testkit.Must(testkit.Decode[*media.Text](t, f, src)).Content; got != "é" {
		t.Errorf("it is %q", got)
	}
	wantWritten(t, f, src, &media.Text{Content: "été"}, big("\x04\x82t\x82\x00end"))

	fixed, src := reading(t, `text(f.take(5))`), testkit.Source("a", big("ab\x00\x00\x00end"))
	wantWritten(t, fixed, src, &media.Text{Content: "wxyz"}, big("wxyz\x00end"))
	wantWritten(t, fixed, src, &media.Text{Content: "w"}, big("w\x00\x00\x00\x00end"))
}

func TestTableAndFacts(t *testing.T) {
	f := reading(t, `fact("version", f.u8("version"))`, `table(["name", "cost"], [[f.string("name"), f.s8("cost")] for _ in range(2)])`)
	src := testkit.Source("a", big("\x07axe\x00\x05bow\x00\xFF"))
	want := &media.Table{Columns: []string{"name", "cost"}, Rows: [][]any{{"axe", int64(5)}, {"bow", int64(-1)}}}
	if got := testkit.Must(testkit.Decode[*media.Table](t, f, src)); !reflect.DeepEqual(got, want) {
		t.Errorf("it is %v", got)
	}
	if facts := testkit.Must(f.Describe(src)); facts["version"] != int64(7) {
		t.Errorf("the facts are %v", facts)
	}
}

func builtInNamed(id string) *format.Format {
	return BuiltIn[slices.IndexFunc(BuiltIn, func(f *format.Format) bool { return f.ID == id })]
}

// A packed row of 4 bits that repeats index 1 three times.
const packedRow = "\x00\xC2\x10\x00\x00\x00\x00\x00"

var sixteenColours = padded(big(uint16(0), uint16(0x7C00), uint16(0x03E0)), 32)

// loaf has three cels of one row. The first has a palette of its own, and the others share one.
func loaf() []byte {
	record := big(0x3FEE4720, 3, 2, 3, 1, len(packedRow))
	return big("LOAF", 2, 4, 0, 0, 0, 1, 1, 0, 2, 1, 0, -1, 0, 0, 3, record, record, record,
		packedRow, packedRow, packedRow, 2, 64, sixteenColours, sixteenColours, 16, 16)
}

func TestEditedWallGoesBackIntoItsLOAF(t *testing.T) {
	f, src := builtInNamed("loaf"), testkit.Source("a", loaf())
	wall := still(9, slices.Repeat([]color.NRGBA{blue, green, red}, 12)...)
	edited := testkit.Source("a", testkit.Must(testkit.Encode(f, src, wall)).Data)
	wantPicture(t, f, edited, 0, wall)
	wantPicture(t, f, edited, 1, still(3, red, red, red))
	if record := edited.Head()[64:88]; !bytes.Equal(record[12:20], big(9, 4)) || edited.Size() <= src.Size() {
		t.Errorf("the record is %x in a file of %d bytes", record, edited.Size())
	}

	_, err := testkit.EncodeEdits(f, src, []format.Edit{format.EditOf(1, wall)})
	testkit.WantError(t, err, fault.ErrDoesNotFit, "0001", "reduce")
	written := testkit.Must(testkit.EncodeEdits(f, src, []format.Edit{format.EditOf(1, still(2, green, red))}))
	wantPicture(t, f, testkit.Source("a", written.Data), 1, still(2, green, red))
	wantPicture(t, f, testkit.Source("a", written.Data), 2, still(3, red, red, red))
}

func TestCelsOfALongLOAFKeepTheirNumbers(t *testing.T) {
	const count = 10_001
	records := bytes.Repeat(big(0x3FEE4720, 3, 2, 3, 1, 0), count)
	parts := testkit.Must(builtInNamed("loaf").Parts(testkit.Source("a", big("LOAF", 2, 0, count, records, 0, 0))))
	testkit.WantEqual(t, "the names", []string{parts[7].Name, parts[count-1].Name}, "0007", "10000")
}

func font() []byte {
	table := bytes.Repeat(big(0x200), 128)
	copy(table[4*'A':], big(0x20C))
	return big(table, 3, 0, 0, 3, packedRow)
}

func starFighter() []byte {
	return big(8, 92, 0x800080, 0x3FAE4300, padded(sixteenColours, 64), 3, packedRow, padded(sixteenColours, 64))
}

func wad() []byte { return little("PWAD", 2, 15, "abc", 0, 0, named(1, 8), 12, 3, named(2, 8)) }

func TestBuiltInsFitOnlyTheirOwnFiles(t *testing.T) {
	files := map[string][]byte{"loaf": loaf(), "manor-font": font(), "star-fighter-cels": starFighter(), "wad": wad(),
		"a text": big("PWAD files add to the game.\n"), "a table": bytes.Repeat(big(0x200), 200), "offsets": big(8, 12, 1, 2, 3)}
	for _, f := range BuiltIn {
		for id, data := range files {
			if fits := f.Probe(testkit.Source("Game.x", data)).Score > 0; fits != (id == f.ID) {
				t.Errorf("%s fits %s: %v", f.ID, id, fits)
			}
		}
	}
	wantContents(t, contents(t, builtInNamed("wad"), testkit.Source("a", wad())), nil, []byte("abc"))
	wantPicture(t, builtInNamed("star-fighter-cels"), testkit.Source("Game.x", starFighter()), 0, still(3, red, red, red))
	grey := testkit.RGB(0x101010)
	wantPicture(t, builtInNamed("manor-font"), testkit.Source("a", font()), 0, still(3, grey, grey, grey))
}

func TestBuiltInsAreAsIfLoadedWhole(t *testing.T) {
	for _, f := range BuiltIn {
		whole := load(t, string(testkit.Must(builtinFiles.ReadFile("builtin/"+f.ID+".star"))))
		summary := func(f *format.Format) string {
			return fmt.Sprint(f.ID, f.Kind, f.Options, f.Members == nil, f.Parts == nil)
		}
		if summary(f) != summary(whole) {
			t.Errorf("%s is not %s", summary(f), summary(whole))
		}
	}
}

func FuzzBuiltIns(f *testing.F) {
	for i, seed := range [][]byte{loaf(), font(), starFighter(), wad()} {
		f.Add(uint(i), seed)
	}
	f.Fuzz(func(t *testing.T, which uint, data []byte) {
		testkit.Exercise(t, BuiltIn[which%uint(len(BuiltIn))], testkit.Source("fuzz", data))
	})
}
