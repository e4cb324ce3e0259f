package ezflix

import (
	"bytes"
	"testing"
)

// flat is a frame whose levels and bits are all 0, so that each plane keeps its 64.
func flat(codeSet byte) []byte {
	return append([]byte{0, codeSet, codeSet, 0, 0, 6, 0, 6, 0, 6}, make([]byte, 200)...)
}

func TestNoChangeIsGreyInEveryCodeSet(t *testing.T) {
	for id := range codeSets {
		d := NewDecoder(18, 7)
		if err := d.Decode(flat(id)); err != nil || !bytes.Equal(d.Picture().Pix, bytes.Repeat([]byte{107, 107, 107, 255}, 18*7)) {
			t.Errorf("set %d starts with %v: %v", id, d.Picture().Pix[:4], err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(flat(12), uint8(17), uint8(6))
	f.Add(flat(1)[:30], uint8(17), uint8(6))
	f.Fuzz(func(t *testing.T, frame []byte, width, height uint8) {
		w, h := 1+int(width%64), 1+int(height%64)
		if d := NewDecoder(w, h); d.Decode(frame) != nil && !bytes.Equal(d.Picture().Pix, NewDecoder(w, h).Picture().Pix) {
			t.Error("a damaged frame changed the picture")
		}
	})
}
