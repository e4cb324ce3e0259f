// Package mp3 reads MP3 files. It finds the frames and trims the ends, and leaves the decoding to a library or to ffmpeg.
package mp3

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"slices"

	"github.com/hajimehoshi/go-mp3"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/interchange/ffmpeg"
	"github.com/trowel/trowel/media"
)

// Read decodes a whole file, without the silence that its encoder says that it added.
func Read(data []byte, limits fault.Limits) (*media.Sound, error) {
	frames, s, err := split(data)
	if err != nil {
		return nil, err
	}
	said, found := readSummary(frames[0])
	if found {
		frames = frames[1:]
	}
	if len(frames) < max(said.frames-1, 1) { // some encoders count the summary
		return nil, fault.Damaged("only %d of %d MPEG frames are there", len(frames), said.frames)
	}
	if err := limits.CheckMemory("the sound", 4*int64(len(frames)*s.samples())); err != nil {
		return nil, err
	}
	decode, frameSize := decodeByLibrary, 4
	if s.lowRate() {
		decode, frameSize = decodeByFFmpeg, 2*s.channels
	}
	pcm, err := decode(slices.Concat(frames...))
	if err != nil {
		return nil, err
	}
	pcm = pcm[min(frameSize*said.before, len(pcm)):]
	samples := make([]int16, max(len(pcm)/frameSize-said.after, 0)*s.channels)
	for i := range samples {
		samples[i] = int16(binary.LittleEndian.Uint16(pcm[i*frameSize/s.channels:]))
	}
	return media.NewSound(s.rate, s.channels, samples), nil
}

// decodeByLibrary gives two channels, whatever the file has.
func decodeByLibrary(frames []byte) (stereo []byte, err error) {
	defer func() {
		if recover() != nil { // it trusts a frame's side information
			err = fault.Damaged("a frame cannot be decoded")
		}
	}()
	decoder, err := mp3.NewDecoder(bytes.NewBuffer(frames))
	if err == nil {
		stereo, err = io.ReadAll(decoder)
	}
	if err != nil {
		return nil, fault.Damaged("%w", err)
	}
	return stereo, nil
}

// decodeByFFmpeg serves the rates that the library refuses or, like 22050 Hz, turns into noise.
func decodeByFFmpeg(frames []byte) ([]byte, error) {
	if err := ffmpeg.Find(); err != nil {
		return nil, fault.Unsupported("an MP3 below 32000 Hz must be saved as WAV, or needs ffmpeg: %w", err)
	}
	call := ffmpeg.Call{Args: []string{"-xerror", "-f", "mp3", "-i", "pipe:", "-f", "s16le"}, Output: "samples"}
	call.Feed = func(w io.Writer) error {
		_, err := w.Write(frames)
		return err
	}
	var samples bytes.Buffer
	if err := ffmpeg.Run(context.Background(), call, &samples); err != nil {
		return nil, fault.Damaged("%w", err)
	}
	return samples.Bytes(), nil
}
