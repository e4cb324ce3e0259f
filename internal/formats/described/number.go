package described

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/trowel/trowel/internal/binio"
)

// A number is an integer that remembers how it came about: read from a field, or worked out from two others.
// One with neither is the file's size.
type number struct {
	old   int64
	field *field
	op    syntax.Token
	x, y  amount
	// latest counts the fields that were read before its last one. Of two that could take a change, the later does.
	latest int64
}

// A field is where a number is stored. It may be some of the bits of a word.
type field struct {
	name         string
	file         *file
	offset, size int64
	order        binio.Order
	signed       bool
	shift, bits  int
	// For a number that is stored as text:
	base   int
	digits string
}

func (f *field) String() string {
	return fmt.Sprintf("%s at offset %d%s", f.name, f.offset, f.file.suffix())
}

func (n *number) String() string        { return strconv.FormatInt(n.old, 10) }
func (n *number) Type() string          { return "int" }
func (n *number) Freeze()               {}
func (n *number) Truth() starlark.Bool  { return n.old != 0 }
func (n *number) Hash() (uint32, error) { return starlark.MakeInt64(n.old).Hash() }

// bare returns Starlark's own number in place of one of ours.
func bare(v starlark.Value) starlark.Value {
	if n, ok := v.(*number); ok {
		return starlark.MakeInt64(n.old)
	}
	return v
}

// Binary implements starlark.HasBinary.
func (n *number) Binary(op syntax.Token, other starlark.Value, side starlark.Side) (starlark.Value, error) {
	left, right := starlark.Value(n), other
	if side == starlark.Right {
		left, right = right, left
	}
	result, err := starlark.Binary(op, bare(left), bare(right))
	var x, y, z amount
	if err != nil || x.Unpack(left) != nil || y.Unpack(right) != nil || z.Unpack(result) != nil {
		return result, err
	}
	if part := n.field.part(op, y); part != nil && side == starlark.Left {
		return &number{old: z.value, field: part, latest: n.latest}, nil
	}
	return derived(z.value, op, x, y).origin, nil
}

func derived(value int64, op syntax.Token, x, y amount) amount {
	if x.origin == nil && y.origin == nil {
		return constant(value)
	}
	return amount{value, &number{old: value, op: op, x: x, y: y, latest: max(x.latest(), y.latest())}, true}
}

func (a amount) latest() int64 {
	if a.origin == nil {
		return -1
	}
	return a.origin.latest
}

func (a amount) plus(b amount) amount {
	if b.origin == nil && b.value == 0 {
		return a
	}
	return derived(a.value+b.value, syntax.PLUS, a, b)
}

func (a amount) minus(b amount) amount { return derived(a.value-b.value, syntax.MINUS, a, b) }

func (a amount) roundedUp(unit int64) amount {
	padded := a.plus(constant(unit - 1))
	units := derived(padded.value/unit, syntax.SLASHSLASH, padded, constant(unit))
	return derived(units.value*unit, syntax.STAR, units, constant(unit))
}

// part returns the bits of the field that an operation picks out, or nil. f may be nil.
func (f *field) part(op syntax.Token, by amount) *field {
	if f == nil || f.signed || f.base != 0 || by.origin != nil || by.value <= 0 {
		return nil
	}
	part, operand := *f, uint64(by.value)
	isPower := func(n uint64) bool { return bits.OnesCount64(n) == 1 }
	drop := func(count int) { part.shift, part.bits = f.shift+count, f.bits-count }
	switch {
	case op == syntax.GTGT:
		drop(int(min(operand, 64)))
	case op == syntax.SLASHSLASH && isPower(operand):
		drop(bits.TrailingZeros64(operand))
	case op == syntax.AMP && isPower(operand+1):
		part.bits = min(f.bits, bits.Len64(operand))
	case op == syntax.PERCENT && isPower(operand):
		part.bits = min(f.bits, bits.TrailingZeros64(operand))
	default:
		return nil
	}
	if part.bits <= 0 {
		return nil
	}
	return &part
}

func (f *field) holds(value int64) bool {
	switch {
	case f.base != 0:
		return value >= 0 && int64(len(strconv.FormatInt(value, f.base))) <= f.size
	case f.signed:
		return value>>(f.bits-1) == value>>63
	}
	return value >= 0 && bits.Len64(uint64(value)) <= f.bits
}

// store writes a value that the field holds into its bytes, and leaves their other bits alone.
func (f *field) store(stored []byte, value int64) {
	if f.base != 0 {
		f.storeDigits(stored, value)
		return
	}
	var word [8]byte
	if f.order == binio.BigEndian {
		slices.Reverse(stored)
		defer slices.Reverse(stored)
	}
	copy(word[:], stored)
	mask := (uint64(1)<<f.bits - 1) << f.shift
	binary.LittleEndian.PutUint64(word[:], binary.LittleEndian.Uint64(word[:])&^mask|uint64(value)<<f.shift&mask)
	copy(stored, word[:])
}

// storeDigits pads as the original did: in front with zeros or spaces, or else behind.
func (f *field) storeDigits(stored []byte, value int64) {
	text, body := strconv.FormatInt(value, f.base), strings.TrimRight(f.digits, blanks)
	if len(body) > 1 && (body[0] == ' ' || body[0] == '0') {
		text = strings.Repeat(body[:1], max(len(body)-len(text), 0)) + text
	}
	switch missing, tail := len(stored)-len(text), f.digits[len(body):]; {
	case tail == "":
		text = strings.Repeat("0", missing) + text
	case missing == len(tail):
		text += tail
	default:
		text += strings.Repeat(tail[:1], missing)
	}
	copy(stored, text)
}
