package iff

import (
	"fmt"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func TestChunksPaddedToTwoOrFourBytes(t *testing.T) {
	for _, padding := range []string{"\x00", "\x00\x00\x00"} {
		body := testkit.Bytes("TEST", "ONE ", 1, "a", padding, "FORM", 4, "AIFF")
		var got string
		for _, member := range testkit.Must(members(testkit.Source("a", testkit.Bytes("CAT ", len(body), body)))) {
			got += fmt.Sprint(member.Path, member.Size)
		}
		if got != "[000.ONE] 1[001.AIFF] 12" {
			t.Errorf("the members are %s", got)
		}
	}
}

func FuzzIFF(f *testing.F) {
	testkit.Fuzz(f, Format, testkit.Bytes("FORM", 14, "TEST", "ONE ", 2, "ab"))
}
