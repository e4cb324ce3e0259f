package texel

import (
	"slices"
	"testing"
)

func TestExpand(t *testing.T) {
	runs := Runs{{0x0402, 0x7F000000}, {0x0940, 0x00000037}, {0x0C44, 0x7F000010}}
	// Three varied 2-bit indices; two of the constant; one texel of alpha 5 and index 1, twice.
	data := []byte{0b00_1_00010, 0b01_10_11_01, 0b000001_10, 0b0_00001_01, 0b01_0001_00}
	var indices, alphas []uint8
	for _, texel := range runs.Expand(0x0C48, data, 100) {
		indices, alphas = append(indices, texel.Index), append(alphas, texel.A)
	}
	if !slices.Equal(indices, []uint8{1, 2, 3, 0x37, 0x37, 0x11, 0x11}) || !slices.Equal(alphas, []uint8{255, 255, 255, 0, 0, 85, 85}) {
		t.Errorf("the indices are %x, and the alphas %d", indices, alphas)
	}
}

func FuzzCompress(f *testing.F) {
	f.Add(uint16(0x0E47), []byte("aaaaaaaaaaaaaaaaaaaaaaaaaaabcdeeeeeeeee\x00\x00\x00\x01\x00\x01"))
	f.Add(uint16(0x1605), []byte("aaaaaaaaaaaaaaaaaaaaaaaaaaabcdeeeeeeeee"))
	f.Fuzz(func(t *testing.T, code uint16, data []byte) {
		format := Format(code) &^ Constant
		if !format.Valid() {
			return
		}
		texels := format.Unpack(data, 200)
		if got := format.Unpack(format.Pack(texels), len(texels)); !slices.Equal(got, texels) {
			t.Error("packing changes the texels")
		}
		runs := ChooseRuns(format, texels)
		if packed, held := runs.Compress(format, texels); !held || !slices.Equal(runs.Expand(format, packed, len(texels)), texels) {
			t.Error("compressing changes the texels")
		}
	})
}
