package lzss

import (
	"bytes"
	"errors"
	"testing"

	"github.com/trowel/trowel/internal/fault"
)

// Both hold a, b, a match of 8 bytes at position 1, and the end mark.
var samples = map[Dialect][]byte{
	M2:      {0b1100_0000, 'a', 'b', 0x00, 0x15, 0x00, 0x00, 0},
	ThreeDO: {0b1_0110000, 0b1_1_011000, 0b10_0_00000, 0b0000001_0, 0b101_0_0000, 0, 0, 0},
}

func TestAMatchMayOverlapAndAPartialWordIsDropped(t *testing.T) {
	for dialect, data := range samples {
		if got, err := Decode(dialect, data, 6); string(got) != "abababab" || err != nil {
			t.Errorf("dialect %d gives %q, %v", dialect, got, err)
		}
	}
}

func TestPositionsWrapAroundTheWindow(t *testing.T) {
	var data, want []byte
	for n := range 4104 {
		if n%8 == 0 {
			data = append(data, 0xFF)
		}
		data, want = append(data, byte(n%251)), append(want, byte(n%251))
	}
	// Position 2 was written again by byte 4097; position 9 is the next to be, and still holds byte 8.
	data = append(data, 0, 0x00, 0x91, 0x00, 0x21, 0, 0)
	want = append(append(want, want[8:12]...), want[4097:4101]...)
	if got, err := Decode(M2, data, len(want)); !bytes.Equal(got, want) || err != nil {
		t.Errorf("it ends in %v, want %v (%v)", got[4100:], want[4100:], err)
	}
}

func TestTooMuchAndTooLittleAreDamage(t *testing.T) {
	for dialect, data := range samples {
		if got, err := Decode(dialect, data, 4); string(got) != "abab" || !errors.Is(err, fault.ErrDamaged) {
			t.Errorf("past the limit, dialect %d gives %q, %v", dialect, got, err)
		}
		if got, err := Decode(dialect, data[:5], 100); string(got) != "abababab" || !errors.Is(err, fault.ErrDamaged) {
			t.Errorf("cut short, dialect %d gives %q, %v", dialect, got, err)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for dialect, data := range samples {
		f.Add(dialect == M2, data, uint16(8))
	}
	f.Fuzz(func(t *testing.T, m2 bool, data []byte, limit uint16) {
		got, _ := Decode(map[bool]Dialect{true: M2}[m2], data, int(limit))
		if len(got) > int(limit)+3 || len(got)%4 != 0 {
			t.Errorf("%d bytes under a limit of %d", len(got), limit)
		}
	})
}

func FuzzEncode(f *testing.F) {
	f.Add([]byte{})
	f.Add(bytes.Repeat([]byte("a longer text, which goes round the window"), 300))
	f.Fuzz(func(t *testing.T, data []byte) {
		for dialect := range samples {
			packed := Encode(dialect, data)
			if got, err := Decode(dialect, packed, len(data)); err != nil || !bytes.HasPrefix(got, data) || len(packed)%4 != 0 {
				t.Errorf("dialect %d: %d bytes come back as %d: %v", dialect, len(data), len(got), err)
			}
		}
	})
}
