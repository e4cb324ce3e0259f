package mp2

import (
	"bytes"
	"testing"
)

// Sound stays in step only if every frame, however bad, gives its samples.
func FuzzDecode(f *testing.F) {
	for _, header := range []string{"\xFF\xFD\x14\xC0", "\xFF\xFC\xEA\x70", "\xFF\xFD\x90\x00", "none"} {
		f.Add(append([]byte(header), bytes.Repeat([]byte{0x11, 0xF3}, 400)...), true)
		f.Add([]byte(header), false)
	}
	f.Fuzz(func(t *testing.T, frame []byte, stereo bool) {
		channels := 1
		if stereo {
			channels = 2
		}
		if samples, err := NewDecoder(channels).Decode(nil, frame); len(samples) != channels*FrameLength {
			t.Errorf("%d samples in %d channels: %v", len(samples), channels, err)
		}
	})
}
