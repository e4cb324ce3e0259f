package trowel

import (
	"image"
	"io"
	"time"

	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/spool"
	"github.com/trowel/trowel/internal/interchange/png"
	"github.com/trowel/trowel/internal/sample"
)

// WriteFile makes a file on disk of what write writes, whole or not at all. It replaces one with other content only if force is set.
func WriteFile(path string, force bool, write func(io.WriteSeeker) error) error {
	return hostfs.WriteFile(path, force, write)
}

// Within reports whether a path on disk is a folder or lies below it, once links are resolved. Both must exist.
func Within(folder, path string) bool { return hostfs.Within(folder, path) }

// WriteSample writes a small 3DO disc image of Trowel's own art, sound and models.
func WriteSample(w io.Writer) error { return sample.Write(w) }

// WritePNG writes an image as Convert does, which keeps a palette and is several times as fast as image/png.
func WritePNG(w io.Writer, img image.Image) error { return png.Write(w, img) }

// WriteAPNG writes an animation of frames that are all of one size, and asks for them in order.
func WriteAPNG(w io.Writer, frames int, frame func(n int) (image.Image, time.Duration, error)) error {
	return png.WriteAnimation(w, frames, frame)
}

// SpoolMemory is the size past which a Spool moves to a temporary file.
const SpoolMemory = spool.MemoryLimit

// A Spool holds data of any size for random access, such as an upload or decoded sound. The zero value is empty.
// Reads may run concurrently with each other, but not with writes.
type Spool struct{ spool spool.Spool }

// Write appends to the data.
func (s *Spool) Write(p []byte) (int, error) { return s.spool.Write(p) }

// ReadAt implements io.ReaderAt.
func (s *Spool) ReadAt(p []byte, at int64) (int, error) { return s.spool.ReadAt(p, at) }

// Expect prepares for data that will grow to size, which saves copying.
func (s *Spool) Expect(size int64) error { return s.spool.Expect(size) }

// Size returns the length of the data.
func (s *Spool) Size() int64 { return s.spool.Size() }

// Close frees the data, and leaves the Spool empty.
func (s *Spool) Close() error { return s.spool.Close() }
