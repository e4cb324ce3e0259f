// Package vcdiff writes patches in the format of RFC 3284, with the checksums that xdelta3 adds to it.
//
// The source is read once, for its SHA-1 and an index of bounded size. The target then streams through, a window at a time.
package vcdiff

import (
	"context"
	"io"
)

const (
	// header is the magic number, version 0, and no second compressor or code table.
	header = "\xD6\xC3\xC4\x00\x00"
	// windowSize is xdelta3's own. Each window costs some 30 bytes, even if nothing in it has changed.
	windowSize = 8 << 20
	// MaxSource keeps every address within the 32 bits that xdelta3 has for one.
	MaxSource = 1<<32 - 2*windowSize
)

// A Writer takes the bytes of a target, and writes the patch that makes them of a Source.
type Writer struct {
	ctx     context.Context
	out     io.Writer
	matcher matcher
	pending []byte // of the next window
	written int64  // of the target, before those
}

// NewWriter returns a Writer, which must be closed.
func NewWriter(ctx context.Context, out io.Writer, source *Source) *Writer {
	return &Writer{ctx: ctx, out: out, matcher: newMatcher(source), pending: make([]byte, 0, min(source.data.Size(), windowSize))}
}

// Write implements io.Writer.
func (w *Writer) Write(p []byte) (n int, err error) {
	for n < len(p) && err == nil {
		take := min(len(p)-n, windowSize-len(w.pending))
		w.pending, n = append(w.pending, p[n:n+take]...), n+take
		if len(w.pending) == windowSize {
			err = w.flush()
		}
	}
	return n, err
}

// Size returns the length of the target so far.
func (w *Writer) Size() int64 { return w.written + int64(len(w.pending)) }

// Close writes the last window. Even an empty target has one, as xdelta3 refuses a patch with none.
func (w *Writer) Close() error {
	if len(w.pending) == 0 && w.written > 0 {
		return nil
	}
	return w.flush()
}

func (w *Writer) flush() error {
	if err := w.ctx.Err(); err != nil {
		return err
	}
	if w.written == 0 {
		if _, err := io.WriteString(w.out, header); err != nil {
			return err
		}
	}
	steps, err := w.matcher.match(w.pending, w.written)
	if err == nil {
		err = writeWindow(w.out, w.pending, steps)
	}
	w.written, w.pending = w.Size(), w.pending[:0]
	return err
}
