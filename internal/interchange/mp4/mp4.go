// Package mp4 writes movies as H.264 and AAC, by way of ffmpeg.
package mp4

import (
	"context"
	"fmt"
	"image"
	"image/draw"
	"io"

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
	args := []string{"-f", "rawvideo", "-pixel_format", "rgba", "-video_size", fmt.Sprintf("%dx%d", movie.Width, movie.Height),
		"-framerate", fmt.Sprintf("%d/%d", grid.Rate, cadence.Scale), "-i", "pipe:0"}
	if sound := cadence.Sound(movie); sound != nil {
		call.Inputs = map[string]func(io.Writer) error{"sound.wav": func(w io.Writer) error { return wav.Write(w, sound) }}
		args = append(args, "-i", "sound.wav", "-c:a", "aac", "-b:a", fmt.Sprint(min(96_000, 4*sound.Rate)*sound.Channels))
	}
	// x264's output depends on its number of threads, and on nothing else of the machine.
	call.Args = append(args, "-vf", "pad=ceil(iw/2)*2:ceil(ih/2)*2", "-c:v", "libx264", "-preset", "veryfast", "-crf", "16", "-threads", "2",
		"-pix_fmt", "yuv420p", "-colorspace", "smpte170m", "-movflags", "+faststart")
	return ffmpeg.Run(ctx, call, out)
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
