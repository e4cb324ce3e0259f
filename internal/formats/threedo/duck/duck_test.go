package duck

import (
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

func FuzzFormat(f *testing.F) {
	sound := testkit.Bytes(uint16(0xF77F), uint16(2), uint16(0), uint16(1), uint16(88), "\x7F\x18")
	record := testkit.Bytes(12, 20, sound, 0x03000000, 0x20000000, 0, 0, 0x01020304)
	testkit.Fuzz(f, Format, testkit.Bytes(record, 0, record))
}
