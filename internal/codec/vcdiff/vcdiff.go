// Package vcdiff writes patches in the format of RFC 3284, with the checksums that xdelta3 adds to it.
//
// The source is read once, for its SHA-1 and an index of bounded size. The target then streams through, a window at a time.
package vcdiff

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/trowel/trowel/internal/binio"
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
	matched int    // of those bytes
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
		w.pending = append(w.pending, p[n:n+take]...)
		n += take
		if len(w.pending) == windowSize {
			err = w.flush()
		}
	}
	return n, err
}

// Unchanged stands for writing the next bytes as the source has them at the same place. It reads none of a whole window.
func (w *Writer) Unchanged(size int64) (err error) {
	source := w.matcher.source
	for size > 0 && err == nil {
		at, take := w.Size(), int(min(size, int64(windowSize-len(w.pending))))
		size -= int64(take)
		w.matchPending()
		w.matcher.take(step{copySource, int32(take), at})
		if take == windowSize && at+windowSize <= source.data.Size() {
			err = w.endWindow(windowSize, source.windows[at/windowSize].Value())
			continue
		}
		w.pending = slices.Grow(w.pending, take)[:w.matched+take]
		err = binio.ReadFull(source.data, w.pending[w.matched:], at)
		w.matched += take
		if w.matched == windowSize && err == nil {
			err = w.flush()
		}
	}
	return err
}

func (w *Writer) matchPending() {
	w.matcher.match(w.pending[w.matched:], w.written+int64(w.matched))
	w.matched = len(w.pending)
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
	w.matchPending()
	checksum := binio.NewAdler()
	checksum.Add(w.pending)
	return w.endWindow(len(w.pending), checksum.Value())
}

func (w *Writer) endWindow(size int, checksum uint32) error {
	err := cmp.Or(w.ctx.Err(), w.matcher.err)
	if err == nil && w.written == 0 {
		_, err = io.WriteString(w.out, header)
	}
	if err == nil {
		err = writeWindow(w.out, w.pending, w.matcher.steps, checksum)
	}
	w.written += int64(size)
	w.pending, w.matched = w.pending[:0], 0
	w.matcher.steps = w.matcher.steps[:0]
	return err
}
