package media

import (
	"errors"
	"io"
	"time"
)

// A Sound is 16-bit samples that are decoded as they are read.
type Sound struct {
	Rate     int   // frames a second; a frame is one sample of each channel
	Channels int   // at least 1; of two, the left comes first
	Length   int64 // in frames
	Loops    []Loop
	Markers  []Marker
	// BaseNote is the MIDI note that the sound plays at its own rate, or 0 if the file does not say.
	BaseNote int
	// Open starts reading at the first frame. Each call gives an independent reader.
	Open func() SampleReader
	// Deep, if not nil, holds the same samples in full, where the file has more than 16 bits for each.
	Deep *DeepSamples
}

// DeepSamples are signed integers of 24 or 32 bits, or floats of 32 or 64 whose full scale is 1.
type DeepSamples struct {
	Bits  int
	Float bool
	// Open gives at least the sound's frames, little-endian and with channels interleaved. Each call gives an independent reader.
	Open func() io.Reader
}

// A SampleReader gives Length frames in all, channels interleaved, and then 0 and io.EOF.
type SampleReader interface {
	// ReadSamples decodes up to len(dst) samples and returns their number. An error
	// together with samples says that silence stands in for some, and reading may go on.
	ReadSamples(dst []int16) (int, error)
}

// A Loop repeats the frames from Start up to, but not including, End.
type Loop struct {
	Start, End int64
	PingPong   bool // back and forth
}

// A Marker names a position, in frames.
type Marker struct {
	Name     string
	Position int64
}

// NewSound returns a Sound that reads interleaved samples from memory, without copying them.
// rate and channels must be positive. Samples after the last whole frame are left out.
func NewSound(rate, channels int, samples []int16) *Sound {
	length := len(samples) / channels
	return &Sound{Rate: rate, Channels: channels, Length: int64(length), Open: func() SampleReader {
		rest := sampleSlice(samples[:length*channels])
		return &rest
	}}
}

type sampleSlice []int16

func (s *sampleSlice) ReadSamples(dst []int16) (int, error) {
	if len(*s) == 0 {
		return 0, io.EOF
	}
	n := copy(dst, *s)
	*s = (*s)[n:]
	return n, nil
}

// Kind returns KindSound.
func (*Sound) Kind() Kind { return KindSound }

// Duration returns how long the sound plays, without its loops.
func (s *Sound) Duration() time.Duration {
	return time.Duration(float64(s.Length) / float64(s.Rate) * float64(time.Second))
}

// Samples decodes the whole sound into memory, channels interleaved. With an error, it returns what could be decoded.
func (s *Sound) Samples() ([]int16, error) {
	samples := make([]int16, s.Length*int64(s.Channels))
	reader := s.Open()
	var first error
	for done := 0; done < len(samples); {
		n, err := reader.ReadSamples(samples[done:])
		if errors.Is(err, io.EOF) {
			err = io.ErrUnexpectedEOF
		}
		if first == nil {
			first = err
		}
		if n == 0 {
			return samples[:done], first
		}
		done += n
	}
	return samples, first
}
