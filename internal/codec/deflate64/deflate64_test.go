package deflate64

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

const short = "A few words, and a few words more, and a few words more, go into a block with fixed codes."

func unpack(packed []byte) ([]byte, error) { return io.ReadAll(NewReader(bytes.NewReader(packed))) }

// packedBy7z returns the stream out of a zip.
func packedBy7z(t testing.TB, data []byte) []byte {
	path := filepath.Join(t.TempDir(), "a.zip")
	testkit.Run(t, "7z", "a", "-tzip", "-m0=Deflate64", "-mx5", path, testkit.Write(t, t.TempDir(), "a", data))
	archive := testkit.Must(zip.OpenReader(path))
	defer archive.Close()
	if method := archive.File[0].Method; method != 9 {
		t.Fatalf("7z used method %d", method)
	}
	return testkit.Must(io.ReadAll(testkit.Must(archive.File[0].OpenRaw())))
}

// mixed has bytes that stay stored, matches beyond Deflate's reach, runs, and bytes so uneven that some codes are long.
func mixed() []byte {
	random, uneven := rand.New(rand.NewPCG(1, 1)), make([]byte, 100_000)
	for i := range uneven {
		uneven[i] = byte(random.ExpFloat64() * 12)
	}
	far, farthest := testkit.Noise(1, 40_000), testkit.Noise(2, 65_000)
	return slices.Concat(testkit.Noise(0, 140_000), far, far, uneven, farthest, farthest, make([]byte, 70_000))
}

func TestAgreesWith7z(t *testing.T) {
	for _, want := range [][]byte{[]byte(short), mixed()} {
		packed := packedBy7z(t, want)
		if got, err := unpack(packed); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%d bytes come back wrong: %v", len(want), err)
		}
		got, err := unpack(packed[:len(packed)*3/4])
		if err != io.ErrUnexpectedEOF || len(got) == 0 || !bytes.HasPrefix(want, got) {
			t.Errorf("a cut stream gives %d of %d bytes, and %v", len(got), len(want), err)
		}
	}
}

// 7z never writes the last code for a length, so this block is made by hand: "a", and that code with 16 ones.
func TestTheLongestMatch(t *testing.T) {
	got, err := unpack([]byte("\x4B\x1C\xFD\xFF\x07\x00"))
	if err != nil || !bytes.Equal(got, bytes.Repeat([]byte("a"), 1+65538)) {
		t.Errorf("it gives %d bytes: %v", len(got), err)
	}
}

// FuzzDecode also unpacks what Go packs. Without matches of 258 bytes, that is Deflate64 too.
func FuzzDecode(f *testing.F) {
	f.Add(packedBy7z(f, mixed()[220_000:221_000]))
	f.Add(packedBy7z(f, []byte(short)))
	f.Add([]byte("\x01\x02\x00\xFD\xFFab"))
	packer := testkit.Must(flate.NewWriter(nil, flate.BestSpeed))
	f.Fuzz(func(t *testing.T, data []byte) {
		io.CopyN(io.Discard, NewReader(bytes.NewReader(data)), 1<<20)
		want := data[:min(len(data), 258)]
		var packed bytes.Buffer
		packer.Reset(&packed)
		packer.Write(want)
		packer.Close()
		if got, err := unpack(packed.Bytes()); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%x comes back as %x: %v", want, got, err)
		}
	})
}
