package whole_test

import (
	"bytes"
	"path/filepath"
	"testing"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/internal/testkit"
)

func TestPackRefusesAFileFromABadSector(t *testing.T) {
	text := []byte("a line of text\n")
	dir, image := rawDisc(t, "a.txt", text)
	image[bytes.Index(image, text)] ^= 1
	disc := testkit.Write(t, dir, "d.bin", image)
	for _, to := range []string{"opera", "ta-hpi"} {
		_, err := trowel.Pack(t.Context(), open(t, disc), to, filepath.Join(t.TempDir(), "new"), trowel.WriteOptions{})
		testkit.WantError(t, err, trowel.ErrDamaged, "a.txt", "fails its checksum")
	}
}
