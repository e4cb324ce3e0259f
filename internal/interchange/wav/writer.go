// Package wav reads and writes WAV files, with their loops and markers.
// It is our own because neither the standard library nor golang.org/x has one.
package wav

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"math"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

const (
	formatPCM        = 1
	formatFloat      = 3
	formatExtensible = 0xFFFE

	headerSize   = 44
	middleC      = 60
	loopPingPong = 1 // as a loop's direction
)

// Header returns the start of a plain 16-bit file, up to its samples.
func Header(rate, channels int, frames int64) []byte { return header(rate, channels, frames, 0) }

func header(rate, channels int, frames int64, trailer int) []byte {
	size := uint32(frames * int64(channels) * 2)
	w := binio.NewWriter(binio.LittleEndian)
	w.String("RIFF")
	w.U32(headerSize - 8 + size + uint32(trailer))
	w.String("WAVE")
	w.Chunk("fmt ", func() { WriteFormat(w, rate, channels) })
	w.String("data")
	w.U32(size)
	return w.Data()
}

// WriteFormat writes the description of 16-bit samples that WAV and AVI share.
func WriteFormat(w *binio.Writer, rate, channels int) {
	w.U16(formatPCM, uint16(channels))
	w.U32(uint32(rate), uint32(rate*channels*2))
	w.U16(uint16(channels*2), 16)
}

// AppendSamples appends samples as WAV stores them.
func AppendSamples(dst []byte, samples []int16) []byte {
	for _, s := range samples {
		dst = binary.LittleEndian.AppendUint16(dst, uint16(s))
	}
	return dst
}

// Write writes a sound as 16-bit PCM.
func Write(w io.Writer, sound *media.Sound) error {
	trailer := loopsAndMarkers(sound)
	total := sound.Length * int64(sound.Channels)
	if 2*total+int64(headerSize+len(trailer)) > math.MaxUint32 {
		return fault.Unsupported("%d samples are more than the 4 GiB that WAV can hold", total)
	}
	data := header(sound.Rate, sound.Channels, sound.Length, len(trailer))
	samples := make([]int16, min(total, 32<<10))
	for reader := sound.Open(); total > 0; {
		n, err := reader.ReadSamples(samples[:min(total, int64(len(samples)))])
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		} else if err != nil {
			return err
		}
		if _, err := w.Write(AppendSamples(data, samples[:n])); err != nil {
			return err
		}
		data, total = data[:0], total-int64(n)
		if cap(data) < 2*len(samples) {
			data = make([]byte, 0, 2*len(samples))
		}
	}
	_, err := w.Write(append(data, trailer...))
	return err
}

func loopsAndMarkers(sound *media.Sound) []byte {
	w := binio.NewWriter(binio.LittleEndian)
	if len(sound.Loops) > 0 || sound.BaseNote != 0 && sound.BaseNote != middleC {
		w.Chunk("smpl", func() { writeLoops(w, sound) })
	}
	if len(sound.Markers) == 0 {
		return w.Data()
	}
	w.Chunk("cue ", func() {
		w.U32(uint32(len(sound.Markers)))
		for i, marker := range sound.Markers {
			w.U32(uint32(i+1), uint32(marker.Position))
			w.String("data")
			w.U32(0, 0, uint32(marker.Position))
		}
	})
	w.Chunk("LIST", func() {
		w.String("adtl")
		for i, marker := range sound.Markers {
			w.Chunk("labl", func() {
				w.U32(uint32(i + 1))
				w.String(marker.Name + "\x00")
			})
		}
	})
	return w.Data()
}

func writeLoops(w *binio.Writer, sound *media.Sound) {
	w.U32(0, 0) // maker and product
	w.U32(uint32(1e9/sound.Rate), uint32(cmp.Or(sound.BaseNote, middleC)))
	w.U32(0, 0, 0) // tuning and time code
	w.U32(uint32(len(sound.Loops)), 0)
	for i, loop := range sound.Loops {
		var direction uint32
		if loop.PingPong {
			direction = loopPingPong
		}
		// The id follows those of the markers. The end is inclusive here.
		w.U32(uint32(len(sound.Markers)+i+1), direction, uint32(loop.Start), uint32(loop.End-1), 0, 0)
	}
}
