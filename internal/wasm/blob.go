//go:build js

package main

import (
	"errors"
	"io"
	"slices"
	"syscall/js"
)

const (
	// Each slice is a call into the browser's main process, which costs as much as copying this many bytes.
	sliceSize  = 128 << 10
	keptSlices = 64
)

// A blob is a file of the browser's, which is read in slices.
type blob struct{ js.Value }

type slice struct {
	of   *blob
	at   int64
	data []byte
}

// recentSlices has the one that was used last at its end.
var recentSlices []slice

// ReadAt implements io.ReaderAt.
func (b *blob) ReadAt(p []byte, at int64) (n int, err error) {
	for n < len(p) {
		turns.share()
		within := at % sliceSize
		data, err := b.sliceAt(at - within)
		if err != nil {
			return n, err
		}
		if within >= int64(len(data)) {
			return n, io.EOF
		}
		copied := copy(p[n:], data[within:])
		n, at = n+copied, at+int64(copied)
	}
	return n, nil
}

// sliceAt returns bytes that stay valid until the thread is next shared.
func (b *blob) sliceAt(at int64) ([]byte, error) {
	for i, kept := range slices.Backward(recentSlices) {
		if kept.of == b && kept.at == at {
			recentSlices = append(slices.Delete(recentSlices, i, i+1), kept)
			return kept.data, nil
		}
	}
	read := js.Global().Call("readSlice", b.Value, at, sliceSize)
	if read.IsNull() {
		return nil, errors.New("the browser can no longer read the file, which may have been changed or moved; open it again")
	}
	var data []byte
	if len(recentSlices) == keptSlices {
		data = recentSlices[0].data[:0]
		recentSlices = slices.Delete(recentSlices, 0, 1)
	}
	data = slices.Grow(data, read.Length())[:read.Length()]
	js.CopyBytesToGo(data, read)
	recentSlices = append(recentSlices, slice{b, at, data})
	return data, nil
}
