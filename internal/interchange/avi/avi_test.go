package avi

import (
	"bytes"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

type noise struct{}

func (noise) Frame(n int) (image.Image, error) {
	img := image.NewNRGBA(image.Rect(0, 0, 31, 17))
	rand.NewChaCha8([32]byte{byte(n)}).Read(img.Pix)
	return img, nil
}

func TestFFmpegPlaysAndSeeksInOneSegmentOrMany(t *testing.T) {
	samples := make([]int16, 4*8000)
	for i := range samples {
		samples[i] = int16(i)
	}
	movie := &media.Movie{Width: 31, Height: 17, End: 4 * time.Second,
		Sound: media.NewSound(8000, 1, samples), Open: func() media.FrameReader { return noise{} }}
	var pixels []byte
	for n := range 40 {
		movie.Times = append(movie.Times, time.Duration(n)*time.Second/10)
		pixels = append(pixels, testkit.Must(noise{}.Frame(n)).(*image.NRGBA).Pix...)
	}
	for limit, further := range map[int64]int{segmentSize: 0, 40_000: 4} {
		file := testkit.Must(os.Create(filepath.Join(t.TempDir(), "a.avi")))
		if err := write(file, movie, limit); err != nil {
			t.Fatal(err)
		}
		file.Close()
		if got := bytes.Count(testkit.Must(os.ReadFile(file.Name())), []byte("AVIX")); got != further {
			t.Errorf("%d further segments, want %d", got, further)
		}
		want := bytes.Join([][]byte{pixels, wav.AppendSamples(nil, samples)}, nil)
		got := testkit.Run(t, "ffmpeg", "-i", file.Name(), "-f", "rawvideo", "-")
		got = append(got, testkit.Run(t, "ffmpeg", "-i", file.Name(), "-f", "s16le", "-")...)
		if !bytes.Equal(got, want) {
			t.Errorf("in segments of %d, ffmpeg reads other pixels or samples", limit)
		}
		// Only the indices can lead straight to a late frame.
		late := testkit.Run(t, "ffmpeg", "-noaccurate_seek", "-ss", "3.5", "-i", file.Name(), "-vsync", "0", "-f", "rawvideo", "-")
		if !bytes.Equal(late, pixels[len(pixels)/40*35:]) {
			t.Errorf("in segments of %d, a seek gives %d frames, want the last 5", limit, len(late)*40/len(pixels))
		}
	}
}
