//go:build linux && !race

package cli_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// A search that runs out is no failure, but it says where it stopped.
func TestDiggingStopsAtItsLimits(t *testing.T) {
	const flags, packed = 0x47660020, 0x200
	falseHeader := testkit.Bytes(flags|packed, 0xFFC5, 0x0F003F)
	tile := testkit.Bytes(flags, 0x1D6, 0x00021007, bytes.Repeat([]byte{0x12, 0x34}, 64))
	const find, carve = "ls FILE --format found", "ls FILE --format carved"
	wantEndInLittle(t, 0,
		try("cels", bytes.Repeat(tile, 50_100), "probe FILE", "the search stopped after 50000"),
		try("headers", bytes.Repeat(falseHeader, 80_000), find, "used up its allowance"),
		try("stretches", "", find, "only within stretches of 32 MB").ofSize(33<<20),
		try("marks", strings.Repeat("RIFF", 250_000), carve, "only the first 781 KB"),
	)
}
