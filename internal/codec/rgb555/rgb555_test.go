package rgb555

import "testing"

func TestPutAgreesWithColor(t *testing.T) {
	for n := range 1 << 16 {
		var got [4]byte
		Put(got[:], uint16(n))
		if want := Color(uint16(n)); got != [4]byte{want.R, want.G, want.B, want.A} {
			t.Fatalf("%#04x gives %v, want %v", n, got, want)
		}
	}
}
