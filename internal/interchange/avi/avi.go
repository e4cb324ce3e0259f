// Package avi writes movies as AVI files without loss: frames in their own codec or else as PNG, and PCM sound.
// It is our own so that movies convert where there is no ffmpeg.
package avi

import (
	"bufio"
	"bytes"
	"io"

	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/internal/mediaops/cadence"
	"github.com/trowel/trowel/media"
)

type writer struct {
	movie *media.Movie
	grid  cadence.Grid
	sound *media.Sound

	out     *bufio.Writer
	size    int64 // of all so far
	largest int
	segments

	frames    media.FrameReader
	samples   media.SampleReader
	soundDone int64 // in frames
}

// Write writes a movie. Slots in which no frame appears are empty chunks, which hold the picture.
func Write(out io.WriteSeeker, movie *media.Movie) error { return write(out, movie, segmentSize) }

func write(out io.WriteSeeker, movie *media.Movie, limit int64) error {
	grid, err := cadence.Fit(movie)
	if err != nil {
		return err
	}
	w := &writer{movie: movie, grid: grid, sound: cadence.Sound(movie), out: bufio.NewWriterSize(out, 256<<10)}
	w.frames = movie.Open()
	if w.sound != nil {
		w.samples = w.sound.Open()
	}
	w.put(w.header())
	w.segments = segments{limit: limit, movi: w.size - 4, sizes: make(map[int64]int64)}
	if err := w.writeStreams(); err != nil {
		return err
	}
	return w.finish(out)
}

func (w *writer) streams() int {
	if w.sound == nil {
		return 1
	}
	return 2
}

func (w *writer) writeStreams() error {
	for n := range w.movie.Times {
		data, key, err := w.packet(n)
		for slot := w.grid.Slots[n]; slot < w.grid.Slots[n+1] && err == nil; slot++ {
			err = w.chunk(videoStream, data, key, 1)
			if err == nil && w.sound != nil {
				err = w.writeSound(int64(w.grid.Time(slot+1).Seconds() * float64(w.sound.Rate)))
			}
			data, key = nil, false
		}
		if err != nil {
			return err
		}
	}
	if w.sound == nil {
		return nil
	}
	return w.writeSound(w.sound.Length)
}

func (w *writer) packet(n int) (data []byte, key bool, err error) {
	if w.movie.Stored != nil {
		return w.movie.Stored.Packet(n)
	}
	img, err := w.frames.Frame(n)
	if err != nil {
		return nil, false, err
	}
	var encoded bytes.Buffer
	err = png.Write(&encoded, img)
	return encoded.Bytes(), true, err
}

// writeSound goes on to a frame of the sound, a second at most in each chunk.
func (w *writer) writeSound(until int64) error {
	for until = min(until, w.sound.Length); w.soundDone < until; {
		frames := min(until-w.soundDone, int64(w.sound.Rate))
		samples := make([]int16, frames*int64(w.sound.Channels))
		for done := 0; done < len(samples); {
			n, err := w.samples.ReadSamples(samples[done:])
			done += n
			if err != nil {
				return err
			}
		}
		if err := w.chunk(soundStream, wav.AppendSamples(nil, samples), true, frames); err != nil {
			return err
		}
		w.soundDone += frames
	}
	return nil
}
