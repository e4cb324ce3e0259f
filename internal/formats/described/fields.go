package described

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/formats/standard/text"
)

// claim steps over a field, and returns a reader that stands before it.
func (r *run) claim(s *span, name string, size int64, order binio.Order) (*binio.Reader, error) {
	if size < 0 || size > s.limit-s.pos {
		return nil, s.damaged(name, s.pos, "it needs %d bytes, and %s has %d left", size, s.extent(), max(s.limit-s.pos, 0))
	}
	reader := s.big
	if order == binio.LittleEndian {
		reader = s.little
	}
	reader.Goto(name, s.pos)
	r.lastName, r.lastAt, r.lastFile = name, s.pos, s.file
	r.occupy(s, s.pos)
	s.pos += size
	return reader, nil
}

// An integer is a way of storing a whole number.
type integer struct {
	size   int64
	signed bool
	get    func(*binio.Reader, string) int64
}

type wholeNumber interface {
	uint8 | uint16 | uint32 | uint64 | int8 | int16 | int32
}

func getter[N wholeNumber](get func(*binio.Reader, string) N) func(*binio.Reader, string) int64 {
	return func(r *binio.Reader, name string) int64 { return int64(get(r, name)) }
}

var integers = map[string]integer{
	"u8":  {1, false, getter((*binio.Reader).U8)},
	"u16": {2, false, getter((*binio.Reader).U16)},
	"u24": {3, false, getter((*binio.Reader).U24)},
	"u32": {4, false, getter((*binio.Reader).U32)},
	"u64": {8, false, getter((*binio.Reader).U64)},
	"s8":  {1, true, getter((*binio.Reader).S8)},
	"s16": {2, true, getter((*binio.Reader).S16)},
	"s32": {4, true, getter((*binio.Reader).S32)},
}

func (kind integer) read(r *run, s *span, c call) (starlark.Value, error) {
	name, order, err := nameAndOrder(c, s.order)
	if err != nil {
		return nil, err
	}
	reader, err := r.claim(s, name, kind.size, order)
	if err != nil {
		return nil, err
	}
	value := kind.get(reader, name)
	switch {
	case reader.Err() != nil:
		return nil, fieldError{reader.Recover()}
	case value < 0 && !kind.signed:
		return starlark.MakeUint64(uint64(value)), nil
	case r.tracking == nil:
		return starlark.MakeInt64(value), nil
	}
	return r.remember(value, &field{order: order, size: kind.size, signed: kind.signed, bits: int(8 * kind.size)})
}

// nameAndOrder spares the commonest call of all the cost of unpack.
func nameAndOrder(c call, usual binio.Order) (string, binio.Order, error) {
	if len(c.args) == 1 && len(c.kwargs) == 0 {
		if name, ok := c.args[0].(starlark.String); ok {
			return string(name), usual, nil
		}
	}
	name, order := "", usual
	err := c.unpack("name", &name, "order?", (*byteOrder)(&order))
	return name, order, err
}

// blanks pad a number that is stored as text.
const blanks = " \x00"

func readDigits(r *run, s *span, c call) (starlark.Value, error) {
	var name string
	var size amount
	base := 10
	if err := c.unpack("name", &name, "size", &size, "base?", &base); err != nil {
		return nil, err
	}
	if base < 2 || base > 36 {
		return nil, fmt.Errorf("the base is from 2 to 36, not %d", base)
	}
	digits, err := r.readText(s, name, size.value, (*binio.Reader).String)
	if err != nil {
		return nil, err
	}
	value, err := strconv.ParseInt(strings.Trim(digits, blanks), base, 64)
	if err != nil {
		return nil, s.damaged(name, r.lastAt, "%.40q is no number", digits)
	}
	if r.tracking == nil {
		return starlark.MakeInt64(value), nil
	}
	return r.remember(value, &field{size: size.value, base: base, digits: digits})
}

func (r *run) readText(s *span, name string, size int64, get func(*binio.Reader, string, int64) string) (string, error) {
	reader, err := r.claim(s, name, size, s.order)
	if err == nil {
		err = r.spend(size)
	}
	if err != nil {
		return "", err
	}
	content := get(reader, name, size)
	if reader.Err() != nil {
		return "", fieldError{reader.Recover()}
	}
	return content, nil
}

func readBytes(r *run, s *span, c call) (starlark.Value, error) {
	var name string
	var size amount
	if err := c.unpack("name", &name, "size", &size); err != nil {
		return nil, err
	}
	content, err := r.readText(s, name, size.value, func(reader *binio.Reader, name string, size int64) string {
		return string(reader.Bytes(name, size))
	})
	return starlark.Bytes(content), err
}

func readString(r *run, s *span, c call) (starlark.Value, error) {
	var name string
	var size amount
	var set charset
	err := c.unpack("name", &name, "size??", &size, "charset?", &set)
	if err == nil && !size.given {
		size.value, err = s.sizeToZero(name)
	}
	if err != nil {
		return nil, err
	}
	content, err := r.readText(s, name, size.value, (*binio.Reader).Padded)
	if err == nil && set != "" {
		content, err = text.Charsets[string(set)].NewDecoder().String(content)
	}
	return starlark.String(content), err
}

// sizeToZero returns how many bytes there are up to and including the next zero.
func (s *span) sizeToZero(name string) (int64, error) {
	const longest = 1 << 20
	left := min(s.limit-s.pos, longest)
	for size := int64(64); left > 0; size *= 4 {
		s.big.Goto(name, s.pos)
		if end := bytes.IndexByte(s.big.Peek(min(size, left)), 0); end >= 0 {
			return int64(end) + 1, nil
		} else if size >= left {
			break
		}
	}
	return 0, s.damaged(name, s.pos, "no zero ends it in the next %d bytes", max(left, 0))
}

// A charset is the name of a character set.
type charset string

func (c *charset) Unpack(v starlark.Value) error {
	name, _ := starlark.AsString(v)
	if *c = charset(strings.ToLower(name)); text.Charsets[string(*c)] == nil {
		return noSuch("character set", name, slices.Sorted(maps.Keys(text.Charsets)))
	}
	return nil
}
