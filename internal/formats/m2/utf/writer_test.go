package utf

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/codec/texel"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/compose"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func same(a, b image.Image) bool {
	return a.Bounds() == b.Bounds() && bytes.Equal(testkit.Pixels(a), testkit.Pixels(b))
}

func edited(data []byte, part int, img image.Image, settings ...string) (testkit.Written, error) {
	edits := []format.Edit{format.EditOf(part, media.Still(img))}
	return testkit.EncodeEdits(Format, testkit.Source("t.utf", data, settings...), edits, settings...)
}

// noise returns runs of colours that a format holds exactly.
func noise(random *rand.Rand, f texel.Format, width, height int) *image.NRGBA {
	colors := make([]color.NRGBA, 1<<f.ColorDepth())
	for i := range colors {
		colors[i] = texel.FromWord(random.Uint32()).NRGBA
	}
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	var c color.NRGBA
	for i := range width * height {
		if i == 0 || random.IntN(3) == 0 {
			c = colors[random.IntN(len(colors))]
			if kept := f.Keep(texel.FromWord(random.Uint32())); f.Direct() {
				if c = kept.NRGBA; f.AlphaDepth() == 0 {
					c.A = 0xFF
				}
			} else if f.AlphaDepth() > 0 {
				c.A = kept.A
			}
		}
		img.SetNRGBA(i%width, i/width, c)
	}
	return img
}

func TestEveryFormatSurvivesEncoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range texelsOption.Choices[1:] {
		f := legal[slices.IndexFunc(legal, func(f texel.Format) bool { return formatName(f) == name })]
		for levels := 1; levels <= 4; levels++ {
			img := noise(random, f, (1+random.IntN(9))<<(levels-1), (1+random.IntN(9))<<(levels-1))
			settings := []string{"texels=" + name, fmt.Sprint("levels=", levels), fmt.Sprint("compress=", f.Indexed() && levels%2 == 0)}
			written, err := testkit.Encode(Format, nil, media.Still(img), settings...)
			if err != nil || len(written.Losses) > 0 {
				t.Fatalf("%s: %v %q", settings, err, written.Losses)
			}
			if got := pictures(t, written.Data, "mip=all"); len(got) != levels || !same(got[0], img) {
				t.Errorf("%s: it decodes to another picture", settings)
			}
			// A picture of other colours and another size takes its place.
			next := noise(random, f, 8*(1+random.IntN(3)), 8)
			if written, err = edited(written.Data, 0, next); err != nil {
				t.Fatalf("%s: %v", settings, err)
			}
			if got := pictures(t, written.Data, "mip=all"); len(got) != levels || !same(got[0], next) {
				t.Errorf("%s: the replacement decodes to another picture", settings)
			}
		}
	}
}

func TestANewFileByteByByte(t *testing.T) {
	img := image.NewNRGBA(image.Rect(0, 0, 3, 1))
	img.SetNRGBA(0, 0, red)
	img.SetNRGBA(1, 0, clearBlue)
	img.SetNRGBA(2, 0, red)
	want := chunk("FORM", "TXTR", header(0, 3, 1, 0x0401, 1), chunk("M2PI", 0, 0, 0x7FFF0000, 0x000000FF),
		chunk("M2TA", 0, 7, 2, 5, 2, 6, 2, 0, 2, 1, 2, 2, 3), chunk("M2TD", uint16(1), uint16(0), 8, 0b010<<29))
	if got := testkit.Must(testkit.Encode(Format, nil, media.Still(img))).Data; !bytes.Equal(got, want) {
		t.Errorf("got  %x\nwant %x", got, want)
	}
	two := &media.Picture{Frames: []media.Frame{{Image: img}, {Image: img}}}
	if got := testkit.Must(testkit.Encode(Format, nil, two)).Data; !bytes.Equal(got, chunk("CAT ", "TXTR", want, want)) {
		t.Errorf("the bundle is %x", got)
	}
}

func TestTheCorpusTakesEdits(t *testing.T) {
	for _, row := range testkit.Rows(t, "m2-textures") {
		data := testkit.Must(os.ReadFile(row.File))
		before := pictures(t, data)
		part := len(before) / 2
		if written, err := edited(data, part, compose.NRGBA(before[part])); err != nil || !bytes.Equal(written.Data, data) {
			t.Errorf("%s: with no change it is not the same file: %v", row.Name, err)
		}
		fresh := testkit.Must(testkit.Encode(Format, nil, media.Still(before[part])))
		if len(fresh.Losses) > 0 && !strings.Contains(row.Name, "alpha4") ||
			len(fresh.Losses) == 0 && !bytes.Equal(compose.NRGBA(pictures(t, fresh.Data)[0]).Pix, compose.NRGBA(before[part]).Pix) {
			t.Errorf("%s: a new file holds another picture; %q", row.Name, fresh.Losses)
		}

		edit := compose.NRGBA(before[part])
		for i := range len(edit.Pix) / 8 * 4 {
			edit.Pix[i] = edit.Pix[len(edit.Pix)-4+i%4] // the upper half takes the last pixel's colour
		}
		written, err := edited(data, part, edit)
		if err != nil {
			t.Errorf("%s: %v", row.Name, err)
			continue
		}
		before[part] = edit
		for i, img := range pictures(t, written.Data) {
			if !same(img, before[i]) && (i == part || len(written.Warnings) == 0) {
				t.Errorf("%s: after an edit of picture %d, picture %d is wrong", row.Name, part, i)
			}
		}
		if f, _ := readFile(testkit.Source("t", data)); f.textures[0].format&texel.HasSSB != 0 && f.textures[0].format.ColorDepth() > 0 &&
			!same(pictures(t, data, "plane=ssb")[0], pictures(t, written.Data, "plane=ssb")[0]) {
			t.Errorf("%s: the source select bits changed", row.Name)
		}
	}
}

