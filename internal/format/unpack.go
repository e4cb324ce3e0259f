package format

import (
	"errors"
	"io"
	"io/fs"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/hostfs/spool"
)

// Unpack reads a stream of exactly size bytes for random access: into memory,
// or if it is large into a temporary file. It suits a Member's Open.
func Unpack(stream io.Reader, size int64) (io.ReaderAt, error) {
	data := new(spool.Spool)
	if err := errors.Join(data.Expect(size), CopyExactly(data, stream, size)); err != nil {
		data.Close()
		return nil, err
	}
	return data, nil
}

// CopyExactly copies a decompressor's output, which must be size bytes long.
// It reads on to the end, because that is where decompressors check their sums.
func CopyExactly(dst io.Writer, stream io.Reader, size int64) error {
	n, err := io.CopyBuffer(dst, io.LimitReader(stream, size+1), make([]byte, min(size+1, 256<<10)))
	_, ofHost := errors.AsType[*fs.PathError](err)
	switch {
	case ofHost || errors.Is(err, fault.ErrDamaged):
		return err
	case err != nil && n == size:
		return fault.Damaged("it unpacks to its %d bytes, but they fail their check: %w", size, err)
	case err != nil:
		return fault.Damaged("unpacking stopped after %d of %d bytes: %w", n, size, err)
	case n > size:
		return fault.Damaged("it unpacks to more than its stated %d bytes", size)
	case n < size:
		return fault.Damaged("it unpacks to %d bytes, not its stated %d", n, size)
	}
	return nil
}
