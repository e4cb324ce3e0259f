// Package mp4 writes movies as H.264 and AAC, by way of ffmpeg.
package mp4

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"io"
	"time"

	"github.com/trowel/trowel/internal/interchange/ffmpeg"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/internal/mediaops/cadence"
	"github.com/trowel/trowel/media"
)

// Write writes a movie that browsers and phones play. They need even sides, so an odd one gains a black line.
func Write(ctx context.Context, out io.Writer, movie *media.Movie) error {
	grid, err := cadence.Fit(movie)
	if err != nil {
		return err
	}
	call := ffmpeg.Call{Output: "movie.mp4", Feed: func(w io.Writer) error { return feed(w, movie, grid) }}
	args := frameInput(movie.Width, movie.Height, int64(grid.Rate))
	if sound := cadence.Sound(movie); sound != nil {
		call.Inputs = map[string]func(io.Writer) error{"sound.wav": func(w io.Writer) error { return wav.Write(w, sound) }}
		args = append(args, "-i", "sound.wav", "-c:a", "aac", "-b:a", fmt.Sprint(min(96_000, 4*sound.Rate)*sound.Channels))
	}
	call.Args = append(args, h264...)
	return ffmpeg.Run(ctx, call, out)
}

func frameInput(width, height int, rate int64) []string {
	return []string{"-f", "rawvideo", "-pixel_format", "rgba", "-video_size", fmt.Sprintf("%dx%d", width, height),
		"-framerate", fmt.Sprintf("%d/%d", rate, cadence.Scale), "-i", "pipe:0"}
}

// x264's output depends on its number of threads, and on nothing else of the machine.
var h264 = []string{"-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-c:v", "libx264", "-preset", "veryfast", "-crf", "16", "-threads", "2",
	"-pix_fmt", "yuv420p", "-colorspace", "smpte170m", "-movflags", "+faststart"}

// Ready says why Write cannot work here, if so. It encodes one frame, as some systems ship an ffmpeg without x264.
func Ready() error {
	if err := ffmpeg.Find(); err != nil {
		return err
	}
	const side = 16
	ctx, stop := context.WithTimeout(context.Background(), time.Minute)
	defer stop()
	trial := ffmpeg.Call{Args: append(frameInput(side, side, cadence.Scale), h264...), Output: "trial.mp4"}
	trial.Feed = func(w io.Writer) error {
		_, err := w.Write(make([]byte, side*side*4))
		return err
	}
	if err := ffmpeg.Run(ctx, trial, io.Discard); err != nil {
		return fmt.Errorf("the ffmpeg on the PATH cannot write H.264; get one that has libx264 (%w)", err)
	}
	return nil
}

func feed(w io.Writer, movie *media.Movie, grid cadence.Grid) error {
	frames, canvas := movie.Open(), image.NewRGBA(image.Rect(0, 0, movie.Width, movie.Height))
	for n := range movie.Times {
		img, err := frames.Frame(n)
		if err != nil {
			return err
		}
		if direct, ok := img.(*image.NRGBA); ok && direct.Opaque() { // the same bytes, which draw copies fastest
			img = &image.RGBA{Pix: direct.Pix, Stride: direct.Stride, Rect: direct.Rect}
		}
		draw.Draw(canvas, canvas.Rect, img, img.Bounds().Min, draw.Src)
		for range grid.Slots[n+1] - grid.Slots[n] {
			if _, err := w.Write(canvas.Pix); err != nil {
				return err
			}
		}
	}
	return nil
}