func TestAnEditReachesSmallerLevelsOnlyWhereItLies(t *testing.T) {
	data := corpusFile(t, "sdk/leaf.utf")
	before := pictures(t, data, "mip=all")
	edit := compose.NRGBA(before[0])
	for i := range 64 {
		edit.SetNRGBA(i%8, i/8, red)
	}
	after := pictures(t, testkit.Must(edited(data, 0, edit, "reduce=nearest")).Data, "mip=all")
	want := compose.NRGBA(before[3])
	if want.Set(0, 0, after[0].At(0, 0)); !same(after[3], want) || same(after[3], before[3]) {
		t.Error("level 3 should differ in its first pixel alone")
	}
}

func TestOtherPlanesCanBeEdited(t *testing.T) {
	for _, plane := range []string{"plane=opaque", "plane=ssb"} {
		data := corpusFile(t, "sdk/alexface.utf")
		edit := compose.NRGBA(pictures(t, data, plane)[0])
		for i := range len(edit.Pix) {
			edit.Pix[i] = ^edit.Pix[i] | byte(i%4/3*0xFF)
		}
		written := testkit.Must(edited(data, 0, edit, plane)).Data
		if !same(pictures(t, written, plane)[0], edit) || compose.NRGBA(pictures(t, written)[0]).Opaque() {
			t.Errorf("%s: the edit or the alpha is lost", plane)
		}
	}
}

func TestCompressionBeatsTheSDKsOverall(t *testing.T) {
	var ours, theirs int64
	for _, name := range []string{"sdk/StorMgr.utf", "sdk/StorMgr-Title.utf"} {
		data := corpusFile(t, name)
		for _, img := range pictures(t, data) {
			written := testkit.Must(testkit.Encode(Format, nil, media.Still(img), "compress=true")).Data
			if !same(pictures(t, written)[0], img) {
				t.Fatalf("%s: it decodes to another picture", name)
			}
			ours += testkit.Must(readFile(testkit.Source("t", written))).textures[0].levels[0].size
		}
		for _, texture := range testkit.Must(readFile(testkit.Source("t", data))).textures {
			theirs += texture.levels[0].size
		}
	}
	if ours > theirs {
		t.Errorf("the texels take %d bytes, and the SDK's %d", ours, theirs)
	}
}

func TestRefusals(t *testing.T) {
	many := noise(rand.New(rand.NewPCG(3, 4)), rgba, 64, 64)
	_, err := edited(twoLevels, 0, many)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "has room for", "reduce=nearest")
	for _, reduce := range []string{"reduce=nearest", "reduce=dither"} {
		if written := testkit.Must(edited(corpusFile(t, "sdk/cow.utf"), 0, many, reduce)); len(written.Losses) == 0 ||
			pictures(t, written.Data)[0].Bounds() != many.Rect {
			t.Errorf("%s: the losses are %q", reduce, written.Losses)
		}
	}
	_, err = edited(twoLevels, 0, image.NewNRGBA(image.Rect(0, 0, 3, 2)))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "multiple of 2")
	_, err = edited(corpusFile(t, "sdk/three.utf"), 1, image.NewNRGBA(image.Rect(0, 0, 8, 8)))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "001", "must be")
	_, err = edited(corpusFile(t, "sdk/oxford.utf"), 0, many)
	testkit.WantError(t, err, fault.ErrDoesNotFit, "transparent")
	_, err = testkit.Encode(Format, nil, media.Still(many), "texels=rgb888", "compress=true")
	testkit.WantError(t, err, fault.ErrDoesNotFit, "texels=index8")
}

func FuzzReplace(f *testing.F) {
	f.Add(twoLevels, uint8(4), uint8(2))
	f.Fuzz(func(t *testing.T, data []byte, width, height uint8) {
		if parts, _ := Format.Parts(testkit.Source("t", data)); len(parts) == 0 {
			return
		}
		img := noise(rand.New(rand.NewPCG(5, 6)), rgba, int(width%16)+1, int(height%16)+1)
		if written, err := edited(data, 0, img, "reduce=nearest"); err == nil && pictures(t, written.Data)[0].Bounds() != img.Rect {
			t.Error("the size is not the edit's")
		}
	})
}
