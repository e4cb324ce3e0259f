package gif

import (
	"bytes"
	"image"
	"image/color"
	"image/gif"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func read(data []byte) (*media.Picture, error) { return Read(data, testkit.Budget()) }

// patches is a row of three pixels: all 1, then 2 in the middle three times, each disposed of in another way.
func patches() []byte {
	palette := color.Palette{color.NRGBA{}, color.Gray{1}, color.Gray{2}}
	patch := func(from int, indices ...uint8) *image.Paletted {
		return &image.Paletted{Pix: indices, Stride: len(indices), Rect: image.Rect(from, 0, from+len(indices), 1), Palette: palette}
	}
	var file bytes.Buffer
	patches := []*image.Paletted{patch(0, 1, 1, 1), patch(1, 2, 0), patch(0, 2), patch(2, 2)}
	gif.EncodeAll(&file, &gif.GIF{Image: patches, Delay: []int{5, 5, 5, 5},
		Disposal: []byte{gif.DisposalNone, gif.DisposalPrevious, gif.DisposalBackground, gif.DisposalNone}})
	return file.Bytes()
}

func TestPatchesBecomeWholeFrames(t *testing.T) {
	picture := testkit.Must(read(patches()))
	for n, want := range [][3]byte{{1, 1, 1}, {1, 2, 1}, {2, 1, 1}, {0, 1, 2}} {
		if p := testkit.Pixels(picture.Frames[n].Image); [3]byte{p[0], p[4], p[8]} != want || picture.Frames[n].Duration != time.Second/20 {
			t.Errorf("frame %d is %v for %v", n, p, picture.Frames[n].Duration)
		}
	}
	_, err := read(patches()[:60])
	testkit.WantError(t, err, fault.ErrDamaged)
}

func TestWhatIsWrittenComesBack(t *testing.T) {
	frames := []*image.NRGBA{testkit.Card(1), testkit.Card(2)}
	frames[1].SetNRGBA(4, 3, color.NRGBA{})
	var file bytes.Buffer
	if _, err := Write(&file, 2, func(n int) (image.Image, time.Duration, error) { return frames[n], time.Second / 10, nil }); err != nil {
		t.Fatal(err)
	}
	picture := testkit.Must(read(file.Bytes()))
	for n, want := range frames {
		if !bytes.Equal(testkit.Pixels(picture.Frames[n].Image), want.Pix) {
			t.Errorf("frame %d differs", n)
		}
	}
}

func FuzzGIF(f *testing.F) { testkit.FuzzReader(f, read, patches()) }

func TestEveryFrameCountsAgainstTheBudget(t *testing.T) {
	frame := "!\xF9\x04\x00\x00\x00\x00\x00" + ",\x00\x00\x00\x00\x01\x00\x01\x00\x80rgbRGB\x02\x02\x44\x01\x00"
	_, err := read([]byte("GIF89a\xD0\x07\xD0\x07\x80\x00\x00rgbRGB" + frame + frame + ";"))
	testkit.WantError(t, err, fault.ErrLimit)
}

func TestFramesWithoutADelayAreTimedAsInBrowsers(t *testing.T) {
	frame := image.NewPaletted(image.Rect(0, 0, 1, 1), color.Palette{color.Black})
	var file bytes.Buffer
	gif.EncodeAll(&file, &gif.GIF{Image: []*image.Paletted{frame, frame, frame}, Delay: []int{0, 1, 2}})
	var got []time.Duration
	for _, frame := range testkit.Must(read(file.Bytes())).Frames {
		got = append(got, frame.Duration/time.Millisecond)
	}
	testkit.WantEqual(t, "milliseconds", got, 100, 100, 20)
}

func TestAnAnimationKeepsItsLength(t *testing.T) {
	for duration, wantDropped := range map[time.Duration]bool{time.Second / 15: false, time.Second / 50: false, time.Second / 60: true,
		time.Second / 240: true, 20 * time.Minute: false} {
		const count = 60
		var file bytes.Buffer
		frame := func(int) (image.Image, time.Duration, error) { return testkit.Card(1), duration, nil }
		dropped := testkit.Must(Write(&file, count, frame))
		var length time.Duration
		for _, frame := range testkit.Must(read(file.Bytes())).Frames {
			length += frame.Duration
		}
		if (length-count*duration).Abs() > tick/2 || dropped > 0 != wantDropped {
			t.Errorf("frames of %v last %v, and %d are dropped", duration, length, dropped)
		}
	}
}
