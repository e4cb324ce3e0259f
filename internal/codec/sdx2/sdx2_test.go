package sdx2

import (
	"slices"
	"testing"
)

func FuzzDecodeInPieces(f *testing.F) {
	f.Add([]byte("\x7F\x77\x77\x81\xFF\x00\x13"), uint8(1), uint16(3))
	f.Fuzz(func(t *testing.T, data []byte, channels uint8, cut uint16) {
		count, at := int(channels%8)+1, min(int(cut), len(data))
		whole, d := SDX2.NewDecoder(count).Decode(nil, data), SDX2.NewDecoder(count)
		if pieces := d.Decode(d.Decode(nil, data[:at]), data[at:]); len(whole) != len(data) || !slices.Equal(pieces, whole) {
			t.Errorf("whole it gives %v, and in pieces %v", whole, pieces)
		}
	})
}
