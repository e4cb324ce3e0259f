// Package binio reads and writes the bytes and bits of binary formats.
//
// Every field is read by name. The first failure sticks: later reads give
// zeros, and Err names the field and its offset. The same names build the
// field tree when the reader is traced.
package binio

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"slices"

	"github.com/trowel/trowel/internal/fault"
)

// Order is the byte order of numbers.
type Order bool

// The two byte orders.
const (
	BigEndian    Order = false
	LittleEndian Order = true
)

// A Reader reads named fields from a range of a file. Readers made from it by
// Section and At share its error. It is not safe for concurrent use.
type Reader struct {
	in              *input
	order           Order
	start, pos, end int64 // in the file
	scope           string
	lastName        string
	lastAt          int64
	parent          *Field // nil unless traced
}

// NewReader reads size bytes of src through a small buffer.
// head holds the first bytes of src, if the caller has them.
func NewReader(src io.ReaderAt, size int64, head []byte, order Order) *Reader {
	return &Reader{in: &input{src: src, size: size, window: window{data: head}}, order: order, end: size}
}

// FromBytes reads data in place.
func FromBytes(data []byte, order Order) *Reader {
	return NewReader(nil, int64(len(data)), data, order)
}

// Trace records each later field below root, which may be nil. It returns r.
func (r *Reader) Trace(root *Field) *Reader {
	r.parent = root
	return r
}

// Err returns the first failure.
func (r *Reader) Err() error { return r.in.err }

// Recover returns the failure and clears it, for a parser that can go on with the next record.
func (r *Reader) Recover() error {
	err := r.in.err
	r.in.err = nil
	return err
}

// Size returns the length of the reader's range.
func (r *Reader) Size() int64 { return r.end - r.start }

// Pos returns the position, counted from the start of the reader's range.
func (r *Reader) Pos() int64 { return r.pos - r.start }

// Offset returns the position in the file.
func (r *Reader) Offset() int64 { return r.pos }

// Remaining returns how many bytes are left, or 0 after a failure, so that loops end.
func (r *Reader) Remaining() int64 {
	if r.in.err != nil {
		return 0
	}
	return r.end - r.pos
}

// Goto moves to pos, counted from the start of the reader's range. name is what lies there.
func (r *Reader) Goto(name string, pos int64) {
	if pos < 0 || pos > r.Size() {
		r.failAt(name, r.start+pos, "it lies outside %s, which ends at %d", r.extent(), r.end)
		return
	}
	r.pos = r.start + pos
}

// Align moves to the next multiple of n, or to the end if that is nearer.
func (r *Reader) Align(n int64) {
	r.pos = min(r.start+RoundUp(r.Pos(), n), r.end)
}

// Check fails the field that was read last unless ok, and reports whether the reader is sound.
func (r *Reader) Check(ok bool, format string, args ...any) bool {
	if !ok {
		r.failAt(r.lastName, r.lastAt, format, args...)
	}
	return r.in.err == nil
}

func (r *Reader) failAt(name string, at int64, format string, args ...any) {
	if r.in.err == nil {
		r.in.err = fault.DamagedAt(r.qualify(name), at, format, args...)
	}
}

func (r *Reader) qualify(name string) string {
	if r.scope == "" {
		return name
	}
	return r.scope + " " + name
}

func (r *Reader) extent() string {
	if r.end == r.in.size {
		return "the file"
	}
	return "its section"
}

// claim steps over n bytes and reports whether they exist.
func (r *Reader) claim(name string, n int64) bool {
	if r.in.err != nil {
		return false
	}
	if n < 0 || n > r.end-r.pos {
		r.failAt(name, r.pos, "it needs %d bytes, and %s has %d left", n, r.extent(), r.end-r.pos)
		return false
	}
	r.lastName, r.lastAt = name, r.pos
	r.pos += n
	return true
}

func (r *Reader) take(name string, n int64) []byte {
	in, at := r.in, r.pos
	inRange := at <= r.end && uint64(n) <= uint64(r.end-at)
	if in.err == nil && inRange && in.window.holds(at, n) { // nearly every read, which so saves two calls
		r.lastName, r.lastAt, r.pos = name, at, at+n
		return in.window.data[at-in.window.at:][:n:n]
	}
	if !r.claim(name, n) {
		return nil
	}
	data, err := in.bytes(r.lastAt, n)
	if err != nil {
		in.err = fmt.Errorf("%s at offset %d: %w", r.qualify(name), r.lastAt, err)
	}
	return data
}

func (r *Reader) number(name string, size int64, signed bool) (v uint64) {
	switch data := r.take(name, size); {
	case len(data) == 4 && r.order == LittleEndian:
		v = uint64(binary.LittleEndian.Uint32(data))
	case len(data) == 4:
		v = uint64(binary.BigEndian.Uint32(data))
	case r.order == LittleEndian:
		for i, b := range data {
			v |= uint64(b) << (8 * i)
		}
	default:
		for _, b := range data {
			v = v<<8 | uint64(b)
		}
	}
	if r.parent != nil {
		if shift := 64 - 8*size; signed {
			r.record(int64(v<<shift) >> shift)
		} else {
			r.record(v)
		}
	}
	return v
}

