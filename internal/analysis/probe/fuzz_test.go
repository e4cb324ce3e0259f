package probe_test

import (
	"testing"

	"github.com/trowel/trowel/internal/analysis/probe"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats"
	"github.com/trowel/trowel/internal/formats/described"
	"github.com/trowel/trowel/internal/testkit"
)

func FuzzGuessedFormats(f *testing.F) {
	const longestTable = 80 // FuzzInfer tries longer ones, as that search is slow
	known := formats.Probing
	guessed := []*format.Format{probe.Inferred(known, described.Load), probe.Carved(known), probe.Found(known)}
	const voc = "Creative Voice File\x1A\x1A\x00\x0A\x01\x29\x11" + "\x01\x04\x00\x00\x83\x00ab\x00"
	const packedRow = "\x00\x43\x12\x34\xC2\x10\x00\x00"
	for i, seed := range [][]byte{
		testkit.Bytes(3, 28, 20, 48, 17, 65, 8, "the first one's text", "the second's text", "the last"),
		testkit.Bytes("junk", voc, "FORM", 4, "AIFF"),
		testkit.Bytes(0x47660220, 0, 0, 0, 0, 0, 1<<20, 0, 0, 1<<16, 0, 0, 0x1F001F00, 0x43, 6, 7, 2, packedRow, packedRow, voc),
	} {
		if members, err := guessed[i].Members(firstGuessOf(seed)); len(members) == 0 {
			f.Errorf("the seed of %s has no members: %v", guessed[i].ID, err)
		}
		f.Add(uint(i), seed)
	}
	f.Fuzz(func(t *testing.T, which uint, data []byte) {
		of := guessed[which%uint(len(guessed))]
		if of.ID == "inferred" {
			data = data[:min(len(data), longestTable)]
		}
		testkit.Exercise(t, of, firstGuessOf(data))
	})
}

// firstGuessOf takes even a partial lead, as a short file seldom gives more.
func firstGuessOf(data []byte) *format.Source {
	return format.FromBytes("fuzz", data, format.Env{Settings: format.Settings{"guess": "1"}})
}
