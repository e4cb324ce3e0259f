package binio

import (
	"bytes"
	"hash/adler32"
	"math/rand/v2"
	"testing"
)

func TestTheChecksumIsAdler32(t *testing.T) {
	noise := make([]byte, 100_001)
	rand.NewChaCha8([32]byte{}).Read(noise)
	for _, data := range [][]byte{nil, noise[:31], noise, bytes.Repeat([]byte{0xFF}, 4*adlerStretch)} {
		got := NewAdler()
		got.Add(data[:len(data)/3])
		got.Add(data[len(data)/3:])
		if want := adler32.Checksum(data); got.Value() != want {
			t.Errorf("%d bytes give %08X, want %08X", len(data), got.Value(), want)
		}
	}
}
