package described

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// A file is bytes that spans lie in: the file being read, one beside it, or data in memory.
type file struct {
	src         *format.Source
	name        string // empty for the file being read
	big, little *binio.Reader
	size        amount
	pixels      atomic.Int64 // of the pictures in it that have been decoded
}

func newFile(src *format.Source, name string) *file {
	return &file{src: src, name: name, big: src.BigEndian(), little: src.LittleEndian(), size: constant(src.Size())}
}

// suffix ends the mention of an offset.
func (f *file) suffix() string {
	if f.name == "" {
		return ""
	}
	return " of " + f.name
}

// A span is a range of a file, with a position from which fields are read. All offsets count from the file's start.
type span struct {
	*file
	order      binio.Order
	start, end amount
	// limit is where its bytes end, which is before end if it reaches out of what it was taken from.
	limit int64
	pos   int64
	// base is the last position that was moved to. Reading fields adds only constants to it.
	base amount
	// sized says that its size is stored as such, and does not merely follow from what comes next.
	sized bool
}

func (r *run) whole(f *file) *span {
	if r.tracking != nil && f == r.main {
		f.size.origin = &number{old: f.size.value, latest: -1}
	}
	return &span{file: f, order: r.order, end: f.size, limit: f.size.value}
}

func (s *span) length() int64 { return s.end.value - s.start.value }
func (s *span) here() amount  { return s.base.plus(constant(s.pos - s.base.value)) }

func (s *span) moveTo(to amount) { s.base, s.pos = to, to.value }

// content returns the bytes that are there.
func (s *span) content() *format.Source {
	return s.src.Slice(min(s.start.value, s.src.Size()), max(s.limit-s.start.value, 0))
}

// missing reports a span that is not all there.
func (s *span) missing(what string) error {
	if s.limit == s.end.value || s.length() == 0 {
		return nil
	}
	return s.damaged(what, s.start.value, "only %d of its %d bytes are there, as %s ends at %d",
		max(s.limit-s.start.value, 0), s.length(), s.extent(), s.limit)
}

func (s *span) outside(offset int64) error {
	return fault.Damaged("offset %d%s lies outside %s, which ends at %d", offset, s.suffix(), s.extent(), s.limit)
}

func (s *span) extent() string {
	if s.limit == s.src.Size() {
		return "the file"
	}
	return "the span"
}

func (s *span) damaged(name string, at int64, reason string, args ...any) error {
	return fieldError{fault.Damaged("%s at offset %d%s: %s", name, at, s.suffix(), fmt.Sprintf(reason, args...))}
}

func (s *span) String() string {
	return fmt.Sprintf("<%d bytes at offset %d%s>", s.length(), s.start.value, s.suffix())
}
func (s *span) Type() string          { return "span" }
func (s *span) Freeze()               {}
func (s *span) Truth() starlark.Bool  { return true }
func (s *span) Hash() (uint32, error) { return 0, errors.New("unhashable type: span") }

func (s *span) AttrNames() []string {
	return append(slices.Sorted(maps.Keys(spanMethods())), "left", "name", "pos", "size", "start")
}

func (s *span) Attr(name string) (starlark.Value, error) {
	switch name {
	case "size":
		return s.end.minus(s.start).asValue(), nil
	case "start":
		return s.start.asValue(), nil
	case "pos":
		return s.here().minus(s.start).asValue(), nil
	case "left":
		if s.pos > s.end.value {
			return starlark.MakeInt(0), nil
		}
		return s.end.minus(s.here()).asValue(), nil
	case "name":
		return starlark.String(s.src.Name()), nil
	}
	if method := spanMethods()[name]; method != nil {
		return method.BindReceiver(s), nil
	}
	return nil, nil
}

type spanMethod func(*run, *span, call) (starlark.Value, error)

var spanMethods = sync.OnceValue(func() map[string]*starlark.Builtin {
	methods := map[string]spanMethod{
		"at": spanAt, "take": spanTake, "skip": spanSkip, "goto": spanGoto, "align": spanAlign, "unpack": spanUnpack,
		"string": readString, "bytes": readBytes, "digits": readDigits,
	}
	for name, kind := range integers {
		methods[name] = kind.read
	}
	all := make(map[string]*starlark.Builtin)
	for name, do := range methods {
		all[name] = function(name, func(r *run, c call) (starlark.Value, error) { return do(r, c.receiver.(*span), c) })
	}
	return all
})

