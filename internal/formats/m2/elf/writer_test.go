package elf

import (
	"bytes"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

func sectionsOf(file []byte) (all [][]byte) {
	for _, member := range testkit.Must(Format.Members(testkit.Source("a", file))) {
		all = append(all, testkit.Must(testkit.Content(member)))
	}
	return all
}

func TestASectionIsReplacedAndPackedAgain(t *testing.T) {
	for _, compressed := range []bool{false, true} {
		file := build(compressed, len(text), relocations)
		for i := textSection - 1; i < dataSection+1; i++ { // the first section is not stored
			dense := testkit.Noise(0, len(sectionsOf(file)[i]))
			for _, data := range [][]byte{dense, bytes.Repeat([]byte{7}, len(dense))} {
				want := sectionsOf(file)
				want[i] = data
				got := testkit.Must(testkit.Rebuild(Format, testkit.Source("a", file), map[int][]byte{i: data}))
				if !slices.EqualFunc(sectionsOf(got.Data), want, bytes.Equal) {
					t.Errorf("with a new section %d, the sections are %q", i, sectionsOf(got.Data))
				}
			}
		}
		_, err := testkit.Rebuild(Format, testkit.Source("a", file), map[int][]byte{textSection - 1: nil})
		testkit.WantError(t, err, fault.ErrDoesNotFit, ".text must keep its 16 bytes")
	}
}
