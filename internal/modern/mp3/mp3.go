// Package mp3 reads MP3 files.
package mp3

import (
	"bytes"
	"encoding/binary"
	"io"

	"github.com/hajimehoshi/go-mp3"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// Read decodes a whole file, without the silence that its encoder says that it added.
func Read(data []byte, limits fault.Limits) (*media.Sound, error) {
	decoder, err := mp3.NewDecoder(bytes.NewReader(data))
	if err != nil {
		return nil, fault.Unsupported("it cannot be decoded: %w", err)
	}
	if err := limits.CheckMemory("the sound", decoder.Length()); err != nil {
		return nil, err
	}
	stereo, err := io.ReadAll(decoder) // the library gives two channels, whatever the file has
	if err != nil {
		return nil, fault.Damaged("%w", err)
	}
	mono, before, after := firstFrame(data)
	stereo = stereo[min(4*before, len(stereo)):]
	stereo = stereo[:max(len(stereo)-4*after, 0)]
	channels := 2
	if mono {
		channels = 1
	}
	samples := make([]int16, len(stereo)/4*channels)
	for i := range samples {
		samples[i] = int16(binary.LittleEndian.Uint16(stereo[i*4/channels:]))
	}
	return media.NewSound(decoder.SampleRate(), channels, samples), nil
}

// firstFrame tells the channels, and from a LAME tag how many frames of sound at each end are not the recording's.
func firstFrame(data []byte) (mono bool, before, after int) {
	const id3Size, tagReach, gapsAt, decoderDelay = 10, 40, 141, 529
	if len(data) > id3Size && bytes.HasPrefix(data, []byte("ID3")) {
		size := int(data[6])<<21 | int(data[7])<<14 | int(data[8])<<7 | int(data[9])
		data = data[min(id3Size+size, len(data)):]
	}
	if data = data[max(bytes.IndexByte(data, 0xFF), 0):]; len(data) < tagReach+gapsAt+3 {
		return false, 0, 0
	}
	mono = data[3]>>6 == 3
	tag := max(bytes.Index(data[:tagReach], []byte("Xing")), bytes.Index(data[:tagReach], []byte("Info")))
	if tag < 0 || data[tag+7] != 0x0F { // the gaps lie at gapsAt only behind all four optional fields
		return mono, 0, 0
	}
	gaps, tagFrames := data[tag+gapsAt:], 576<<(data[1]>>3&1)
	return mono, tagFrames + decoderDelay + (int(gaps[0])<<4 | int(gaps[1]>>4)), max(int(gaps[1]&15)<<8|int(gaps[2]), decoderDelay) - decoderDelay
}
