package aifpack

import (
	"bytes"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

// stream has three table entries: 0 leads to 7 in the first, 7 to 9 in the second, and 1 to 5 in the third.
func stream() []byte {
	zeros := bytes.Repeat([]byte{0xFF}, 31)
	return testkit.Bytes(2, "\xFE\x07", zeros, "\x7F\x09", zeros, "\xFD\x05", zeros,
		byte(0b00_00_10_01), "A\x01", byte(0b10_01_01_11))
}

func TestDecode(t *testing.T) {
	if got := testkit.Must(Decode(stream())); string(got) != "\x07\x09A\x01\x05\x00\x07\x09" {
		t.Errorf("got %x", got)
	}
	got, err := Decode(stream()[:len(stream())-1])
	testkit.WantError(t, err, fault.ErrDamaged, "after 4 of 8 bytes")
	if len(got) != 4 {
		t.Errorf("%x is left of a stream that is cut short", got)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add(stream())
	f.Fuzz(func(t *testing.T, data []byte) {
		if got, _ := Decode(data); len(got) > 4*len(data) {
			t.Errorf("%d bytes came from %d", len(got), len(data))
		}
	})
}

func FuzzRoundTrip(f *testing.F) {
	f.Add(stream(), []byte("\x07\x09A\x01\x05\x00\x07\x09"))
	f.Fuzz(func(t *testing.T, old, data []byte) {
		data = data[:len(data)&^3]
		packed, _ := Encode(data, TablesOf(old))
		if got, err := Decode(packed); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%x comes back as %x: %v", data, got, err)
		}
	})
}
