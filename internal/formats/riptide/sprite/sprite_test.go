package sprite

import (
	"bytes"
	"image"
	"image/color"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

var twoFrames = []byte{2, 2, 1, 0, 8, 1, 1, 32}

func TestTheBuiltInPalette(t *testing.T) {
	frames := testkit.Must(decode(testkit.Source("a", twoFrames))).Frames
	got := append(testkit.Pixels(frames[0].Image), testkit.Pixels(frames[1].Image)...)
	if string(got) != "\x00\x00\x00\x00\x55\x55\x55\xFF\xFF\x00\x00\xFF" {
		t.Errorf("the pixels are %x", got)
	}
}

func TestProbeNeedsTheNameAndTheExactSize(t *testing.T) {
	for name, file := range map[string][]byte{"a.bin": twoFrames, "long.l": append(twoFrames[:8:8], 0),
		"short.l": twoFrames[:7], "scan.l": []byte("%%\n[0-9]+ return NUMBER;\n")} {
		if probe(testkit.Source(name, file)).Score > 0 {
			t.Errorf("%s is taken", name)
		}
	}
	if probe(testkit.Source("a.L", twoFrames)).Score == 0 {
		t.Error("a sprite is refused")
	}
}

func TestACutFileGivesItsWholeFrames(t *testing.T) {
	picture, err := decode(testkit.Source("a", twoFrames[:7]))
	if testkit.WantError(t, err, fault.ErrDamaged, "frame pixels at offset 7"); len(picture.Frames) != 1 {
		t.Errorf("%d frames are left", len(picture.Frames))
	}
}

func TestAnySpriteIsWrittenBackExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		file := []byte{byte(1 + random.IntN(maxFrames))}
		for range file[0] {
			width, height := 1+random.IntN(maxSide), 1+random.IntN(3)
			file = append(file, byte(width), byte(height))
			for range width * height {
				file = append(file, byte(random.Uint32()))
			}
		}
		original := testkit.Source("a", file)
		picture := testkit.Must(decode(original))
		for i, frame := range picture.Frames { // as an editor that drops the palette saves it
			picture.Frames[i].Image = &image.NRGBA{Pix: testkit.Pixels(frame.Image), Stride: 4 * frame.Image.Bounds().Dx(),
				Rect: frame.Image.Bounds()}
		}
		if !bytes.Equal(testkit.Must(testkit.Encode(Format, original, picture)).Data, file) {
			t.Fatal("the bytes differ")
		}
	}
}

func TestWhatDoesNotFit(t *testing.T) {
	dot := image.NewNRGBA(image.Rect(0, 0, 1, 1))
	dot.Set(0, 0, color.NRGBA{0xFE, 0, 0, 0xFF})
	for want, frames := range map[string][]media.Frame{
		"takes 16":       slices.Repeat([]media.Frame{{Image: dot}}, 17),
		"255 a side":     {{Image: image.NewNRGBA(image.Rect(0, 0, 256, 1))}},
		"reduce=nearest": {{Image: dot}},
	} {
		_, err := testkit.Encode(Format, nil, &media.Picture{Frames: frames})
		testkit.WantError(t, err, fault.ErrDoesNotFit, want)
	}
	moved := &media.Picture{Frames: []media.Frame{{Image: dot}, {Image: dot, Offset: image.Pt(1, 0)}}}
	got := testkit.Must(testkit.Encode(Format, nil, moved, "reduce=nearest"))
	if !bytes.Equal(got.Data, []byte{2, 1, 1, 32, 2, 1, 0, 32}) || len(got.Losses) == 0 {
		t.Errorf("got %+v", got)
	}
}

func FuzzSprite(f *testing.F) { testkit.Fuzz(f, Format, twoFrames) }
