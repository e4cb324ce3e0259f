package vcdiff

import (
	"bytes"
	"crypto/sha1"
	"io"
	"math/rand/v2"
	"os/exec"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/testkit"
)

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// patchOf returns a patch, once xdelta3 has made the target of it.
func patchOf(t *testing.T, old, target []byte) []byte {
	return patchBy(t, old, target, func(w *Writer) { testkit.Must(w.Write(target)) })
}

func patchBy(t *testing.T, old, target []byte, write func(*Writer)) []byte {
	t.Helper()
	source := testkit.Must(NewSource(t.Context(), io.NewSectionReader(bytes.NewReader(old), 0, int64(len(old)))))
	var patch bytes.Buffer
	w := NewWriter(t.Context(), &patch, source)
	write(w)
	if err := w.Close(); err != nil || source.SHA1 != sha1.Sum(old) {
		t.Fatalf("closing gives %v, and the SHA-1 is %x", err, source.SHA1)
	}
	dir := t.TempDir()
	got := testkit.Run(t, "xdelta3", "-d", "-c", "-s", testkit.Write(t, dir, "old", old), testkit.Write(t, dir, "patch", patch.Bytes()))
	if !bytes.Equal(got, target) {
		t.Fatalf("xdelta3 makes %d bytes, which are not the target's %d", len(got), len(target))
	}
	return patch.Bytes()
}

func TestAPatchIsAsLargeAsTheEdit(t *testing.T) {
	old, fresh := noise(1, windowSize+300_000), noise(2, 5000)
	small := old[:300_000]
	for name, c := range map[string]struct {
		old, target []byte
		most        int
	}{
		"nothing":              {old, old, 80},
		"across windows":       {old, slices.Concat(old[:windowSize-2000], fresh, old[windowSize+3000:]), 5100},
		"all moves by 3 bytes": {old, slices.Concat([]byte("new"), old), 100},
		"halves change places": {small, slices.Concat(small[150_001:], small[:150_001]), 60},
		"a file moves, edited": {small, slices.Concat(small, small[777:9000], fresh[:10], small[9010:50_000], make([]byte, 30_000)), 80},
		"cut short":            {small, small[:1234], 40},
		"from nothing":         {nil, fresh, 5040},
		"to nothing":           {small, nil, 30},
	} {
		t.Run(name, func(t *testing.T) {
			if size := len(patchOf(t, c.old, c.target)); size > c.most {
				t.Errorf("the patch has %d bytes, want at most %d", size, c.most)
			}
		})
	}
}

func TestUnchangedBytesNeedNotBeWritten(t *testing.T) {
	old := noise(1, 2*windowSize+5000)
	patch := patchBy(t, old, slices.Concat(old[:100], []byte("new"), old[103:], []byte("end")), func(w *Writer) {
		w.Unchanged(100)
		w.Write([]byte("new"))
		w.Unchanged(int64(len(old)) - 103)
		w.Write([]byte("end"))
	})
	if len(patch) > 110 {
		t.Errorf("the patch has %d bytes", len(patch))
	}
}

func TestRandomEditsComeOutOfXdelta3(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		old := slices.Concat(noise(3, 100_000), make([]byte, 70_000), bytes.Repeat([]byte("iamaduck"), 9000))
		target := slices.Clone(old)
		for range 200 {
			at, from, size := random.IntN(len(target)-500), random.IntN(len(old)-500), random.IntN(500)
			end := at + random.IntN(2)*size
			target = slices.Replace(target, at, end, slices.Concat(old[from:from+size], noise(byte(at), random.IntN(30)))...)
		}
		patchOf(t, old, target)
	}
}

func TestTheChecksumStopsAPatchOnAnotherFile(t *testing.T) {
	old, dir := noise(1, 50_000), t.TempDir()
	patch := testkit.Write(t, dir, "patch", patchOf(t, old, slices.Concat(old, []byte("more"))))
	old[777] ^= 1
	said, err := exec.Command(testkit.Tool(t, "xdelta3"), "-d", "-c", "-s", testkit.Write(t, dir, "other", old), patch).CombinedOutput()
	if err == nil || !bytes.Contains(said, []byte("checksum mismatch")) {
		t.Errorf("xdelta3 ends with %v", err)
	}
}

func TestTooLargeASourceIsRefusedUnread(t *testing.T) {
	_, err := NewSource(t.Context(), io.NewSectionReader(nil, 0, MaxSource+1))
	testkit.WantError(t, err, fault.ErrDoesNotFit, "at most")
}
