package opaque

import (
	"testing"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/testkit"
)

func FuzzProbes(f *testing.F) {
	testkit.FuzzEach(f, []*format.Format{PEBM, Instrument}, testkit.Bytes("FORM", 4, "3INS"))
}
