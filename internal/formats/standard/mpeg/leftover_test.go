package mpeg

import (
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

func TestDataAfterTheEndIsReported(t *testing.T) {
	const pictures = "-f lavfi -i testsrc=s=32x32:d=0.2 -c:v mpeg1video -f "
	bare := testkit.Bytes(made(t, pictures+"mpeg1video"), 0x1B7)
	for name, c := range map[string]struct {
		format *format.Format
		file   []byte
	}{
		"bare":    {Video, bare},
		"joined":  {Video, testkit.Bytes(bare, bare)},
		"program": {Video, testkit.Bytes(made(t, pictures+"mpeg"), 0x1B9)},
		"M1VC":    {M1VC, testkit.Bytes("M1VC", 8+len(bare), "DATA", len(bare), bare)},
	} {
		for rest, warnings := range map[string]int{"": 0, "iamaduckiamaduck": 0, "a hidden level": 1} {
			src := testkit.Source("a", testkit.Bytes(c.file, rest))
			if _, err := c.format.Parts(src); err != nil || len(src.Warnings()) != warnings {
				t.Errorf("%s with %q after it gives %q and %v", name, rest, src.Warnings(), err)
			}
		}
	}
}
