package pcm

import (
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
	"github.com/trowel/trowel/media"
)

func TestAnEditKeepsTheBytesBeforeTheOffset(t *testing.T) {
	settings := []string{"codec=s16le", "offset=4"}
	src := testkit.Source("a", []byte("head\x00\x00"), settings...)
	written, err := testkit.Encode(Format, src, media.NewSound(22050, 1, []int16{1, -2}), settings...)
	if err != nil || string(written.Data) != "head\x01\x00\xFE\xFF" {
		t.Errorf("it is %q: %v", written.Data, err)
	}
}

func FuzzPCM(f *testing.F) { testkit.Fuzz(f, Format, []byte("\x00\x10\x7F\x80")) }

func TestAnOffsetPastTheEndIsRefused(t *testing.T) {
	_, err := testkit.Decode[*media.Sound](t, Format, testkit.Source("a", make([]byte, 10), "offset=99"))
	testkit.WantError(t, err, fault.ErrDamaged, "offset 99", "10 bytes")
}
