// Package flac reads FLAC (RFC 9639): whole files, and the bare frames that a CHD holds.
//
// It is our own because the usual library, mewkiz/flac, needs modules that this project cannot take as dependencies,
// and panicked on malformed frames. Ours also asks the limits before it allocates.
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
	shape, promised, frames, err := readMetadata(afterTag(data))
	if err != nil {
		return nil, err
	}
	s := stream{Shape: shape, promised: promised, frames: frames}
	if err := s.checkLength(int64(len(data)), limits); err != nil {
		return nil, err
	}
	var samples []int16
	var deep []byte
	width := s.deepBytes()
	err = s.decode(func(channels [][]int64) error {
		for i := range channels[0] {
			for _, channel := range channels {
				full := channel[i] << (32 - s.Bits)
				samples = append(samples, int16(min((full+0x8000)>>16, math.MaxInt16)))
				for b := 4 - width; b < 4; b++ {
					deep = append(deep, byte(full>>(8*b)))
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	sound := media.NewSound(s.Rate, s.Channels, samples)
	if width > 0 {
		sound.Deep = &media.DeepSamples{Bits: 8 * width, Open: func() io.Reader { return bytes.NewReader(deep) }}
	}
	return sound, nil
}

// A stream is what follows a file's metadata.
type stream struct {
	Shape
	promised int64 // samples of each channel, or 0 if the file does not say
	frames   []byte
}

// deepBytes returns the size of a sample that is kept at its own depth, or 0 if 16 bits hold it.
func (s stream) deepBytes() int {
	if s.Bits <= 16 {
		return 0
	}
	return (s.Bits + 7) / 8
}

// checkLength refuses a sound before any of it is kept, since a few bytes can stand for a second of silence.
func (s stream) checkLength(fileSize int64, limits fault.Limits) error {
	check := func(length int64) error {
		samples := length * int64(s.Channels)
		if 2*samples > limits.Playable(fileSize) {
			seconds := length / int64(s.Rate)
			return fault.OverLimit("a sound of %d seconds or longer is more than a file of %d bytes may play", seconds, fileSize)
		}
		return limits.CheckMemory("the sound", samples*int64(2+s.deepBytes()))
	}
	if s.promised > 0 {
		return check(s.promised)
	}
	var length int64
	return s.decode(func(channels [][]int64) error {
		length += int64(len(channels[0]))
		return check(length)
	})
}

// decode passes the channels of each frame to visit.
func (s stream) decode(visit func(channels [][]int64) error) error {
	decoder, rest := Decoder{Shape: s.Shape}, s.frames
	var done int64
	for len(rest) > 0 && id3.Size(rest) == 0 && (s.promised == 0 || done < s.promised) {
		channels, after, err := decoder.Next(rest)
		if err != nil {
			return fault.Damaged("after %d frames: %w", done, err)
		}
		if err := visit(channels); err != nil {
			return err
		}
		done += int64(len(channels[0]))
		rest = after
	}
	switch rest = afterTag(rest); {
	case done < s.promised:
		return fault.Damaged("only %d of %d frames are there", done, s.promised)
	case startsFrame(rest) || bytes.HasPrefix(rest, []byte(magic)):
		return fault.Damaged("more sound follows its end, after %d frames", done)
	}
	return nil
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
