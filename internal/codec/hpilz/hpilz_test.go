package hpilz_test

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/trowel/trowel/internal/codec/hpilz"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

// abab is two literals, five bytes from ring position 1, and the end mark.
const abab = "\x0Cab\x13\x00\x00\x00\x00"

func TestKnownStreams(t *testing.T) {
	for packed, want := range map[string]string{abab: "abababa", "\x02a\x01\x80": "a\x00\x00\x00"} {
		got := make([]byte, len(want))
		if err := hpilz.Decode(got, []byte(packed)); err != nil || string(got) != want {
			t.Errorf("%q gives %q: %v", packed, got, err)
		}
	}
	if got := hpilz.Encode([]byte("abababa")); string(got) != abab {
		t.Errorf("it packs to %q", got)
	}
}

func TestEarlyEndIsDamage(t *testing.T) {
	testkit.WantError(t, hpilz.Decode(make([]byte, 8), []byte(abab)), fault.ErrDamaged, "after 7 bytes")
	testkit.WantError(t, hpilz.Decode(make([]byte, 7), []byte(abab[:4])), fault.ErrDamaged, "after 2 bytes")
}

func FuzzRoundTrip(f *testing.F) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, period := range []int{1, 4095, 4096, 4097} { // matches that start at ring position 0, or reach the ring's size
		unit := make([]byte, period)
		for i := range unit {
			unit[i] = byte(random.IntN(16))
		}
		f.Add(bytes.Repeat(unit, 20_000/period))
	}
	f.Add([]byte{})
	f.Fuzz(func(t *testing.T, data []byte) {
		hpilz.Decode(make([]byte, 5000), data)
		got := make([]byte, len(data))
		if err := hpilz.Decode(got, hpilz.Encode(data)); err != nil || !bytes.Equal(got, data) {
			t.Errorf("%d bytes came back otherwise: %v", len(data), err)
		}
	})
}
