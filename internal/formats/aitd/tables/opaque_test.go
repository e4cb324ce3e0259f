package tables

import (
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

func FuzzProbes(f *testing.F) {
	testkit.FuzzEach(f, []*format.Format{Sprites, RoomAnimation, Change, Pages},
		[]byte("\x04\x00\x0D\x00....\x01\x00\x01\x00a........"), []byte("PAGES:\x00"))
}
