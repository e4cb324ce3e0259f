// Package avi writes movies as AVI files without loss: frames in their own codec or else as PNG, and PCM sound.
package avi

import (
	"bufio"
	"bytes"
	"io"
	"math"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/modern/cadence"
	"github.com/trowel/trowel/internal/modern/png"
	"github.com/trowel/trowel/internal/modern/wav"
	"github.com/trowel/trowel/media"
)

const (
	videoTag = "00dc"
	soundTag = "01wb"
	keyFlag  = 0x10
)

type writer struct {
	movie *media.Movie
	grid  cadence.Grid
	sound *media.Sound

	out     *bufio.Writer
	size    int64 // of the chunks so far
	largest int
	index   *binio.Writer

	frames    media.FrameReader
	samples   media.SampleReader
	soundDone int64 // in frames
}

// Write writes a movie. Slots in which no frame appears are empty chunks, which hold the picture.
func Write(out io.WriteSeeker, movie *media.Movie) error {
	grid, err := cadence.Fit(movie)
	if err != nil {
		return err
	}
	w := &writer{movie: movie, grid: grid, sound: cadence.Sound(movie), out: bufio.NewWriterSize(out, 256<<10), index: binio.NewWriter(binio.LittleEndian)}
	if w.frames = movie.Open(); w.sound != nil {
		w.samples = w.sound.Open()
	}
	w.out.Write(w.header())
	if err := w.writeStreams(); err != nil {
		return err
	}
	index := binio.NewWriter(binio.LittleEndian)
	index.Chunk("idx1", func() { index.Bytes(w.index.Data()) })
	w.out.Write(index.Data())
	if err := w.out.Flush(); err != nil {
		return err
	}
	if _, err := out.Seek(0, io.SeekStart); err != nil {
		return err
	}
	_, err = out.Write(w.header())
	return err
}

func (w *writer) writeStreams() error {
	for n := range w.movie.Times {
		data, key, err := w.packet(n)
		for slot := w.grid.Slots[n]; slot < w.grid.Slots[n+1] && err == nil; slot++ {
			if err = w.chunk(videoTag, data, key); err == nil && w.sound != nil {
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
			if done += n; err != nil {
				return err
			}
		}
		if err := w.chunk(soundTag, wav.AppendSamples(nil, samples), true); err != nil {
			return err
		}
		w.soundDone += frames
	}
	return nil
}

func (w *writer) chunk(tag string, data []byte, key bool) error {
	var flags uint32
	if key {
		flags = keyFlag
	}
	w.index.String(tag)
	w.index.U32(flags, uint32(4+w.size), uint32(len(data)))
	chunk := binio.NewWriter(binio.LittleEndian)
	chunk.Chunk(tag, func() { chunk.Bytes(data) })
	if w.size, w.largest = w.size+int64(chunk.Len()), max(w.largest, len(data)); w.size+int64(w.index.Len()) > math.MaxInt32 {
		return fault.Unsupported("the movie is more than the 2 GiB that AVI can hold")
	}
	_, err := w.out.Write(chunk.Data())
	return err
}