// U8 reads an unsigned byte.
func (r *Reader) U8(name string) uint8 { return uint8(r.number(name, 1, false)) }

// U16 reads an unsigned 16-bit number.
func (r *Reader) U16(name string) uint16 { return uint16(r.number(name, 2, false)) }

// U24 reads an unsigned 24-bit number.
func (r *Reader) U24(name string) uint32 { return uint32(r.number(name, 3, false)) }

// U32 reads an unsigned 32-bit number.
func (r *Reader) U32(name string) uint32 { return uint32(r.number(name, 4, false)) }

// U48 reads an unsigned 48-bit number.
func (r *Reader) U48(name string) uint64 { return r.number(name, 6, false) }

// U64 reads an unsigned 64-bit number.
func (r *Reader) U64(name string) uint64 { return r.number(name, 8, false) }

// S8 reads a signed byte.
func (r *Reader) S8(name string) int8 { return int8(r.number(name, 1, true)) }

// S16 reads a signed 16-bit number.
func (r *Reader) S16(name string) int16 { return int16(r.number(name, 2, true)) }

// S32 reads a signed 32-bit number.
func (r *Reader) S32(name string) int32 { return int32(r.number(name, 4, true)) }

// Fits checks a count that was just read: that many items of itemSize bytes
// must be left. It returns the count, or 0, so the result is safe to allocate by.
func (r *Reader) Fits(count, itemSize int64) int {
	left := r.Remaining()
	if !r.Check(count >= 0 && count <= left/itemSize, "%d items of %d bytes do not fit in the %d bytes left", count, itemSize, left) {
		return 0
	}
	return int(count)
}

// Tag reads four characters.
func (r *Reader) Tag(name string) string { return r.String(name, 4) }

// String reads n bytes as they are.
func (r *Reader) String(name string, n int64) string {
	text := string(r.take(name, n))
	if r.parent != nil {
		r.record(text)
	}
	return text
}

// Magic reads len(want) bytes, which must equal want.
func (r *Reader) Magic(name, want string) {
	if got := r.String(name, int64(len(want))); got != want {
		r.Check(false, "it is %q, not %q", got, want)
	}
}

// Padded reads a field of n bytes and returns those before the first zero.
func (r *Reader) Padded(name string, n int64) string {
	text, _, _ := bytes.Cut(r.take(name, n), []byte{0})
	if r.parent != nil {
		r.record(string(text))
	}
	return string(text)
}

// Bytes reads n bytes. The caller must not change them.
func (r *Reader) Bytes(name string, n int64) []byte {
	data := r.take(name, n)
	r.record(nil)
	return data
}

// BytesIn is Bytes for a caller that wants to change them. It uses room, if that is large enough.
func (r *Reader) BytesIn(room []byte, name string, n int64) []byte {
	defer r.record(nil)
	if !r.claim(name, n) {
		return nil
	}
	data := slices.Grow(room[:0], int(n))[:n]
	if in := r.in; in.window.holds(r.lastAt, n) {
		copy(data, in.window.data[r.lastAt-in.window.at:])
	} else if err := ReadFull(in.src, data, r.lastAt); err != nil {
		in.err = fmt.Errorf("%s at offset %d: %w", r.qualify(name), r.lastAt, err)
		return nil
	}
	return data
}

// Skip steps over n bytes without reading them.
func (r *Reader) Skip(name string, n int64) {
	r.claim(name, n)
	r.record(nil)
}

// Peek returns the next n bytes without moving or failing, or nil if they cannot be read.
func (r *Reader) Peek(n int64) []byte {
	if n > r.Remaining() {
		return nil
	}
	data, _ := r.in.bytes(r.pos, n)
	return data
}

// Section steps over n bytes and returns a reader of just those.
func (r *Reader) Section(name string, n int64) *Reader {
	section := r.section(name, n) // apart, so that this inlines and the reader can stay on the stack
	return &section
}

func (r *Reader) section(name string, n int64) Reader {
	start := r.pos
	r.claim(name, n)
	return Reader{in: r.in, order: r.order, start: start, pos: start, end: r.pos, scope: name, parent: r.record(nil)}
}

// At returns a reader of the n bytes at pos, without moving.
func (r *Reader) At(name string, pos, n int64) *Reader {
	section := r.sectionAt(name, pos, n)
	return &section
}

func (r Reader) sectionAt(name string, pos, n int64) Reader {
	r.Goto(name, pos)
	return r.section(name, n)
}

// Group puts the fields that read takes under one name, for a record whose size is not known ahead.
func (r *Reader) Group(name string, read func()) {
	scope, parent := r.scope, r.parent
	r.scope = name
	if parent != nil && r.in.err == nil {
		r.parent = parent.add(name, r.pos, 0, nil)
	}
	read()
	if r.parent != parent {
		r.parent.endAt(r.pos)
	}
	r.scope, r.parent = scope, parent
}

// record adds the field that was just claimed to the trace.
func (r *Reader) record(value any) *Field {
	if r.parent == nil || r.in.err != nil {
		return nil
	}
	return r.parent.add(r.lastName, r.lastAt, r.pos-r.lastAt, value)
}
