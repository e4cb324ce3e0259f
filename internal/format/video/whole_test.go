package video

import (
	"errors"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

func FuzzWhole(f *testing.F) {
	asfObject := testkit.Little("\x30\x26\xB2\x75\x8E\x66\xCF\x11", 0, 0, 28, 0, "body")
	for _, whole := range [][]byte{
		[]byte("\x1A\x45\xDF\xA3\x81x\x18\x53\x80\x67\x88\x1F\x43\xB6\x75\x83\xA3\x81x"),
		testkit.Bytes("OggS\x00\x04", make([]byte, 20), "\x01\x02ab"),
		testkit.Bytes("FLV\x01\x01", 9, 0, "\x09\x00\x00\x02", make([]byte, 7), "ab", 13),
		testkit.Little("RIFF", 14, "AVI JUNK", 2, "ab"),
		testkit.Bytes(asfObject, asfObject),
		testkit.Bytes(12, "ftypisom", 1, "mdat", 0, 18, "ab"),
	} {
		if err := checkWhole(testkit.Source("whole", whole)); err != nil {
			f.Errorf("%q is refused: %v", whole, err)
		}
		if checkWhole(testkit.Source("cut", whole[:len(whole)-1])) == nil {
			f.Errorf("%q passes without its last byte", whole)
		}
		f.Add(whole)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		if err := checkWhole(testkit.Source("video", file)); err != nil && !errors.Is(err, fault.ErrDamaged) {
			t.Errorf("an error of no kind: %v", err)
		}
	})
}
