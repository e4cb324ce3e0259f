// Package flac reads FLAC files.
package flac

import (
	"errors"
	"io"
	"math"

	"github.com/mewkiz/flac"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// Read decodes a whole file, rounded to 16 bits.
func Read(file io.Reader, limits fault.Limits) (*media.Sound, error) {
	stream, err := flac.New(file)
	if err != nil {
		return nil, fault.Damaged("%w", err)
	}
	if stream.Info.SampleRate == 0 {
		return nil, fault.Damaged("the sample rate is 0")
	}
	channels, bits := int(stream.Info.NChannels), int(stream.Info.BitsPerSample)
	var samples []int16
	for {
		frame, err := stream.ParseNext()
		if promised := stream.Info.NSamples; err != nil && promised > 0 && uint64(len(samples)/channels) == promised {
			err = io.EOF // a tag may follow
		}
		switch frames := len(samples) / channels; {
		case errors.Is(err, io.EOF) && uint64(frames) < stream.Info.NSamples:
			return nil, fault.Damaged("only %d of %d frames are there", frames, stream.Info.NSamples)
		case errors.Is(err, io.EOF):
			return media.NewSound(int(stream.Info.SampleRate), channels, samples), nil
		case err != nil:
			return nil, fault.Damaged("after %d frames: %w", frames, err)
		case len(frame.Subframes) != channels:
			return nil, fault.Damaged("after %d frames the number of channels changes", frames)
		}
		for i := range frame.Subframes[0].Samples {
			for _, channel := range frame.Subframes {
				samples = append(samples, int16(min((int64(channel.Samples[i])<<(32-bits)+0x8000)>>16, math.MaxInt16)))
			}
		}
		if err := limits.CheckMemory("the sound", 2*int64(len(samples))); err != nil {
			return nil, err
		}
	}
}
