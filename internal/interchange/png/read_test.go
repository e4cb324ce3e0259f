package png_test

import (
	"bytes"
	"image"
	"image/color"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func read(data []byte) (*media.Picture, error) { return png.Read(data, testkit.Budget()) }

func film() []*image.NRGBA {
	frames := []*image.NRGBA{testkit.Card(1), testkit.Card(1), testkit.Card(2), testkit.Card(1)}
	frames[1].SetNRGBA(4, 3, color.NRGBA{})
	frames[3].SetNRGBA(9, 2, color.NRGBA{200, 100, 50, 77})
	return frames
}

func TestAnimationsThatFFmpegSavesAsPatches(t *testing.T) {
	frames := film()
	for way, data := range testkit.SavedPictures(t, frames, ".apng", "-pred mixed -flags +ildct .apng") {
		picture, err := read(data)
		if err != nil || len(picture.Frames) != len(frames) {
			t.Fatal(way, err)
		}
		for n, frame := range picture.Frames {
			if !bytes.Equal(testkit.Pixels(frame.Image), frames[n].Pix) || frame.Duration != time.Second/10 {
				t.Errorf("%s: frame %d differs, or lasts %v", way, n, frame.Duration)
			}
		}
	}
}

func TestStillsThatFFmpegSaves(t *testing.T) {
	card := testkit.Card(1)
	for way, data := range testkit.SavedPictures(t, []*image.NRGBA{card},
		"-pix_fmt rgb24 -flags +ildct .png", "-pix_fmt rgb48be .png", "-pix_fmt rgba64be .png") {
		if picture, err := read(data); err != nil || !testkit.IsCard(picture.Frames[0].Image, card) {
			t.Errorf("%s comes back different: %v", way, err)
		}
		_, err := read(data[:len(data)-20])
		testkit.WantError(t, err, fault.ErrDamaged)
	}
}

func written() []byte {
	var file bytes.Buffer
	frames := film()
	png.WriteAnimation(&file, len(frames), func(n int) (image.Image, time.Duration, error) { return frames[n], time.Second / 10, nil })
	return file.Bytes()
}

func TestFFmpegReadsOurAnimation(t *testing.T) {
	var want []byte
	for _, frame := range film() {
		want = append(want, frame.Pix...)
	}
	file := testkit.Write(t, t.TempDir(), "a.png", written())
	got := testkit.Run(t, "ffmpeg", "-i", file, "-vsync", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgba", "-")
	if !bytes.Equal(got, want) {
		t.Errorf("it gives %d bytes that are not the %d written", len(got), len(want))
	}
}

func TestAChangedDelayFailsItsCRC(t *testing.T) {
	const delayAt = len("fcTL") + 20
	file := written()
	file[bytes.LastIndex(file, []byte("fcTL"))+delayAt] ^= 1
	_, err := read(file)
	testkit.WantError(t, err, fault.ErrDamaged, "fcTL")
}

func FuzzPNG(f *testing.F) { testkit.FuzzReader(f, read, written()) }
