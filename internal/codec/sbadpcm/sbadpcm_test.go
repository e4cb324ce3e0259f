package sbadpcm

import (
	"bytes"
	"testing"
)

func TestStepsWorkedByHand(t *testing.T) {
	for _, c := range []struct {
		codec      *Codec
		data, want []byte
	}{
		{Four, []byte{0x77, 0x77, 0x78, 0xF0}, []byte{107, 122, 152, 212, 255, 251, 221, 225}},
		{TwoAndAHalf, []byte{0b011_011_01, 0b011_011_11, 0b111_000_00}, []byte{103, 110, 120, 134, 162, 137, 102, 107, 111}},
		{Two, []byte{0b01_01_01_11, 0b01_11_10_00}, []byte{101, 104, 110, 98, 122, 74, 58, 66}},
	} {
		if got := c.codec.Decode(nil, c.data, &State{Sample: 100}); !bytes.Equal(got, c.want) {
			t.Errorf("%08b gives %v, want %v", c.data, got, c.want)
		}
	}
}

func FuzzEncoderKeepsStepWithTheDecoder(f *testing.F) {
	f.Add([]byte{0, 255, 128, 129, 127})
	f.Fuzz(func(t *testing.T, samples []byte) {
		for _, c := range []*Codec{Four, TwoAndAHalf, Two} {
			var encoder, decoder State
			got := c.Decode(nil, c.Encode(nil, samples, &encoder), &decoder)
			if encoder != decoder || len(got) < len(samples) || len(got) >= len(samples)+c.PerByte() {
				t.Errorf("%d samples became %d, and the states are %v and %v", len(samples), len(got), encoder, decoder)
			}
		}
	})
}