// within returns a span inside s. One that reaches out of s is an error only when it is read.
func (r *run) within(s *span, start amount, end *amount) (*span, error) {
	inner := &span{file: s.file, order: s.order, start: start, end: s.end, limit: s.limit}
	if end != nil {
		inner.end, inner.limit = *end, min(s.limit, end.value)
	}
	inner.moveTo(start)
	switch {
	case start.value < s.start.value:
		return nil, fault.Damaged("the offset %d is negative", start.value-s.start.value)
	case start.value > maxAmount || inner.end.value > maxAmount:
		return nil, fault.Damaged("the offset %d is too large", start.value)
	case end == nil && inner.length() < 0:
		return nil, s.outside(start.value)
	case inner.length() < 0:
		return nil, fault.Damaged("a span at offset %d%s has the size %d", start.value, s.suffix(), inner.length())
	}
	r.anchor(inner, start, false)
	if end != nil {
		r.anchor(inner, *end, true)
	}
	return inner, r.spend(objectSize)
}

func spanAt(r *run, s *span, c call) (starlark.Value, error) {
	var offset, size, end amount
	order := s.order
	if err := c.unpack("offset", &offset, "size??", &size, "end??", &end, "order?", (*byteOrder)(&order)); err != nil {
		return nil, err
	}
	start := s.start.plus(offset)
	var until *amount
	switch {
	case size.given && end.given:
		return nil, errors.New("give a size or an end, not both")
	case size.given:
		until = new(start.plus(size))
	case end.given:
		until = new(s.start.plus(end))
	}
	inner, err := r.within(s, start, until)
	if err != nil {
		return nil, err
	}
	inner.order, inner.sized = order, size.given && !size.isDistance()
	return inner, nil
}

func spanTake(r *run, s *span, c call) (starlark.Value, error) {
	var size amount
	if err := c.unpack("size??", &size); err != nil {
		return nil, err
	}
	if s.pos > s.limit { // the span before it was cut short already
		return nil, s.outside(s.pos)
	}
	start := s.here()
	var end *amount
	if size.given {
		end = new(start.plus(size))
	}
	inner, err := r.within(s, start, end)
	if err != nil {
		return nil, err
	}
	inner.sized = !size.isDistance()
	s.moveTo(inner.end)
	return inner, nil
}

func spanSkip(r *run, s *span, c call) (starlark.Value, error) {
	var size amount
	if err := c.unpack("size", &size); err != nil {
		return nil, err
	}
	if size.value < 0 || size.value > s.limit-s.pos {
		return nil, s.damaged("skip", s.pos, "it needs %d bytes, and %s has %d left", size.value, s.extent(), max(s.limit-s.pos, 0))
	}
	r.occupy(s, s.pos)
	s.moveTo(s.here().plus(size))
	r.anchor(s, s.base, true)
	return starlark.None, nil
}

func spanGoto(r *run, s *span, c call) (starlark.Value, error) {
	var offset amount
	if err := c.unpack("offset", &offset); err != nil {
		return nil, err
	}
	if offset.value < 0 || offset.value > s.length() {
		return nil, s.outside(s.start.value + offset.value)
	}
	s.moveTo(s.start.plus(offset))
	r.anchor(s, s.base, false)
	return starlark.None, nil
}

func spanAlign(r *run, s *span, c call) (starlark.Value, error) {
	var unit amount
	if err := c.unpack("unit", &unit); err != nil {
		return nil, err
	}
	if unit.value < 1 {
		return nil, fmt.Errorf("the unit is %d, and must be 1 or more", unit.value)
	}
	from := s.pos
	s.moveTo(s.start.plus(s.here().minus(s.start).roundedUp(unit.value)))
	if r.tracking != nil && s.file == r.main {
		r.padding[from] = min(s.pos, s.limit)
		r.aligns = append(r.aligns, unit.value)
	}
	return starlark.None, nil
}

func spanOfBytes(r *run, c call) (starlark.Value, error) {
	var data starlark.Bytes
	if err := c.unpack("bytes", &data); err != nil {
		return nil, err
	}
	if err := r.spend(int64(len(data)) + 8*objectSize); err != nil {
		return nil, err
	}
	return r.inMemory([]byte(data), "the computed bytes"), nil
}

func (r *run) inMemory(data []byte, name string) *span {
	return r.whole(newFile(r.src.View(bytes.NewReader(data), int64(len(data))), name))
}
