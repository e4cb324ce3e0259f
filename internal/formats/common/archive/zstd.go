package archive

import (
	"errors"
	"io"

	"github.com/bodgit/sevenzip"
	"github.com/klauspost/compress/zstd"
)

// A zstd stream states its window itself, out of the vetter's reach, and the library would allocate any up to 512 MB.
func init() {
	sevenzip.RegisterDecompressor([]byte("\x04\xF7\x11\x01"), func(_ []byte, size uint64, inputs []io.ReadCloser) (io.ReadCloser, error) {
		const usualWindow = 128 << 20 // the most that zstd's own program takes unasked
		if len(inputs) != 1 {
			return nil, errors.New("zstd has one input")
		}
		stream, err := zstd.NewReader(inputs[0], zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(max(2*min(size, zstd.MaxWindowSize/2), usualWindow)))
		if err != nil {
			return nil, err
		}
		return stream.IOReadCloser(), nil
	})
}
