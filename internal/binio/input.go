package binio

import (
	"errors"
	"io"

	"github.com/trowel/trowel/internal/fault"
)

// input is the file behind a family of readers, and their shared error.
type input struct {
	src      io.ReaderAt
	size     int64
	window   []byte
	windowAt int64
	err      error
}

const windowSize = 2048

// bytes returns n bytes at an offset that the caller has checked. A window is
// never written twice, so what it returns stays valid.
func (in *input) bytes(at, n int64) ([]byte, error) {
	if from := at - in.windowAt; from >= 0 && from+n <= int64(len(in.window)) {
		return in.window[from : from+n : from+n], nil
	}
	window := make([]byte, min(max(n, windowSize), in.size-at))
	got, err := in.src.ReadAt(window, at)
	if int64(got) < n { // damage beyond the field itself is not this read's concern
		return nil, shortRead(err)
	}
	in.window, in.windowAt = window[:got], at
	return window[:n:n], nil
}

// ReadFull fills p from src at an offset. Data that ends too soon is damaged.
func ReadFull(src io.ReaderAt, p []byte, at int64) error {
	if n, err := src.ReadAt(p, at); n < len(p) {
		return shortRead(err)
	}
	return nil
}

func shortRead(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return fault.Damaged("the data ends too soon")
	}
	return err
}
