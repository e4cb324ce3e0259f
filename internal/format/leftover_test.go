package format

import (
	"strings"
	"testing"
)

func TestOnlyFillerMayFollowTheEnd(t *testing.T) {
	zeros := strings.Repeat("\x00", 100_000)
	for tail, reported := range map[string]bool{
		"": false, "pad": false, zeros: false, "\xFF\xFF\x1A\x1A\x00": false, "duck" + strings.Repeat("iamaduck", 9000) + zeros: false,
		"more": true, "XXXXXXXX": true, zeros + "\x01": true, "iamaduck, too": true,
	} {
		src := FromBytes("a", []byte("data"+tail), Env{})
		if src.EndsAt(4); len(src.Warnings()) > 0 != reported {
			t.Errorf("a tail of %d bytes, %.12q, gives %q", len(tail), tail, src.Warnings())
		}
	}
}
