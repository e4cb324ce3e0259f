package binio

import (
	"errors"
	"io"

	"github.com/trowel/trowel/internal/fault"
)

// input is the file behind a family of readers, and their shared error.
type input struct {
	src              io.ReaderAt
	size             int64
	window, previous window
	ahead            int64 // how much the last read took
	returns          int64 // the reads that went back
	err              error
}

type window struct {
	data []byte
	at   int64
}

func (w window) holds(at, n int64) bool { return at >= w.at && at+n <= w.at+int64(len(w.data)) }

const (
	// Windows grow while a parser reads on, and are small while it skips from header to header.
	smallestWindow = 512
	largestWindow  = 32 << 10
	// A read costs about as much as copying readCost bytes. Once going back has cost as
	// much as the whole file would, a file of at most wholeUpTo bytes is read whole.
	readCost  = 8 << 10
	wholeUpTo = 4 << 20
)

// bytes returns n bytes at an offset that the caller has checked. A window is
// never written twice, so what it returns stays valid.
func (in *input) bytes(at, n int64) ([]byte, error) {
	if !in.window.holds(at, n) {
		// Parsers go to and fro between a table and what it points at.
		in.window, in.previous = in.previous, in.window
		if !in.window.holds(at, n) {
			if err := in.fill(at, n); err != nil {
				return nil, err
			}
		}
	}
	from := at - in.window.at
	return in.window.data[from : from+n : from+n], nil
}

func (in *input) fill(at, n int64) error {
	last := in.previous
	if at >= last.at && at <= last.at+int64(len(last.data)) {
		in.ahead = min(2*max(in.ahead, smallestWindow), largestWindow)
	} else {
		in.ahead = smallestWindow
	}
	if at < last.at {
		in.returns++
		if in.size <= wholeUpTo && in.returns == 1+in.size/readCost/2 {
			in.read(0, in.size)
			if in.window.holds(at, n) {
				return nil
			}
		}
	}
	err := in.read(at, min(max(n, in.ahead), in.size-at))
	if !in.window.holds(at, n) {
		return shortRead(err) // damage beyond the field itself is not this read's concern
	}
	return nil
}

func (in *input) read(at, n int64) error {
	data := make([]byte, n)
	got, err := in.src.ReadAt(data, at)
	in.window = window{data[:got], at}
	return err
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
