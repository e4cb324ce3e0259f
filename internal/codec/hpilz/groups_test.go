package hpilz

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestGroupsAreTheSameOnEveryProcessor(t *testing.T) {
	const beyond = 256
	r, decoded := rand.New(rand.NewPCG(1, 1)), 0
	for range 2000 {
		packed, size := make([]byte, r.IntN(1000)), r.IntN(3*ringSize)
		for i := range packed {
			packed[i] = byte(r.Uint32())
		}
		got := make([]byte, size+beyond)
		start := r.IntN(size + 1)
		for i := range start {
			got[i] = byte(r.Uint32())
		}
		want := bytes.Clone(got)
		done, taken := decodeQuickly(got[:size], start, packed)
		wantDone, wantTaken := decodeGroups(want[:size], start, packed)
		if done != wantDone || taken != wantTaken || !bytes.Equal(got[:done], want[:done]) || !bytes.Equal(got[size:], want[size:]) {
			t.Fatalf("%d bytes come to %d, and in Go %d to %d, or they differ", taken, done-start, wantTaken, wantDone-start)
		}
		decoded += done - start
	}
	if decoded == 0 {
		t.Error("no group was decoded")
	}
}
