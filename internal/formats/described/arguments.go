package described

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/binio"
)

// A call holds the arguments of one of our functions.
type call struct {
	name     string
	receiver starlark.Value // of a method
	args     starlark.Tuple
	kwargs   []starlark.Tuple
}

// unpack takes pairs of a parameter's name and a pointer, as starlark.UnpackArgs does.
func (c call) unpack(pairs ...any) error {
	return starlark.UnpackArgs(c.name, c.args, c.kwargs, pairs...)
}

// function makes one of the language's functions. Its errors get its name, unless they tell of the file.
func function(name string, do func(*run, call) (starlark.Value, error)) *starlark.Builtin {
	return native(name, func(r *run, c call) (starlark.Value, error) {
		result, err := do(r, c)
		return result, inFunction(name, err)
	})
}

// native lets Starlark call a function of ours.
func native(name string, do func(*run, call) (starlark.Value, error)) *starlark.Builtin {
	called := func(thread *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
		return do(runOf(thread), call{name, b.Receiver(), args, kwargs})
	}
	return starlark.NewBuiltin(name, called)
}

func inFunction(name string, err error) error {
	if err == nil || kindOf(err) != nil || strings.HasPrefix(err.Error(), name+":") {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// An amount is a whole number, with its origin in a tracked run.
type amount struct {
	value  int64
	origin *number // nil for a constant
	given  bool    // for a parameter that may be left out
}

func constant(value int64) amount { return amount{value: value, given: true} }

// maxAmount keeps sums of a few amounts from overflowing.
const maxAmount = 1 << 56

// Unpack implements starlark.Unpacker.
func (a *amount) Unpack(v starlark.Value) error {
	switch v := v.(type) {
	case *number:
		*a = amount{v.old, v, true}
	case starlark.Int:
		value, fits := v.Int64()
		if !fits {
			value = maxAmount + 1
		}
		*a = constant(value)
	case starlark.Float:
		return errors.New("got float, want int; divide with //")
	default:
		return fmt.Errorf("got %s, want int", v.Type())
	}
	if a.value > maxAmount || a.value < -maxAmount {
		return fmt.Errorf("%s is too large", v)
	}
	return nil
}

func (a amount) asValue() starlark.Value {
	if a.origin != nil {
		return a.origin
	}
	return starlark.MakeInt64(a.value)
}

// oneOrMore is a string or bytes, or a list of them.
type oneOrMore []string

func (o *oneOrMore) Unpack(v starlark.Value) error {
	switch v := v.(type) {
	case starlark.String:
		*o = append(*o, string(v))
	case starlark.Bytes:
		*o = append(*o, string(v))
	case *starlark.List, starlark.Tuple:
		for element := range starlark.Elements(v.(starlark.Iterable)) {
			if _, nested := element.(starlark.Iterable); nested {
				return errors.New("got a list inside a list")
			} else if err := o.Unpack(element); err != nil {
				return err
			}
		}
	default:
		return fmt.Errorf("got %s, want a string, bytes or a list of them", v.Type())
	}
	if slices.Contains(*o, "") {
		return errors.New("it is empty")
	}
	return nil
}

type byteOrder binio.Order

func (o *byteOrder) Unpack(v starlark.Value) error {
	switch v {
	case starlark.String("little"):
		*o = byteOrder(binio.LittleEndian)
	case starlark.String("big"):
		*o = byteOrder(binio.BigEndian)
	default:
		return fmt.Errorf(`it is "little" or "big", not %.40s`, describeValue(v))
	}
	return nil
}

// A label is the name of a part, and a memberLabel that of a member. A number will do for either.
type (
	label       string
	memberLabel string
)

func (l *label) Unpack(v starlark.Value) error { return unpackName(v, (*string)(l), numberedPart) }

func (l *memberLabel) Unpack(v starlark.Value) error {
	return unpackName(v, (*string)(l), numberedMember)
}

func unpackName(v starlark.Value, name *string, numbered func(int) string) error {
	switch v := v.(type) {
	case starlark.String:
		*name = string(v)
	case starlark.Bytes:
		*name = string(v)
	default:
		var index amount
		if index.Unpack(v) != nil {
			return fmt.Errorf("got %s, want string or int", v.Type())
		}
		*name = numbered(int(index.value))
	}
	return nil
}

// describeValue spells out only what cannot be huge.
func describeValue(v starlark.Value) string {
	if _, isText := v.(starlark.String); isText {
		return v.String()
	}
	return v.Type()
}

func noSuch(what, given string, choices []string) error {
	return fmt.Errorf("there is no %s %.40q; there are %s", what, given, strings.Join(choices, ", "))
}
