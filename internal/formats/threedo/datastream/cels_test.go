package datastream

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

// shortCCB leaves out scale, perspective and PIXC, and states no width. It is 44 bytes, with its packed row of two pixels of index 1.
func shortCCB(flags, next, x int, palette uint16) []byte {
	return testkit.Bytes(flags|0x00400200, next, 20, 24, x<<16, 0, 3, 0, "\x00\xC1\x10\x00", 0, uint16(0), palette)
}

func listOf(tick int, cels ...any) []byte {
	return chunkOf("SCEL", tick, 0, "CLST", 30, 32, "CLST", testkit.Bytes(cels...))
}

const loadsPalette = 0x00800000

var celChunks = testkit.Bytes(
	chunkOf("SCEL", 0, 0, "HEAD", 0, 4, 60, 0),
	listOf(0, shortCCB(loadsPalette, 36, 5, 0x7C00), shortCCB(lastFlag, 0, 7, 0x001F)),
	chunkOf("SCEL", 10, 0, "SETS", 0, uint16(xField), uint16(1), 8<<16, uint16(paletteField), uint16(1), 48, 0, 0, 0x03E0),
	chunkOf("SCEL", 20, 0, "SETS", 0, uint16(hiddenField), uint16(0), 1, 0, 0),
	listOf(30, shortCCB(0, 0, 5, 0x001F)))

func TestListsOfCelsPlay(t *testing.T) {
	movie := movieOf(t, celChunks)
	frames := movie.Open()
	want := []string{"rrrr.", "rr.gg", "...gg", "gg..."}
	for _, n := range []int{2, 0, 3, 1} {
		var got string
		for pixel := range slices.Chunk(testkit.Pixels(testkit.Must(frames.Frame(n))), 4) {
			got += map[string]string{"ff0000ff": "r", "00ff00ff": "g", "00000000": "."}[fmt.Sprintf("%x", pixel)]
		}
		if got != want[n] {
			t.Errorf("frame %d is %q, want %q", n, got, want[n])
		}
	}
	if (movie.End - ticks(60)).Abs() > ticks(1)/2 {
		t.Errorf("it ends at %v", movie.End)
	}
}

func TestBadLinksCostOnlyTheirList(t *testing.T) {
	for text, cel := range map[string][]byte{"circle": shortCCB(0, -8, 5, 1),
		"leaves the chunk": shortCCB(0, 4000, 5, 1), "absolute": shortCCB(0x20000000, 0, 5, 1)} {
		frames := movieOf(t, testkit.Bytes(listOf(-10, cel), celChunks[36:])).Open()
		_, err := frames.Frame(0)
		testkit.WantError(t, err, fault.ErrDamaged, text)
		testkit.Must(frames.Frame(1))
	}
}

func TestCelsThatShareFewBytesAreRefused(t *testing.T) {
	huge := testkit.Bytes(0x00400200, 32, 0, 0, 0, 0, 0xFFC3, 0, 2048, 1024)
	_, err := Format.Parts(testkit.Source("a", listOf(0, bytes.Repeat(huge, 600), shortCCB(lastFlag, 0, 0, 1))))
	testkit.WantError(t, err, fault.ErrLimit)
}

func FuzzCels(f *testing.F) { testkit.Fuzz(f, Format, celChunks) }
