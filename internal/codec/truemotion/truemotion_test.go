package truemotion

import (
	"bytes"
	"image/color"
	"slices"
	"testing"
)

// Code 0 is the pair (0, 0) and code 1 is (1, 0); the others are seven of (7, 7).
func decoder(t testing.TB, width, height int) *Decoder {
	codes := bytes.Repeat([]byte("\x0E\x07\x07\x07\x07\x07\x07\x07\x07\x07\x07\x07\x07\x07\x07\x00"), 256)
	copy(codes, "\x02\x00\x00")
	copy(codes[16:], "\x02\x01\x00")
	table, err := ParseTable(codes)
	if err != nil {
		t.Fatal(err)
	}
	return NewDecoder(width, height, Deltas{Luma: [8]int16{0, 4, 7: -13}, Chroma: [8]int16{0, 1, 7: -4}}, table)
}

func TestLayout3(t *testing.T) {
	d, header := decoder(t, 4, 4), append([]byte{3}, make([]byte, 15)...)
	// The first row of words gains 1 in red, and from its second word 2 in the upper pixel. The second row repeats it.
	if err := d.Decode(slices.Concat(header, []byte{1, 0, 1, 0, 0, 0, 0, 0, 0, 0})); err != nil {
		t.Fatal(err)
	}
	if err := d.Decode(slices.Concat(header, []byte{2})); err == nil {
		t.Error("seven pairs filled a picture of ten")
	}
	red, grey := color.NRGBA{8, 0, 0, 255}, color.NRGBA{24, 16, 16, 255}
	if p := d.Picture(); p.At(0, 0) != red || p.At(1, 0) != grey || p.At(3, 2) != grey || p.At(3, 3) != red {
		t.Errorf("the pixels are %v", p.Pix)
	}
}

func TestSound(t *testing.T) {
	if got := new(Sound).Decode(nil, [2]int{7, 88}, []byte{0x7F, 0x0F}); !slices.Equal(got, []int16{28, -32768, 31, -32768}) {
		t.Errorf("the samples are %d", got)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(bytes.Repeat([]byte{2}, 40))
	f.Fuzz(func(t *testing.T, data []byte) {
		ParseTable(slices.Concat(data, make([]byte, TableSize)))
		new(Sound).Decode(nil, [2]int{}, data)
		if d := decoder(t, 12, 8); d.Decode(data) == nil && !d.Picture().Opaque() {
			t.Error("the picture has holes")
		}
	})
}
