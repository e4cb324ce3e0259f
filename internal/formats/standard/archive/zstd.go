package archive

import (
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
)

const zstdExpansion = 128 << 10 / 4 // the largest block, as a run in four bytes

func openZstd(_ []byte, size uint64, inputs []io.ReadCloser) (io.ReadCloser, error) {
	if len(inputs) != 1 {
		return nil, errors.New("zstd has one input")
	}
	return unZstd(inputs[0], size)
}

// unZstd bounds the window, which a stream states itself, and of which the library would allocate any up to 512 MB.
func unZstd(packed io.Reader, size uint64) (io.ReadCloser, error) {
	const usualWindow = 128 << 20 // the most that zstd's own program takes unasked
	window := max(2*min(size, zstd.MaxWindowSize/2), usualWindow)
	stream, err := zstd.NewReader(packed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	if err != nil {
		return nil, err
	}
	return stream.IOReadCloser(), nil
}
