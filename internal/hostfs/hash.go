package hostfs

import (
	"fmt"
	"io"
	"sync"

	"github.com/zeebo/xxh3"
)

const bufferSize = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// Copy is io.Copy through a large buffer that is reused.
func Copy(dst io.Writer, src io.Reader) error {
	if d, ok := dst.(*draft); ok {
		_, err := d.ReadFrom(src)
		return err
	}
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(dst, struct{ io.Reader }{src}, buffer[:])
	return err
}

// Hash returns the 128-bit XXH3 of all that r gives, in hex.
func Hash(r io.Reader) (string, error) {
	sum := xxh3.New()
	if err := Copy(sum, r); err != nil {
		return "", err
	}
	return inHex(sum.Sum128()), nil
}

// HashText is Hash of a text.
func HashText(text string) string { return inHex(xxh3.HashString128(text)) }

func inHex(sum xxh3.Uint128) string { return fmt.Sprintf("%016x%016x", sum.Hi, sum.Lo) }
