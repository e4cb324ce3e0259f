package aif

import (
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func TestOnlyASignatureMayFollowTheProgram(t *testing.T) {
	const rest = "sixteen bytes..."
	signed := testkit.Bytes(image(), rest)
	copy(signed[0x80+48:], testkit.Bytes(len(image()), len(rest)))
	for n, c := range []struct {
		file     []byte
		warnings int
	}{
		{image(), 0}, {packed(), 0}, {signed, 0},
		{testkit.Bytes(image(), rest), 1},
		{testkit.Bytes(packed(), make([]byte, unpackerSize), rest), 1},
	} {
		src := testkit.Source("a", c.file)
		testkit.Must(members(src))
		if len(src.Warnings()) != c.warnings {
			t.Errorf("file %d has the warnings %q", n, src.Warnings())
		}
	}
}
