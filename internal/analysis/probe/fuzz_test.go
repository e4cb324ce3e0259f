package probe_test

import (
	"testing"

	"github.com/trowel/trowel/internal/analysis/probe"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats"
	"github.com/trowel/trowel/internal/testkit"
)

func FuzzGuessedFormats(f *testing.F) {
	testkit.FuzzEach(f, []*format.Format{probe.Inferred(formats.Probing, nil), probe.Carved(formats.Probing)},
		testkit.Bytes(3, 28, 5, 33, 6, 39, 12, "first", "second", "FORM", 4, "AIFF"))
}
