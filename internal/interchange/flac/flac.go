// Package flac reads FLAC (RFC 9639): whole files, and the bare frames that a CHD holds.
//
// It is our own because the Go library for FLAC needs modules that this project cannot take as dependencies.
// Ours also asks the limits before it allocates.
package flac

import (
	"bytes"
	"io"
	"math"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/interchange/id3"
	"github.com/trowel/trowel/media"
)

// Read decodes a whole file.
func Read(data []byte, limits fault.Limits) (*media.Sound, error) {
	shape, promised, data, err := readMetadata(afterTag(data))
	if err != nil {
		return nil, err
	}
	decoder := Decoder{Shape: shape}
	var samples []int16
	var done int64
	var deep []byte
	var width int // of a deep sample
	if shape.Bits > 16 {
		width = (shape.Bits + 7) / 8
	}
	for len(data) > 0 && id3.Size(data) == 0 && (promised == 0 || done < promised) {
		var channels [][]int64
		if channels, data, err = decoder.Next(data); err != nil {
			return nil, fault.Damaged("after %d frames: %w", done, err)
		}
		done += int64(len(channels[0]))
		if err := limits.CheckMemory("the sound", done*int64((2+width)*shape.Channels)); err != nil {
			return nil, err
		}
		for i := range channels[0] {
			for _, channel := range channels {
				samples = append(samples, int16(min((channel[i]<<(32-shape.Bits)+0x8000)>>16, math.MaxInt16)))
				for b := 4 - width; b < 4; b++ {
					deep = append(deep, byte(channel[i]<<(32-shape.Bits)>>(8*b)))
				}
			}
		}
	}
	switch data = afterTag(data); {
	case done < promised:
		return nil, fault.Damaged("only %d of %d frames are there", done, promised)
	case startsFrame(data) || bytes.HasPrefix(data, []byte(magic)):
		return nil, fault.Damaged("more sound follows its end, after %d frames", done)
	}
	sound := media.NewSound(shape.Rate, shape.Channels, samples)
	if width > 0 {
		sound.Deep = &media.DeepSamples{Bits: 8 * width, Open: func() io.Reader { return bytes.NewReader(deep) }}
	}
	return sound, nil
}

func afterTag(data []byte) []byte { return data[min(id3.Size(data), len(data)):] }

const magic = "fLaC"

// readMetadata returns the length that the file states, which is 0 if it was written to a pipe, and what follows the metadata.
func readMetadata(data []byte) (shape Shape, length int64, rest []byte, err error) {
	if !bytes.HasPrefix(data, []byte(magic)) {
		return shape, 0, nil, fault.Damaged("it does not start with %q", magic)
	}
	const streamInfo, streamInfoSize = 0, 34
	r := binio.NewBits(data)
	r.Goto(8 * len(magic))
	for last := false; !last; {
		last = r.Read(1) == 1
		kind, size := r.Read(7), int(r.Read(24))
		end := r.Pos() + 8*size
		if kind == streamInfo && size >= streamInfoSize {
			r.Goto(r.Pos() + 80) // the least and greatest sizes of a frame
			shape = Shape{Rate: int(r.Read(20)), Channels: int(r.Read(3)) + 1, Bits: int(r.Read(5)) + 1}
			length = int64(r.Read(4))<<32 | int64(r.Read(32))
		}
		r.Goto(end)
		if r.Overrun() {
			return shape, 0, nil, fault.Damaged("it ends within its metadata")
		}
	}
	if shape.Rate == 0 {
		return shape, 0, nil, fault.Damaged("it states no sample rate")
	}
	return shape, length, data[r.Pos()/8:], nil
}
