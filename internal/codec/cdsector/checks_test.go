package cdsector_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/testkit"
)

func TestMendMakesTheCorpusSectorsFromTheirData(t *testing.T) {
	for name, layout := range map[string]cdsector.Layout{
		"data.bin": cdsector.Mode1, "mode2.bin": {Stride: 2352, Offset: 24, Length: 2048}, "mode2-2336.bin": cdsector.Mode2,
	} {
		var block int64
		for want := range slices.Chunk(testkit.CorpusFile(t, "discs/"+name), int(layout.Stride)) {
			got := make([]byte, layout.Stride)
			copy(got[layout.Offset:], want[layout.Offset:][:layout.Length])
			if layout.Mend(got, block); !bytes.Equal(got, want) {
				t.Fatalf("%s: sector %d differs", name, block)
			}
			block++
		}
	}
}
