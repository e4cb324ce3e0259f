package described

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/trowel/trowel/internal/fault"
)

// operators returns the functions that rewrite puts into a description.
func operators() starlark.StringDict {
	all := make(starlark.StringDict)
	add := func(name string, do func(*run, starlark.Tuple) (starlark.Value, error)) {
		all[name] = native(name, func(r *run, c call) (starlark.Value, error) { return do(r, c.args) })
	}
	for _, op := range arithmetic {
		add(binaryName(op), func(r *run, args starlark.Tuple) (starlark.Value, error) { return r.calculate(op, args[0], args[1]) })
	}
	for _, op := range comparisons {
		add(binaryName(op), func(r *run, args starlark.Tuple) (starlark.Value, error) { return r.compare(op, args[0], args[1]) })
	}
	for _, op := range signs {
		add(unaryName(op), func(r *run, args starlark.Tuple) (starlark.Value, error) { return r.sign(op, args[0]) })
	}
	add(madeName, func(r *run, args starlark.Tuple) (starlark.Value, error) { return args[0], r.spend(sizeOf(args[0])) })
	add(elementName, func(r *run, args starlark.Tuple) (starlark.Value, error) { return args[0], r.spend(keptSize(args[0])) })
	add(plainName, func(r *run, args starlark.Tuple) (starlark.Value, error) { return r.plain(args[0]), nil })
	add(keyName, func(r *run, args starlark.Tuple) (starlark.Value, error) { return r.key(args[0], 0) })
	add(storeName, func(r *run, args starlark.Tuple) (starlark.Value, error) { return r.key(args[0], entrySize) })
	add(growName, func(r *run, args starlark.Tuple) (starlark.Value, error) {
		size := sizeOf(args[0])
		if len(args) > 1 && args[1].Type() != "list" {
			size += sizeOf(args[1])
		}
		return args[0], cmp.Or(r.spend(size), r.admitNumber(args[0]))
	})
	add(methodName, func(_ *run, args starlark.Tuple) (starlark.Value, error) { return guarded(args[0]), nil })
	return all
}

func (r *run) key(v starlark.Value, size int64) (starlark.Value, error) {
	if _, nested := v.(starlark.Tuple); nested {
		size += r.printedSize(v)
	}
	if err := r.spend(size); err != nil {
		return nil, err
	}
	return r.plain(v), nil
}

func (r *run) calculate(op syntax.Token, x, y starlark.Value) (starlark.Value, error) {
	size := sizeOf(x) + sizeOf(y)
	if size == 0 {
		result, err := starlark.Binary(op, x, y)
		if err != nil {
			return nil, err
		}
		return result, r.admitNumber(result)
	}
	switch template, isText := x.(starlark.String); {
	case op == syntax.STAR:
		size = times(size, max(countOf(x), countOf(y)))
	case op == syntax.PERCENT && isText:
		size += r.printedSize(y) * int64(1+strings.Count(string(template), "%("))
	}
	if err := r.spend(size); err != nil {
		return nil, err
	}
	if op != syntax.PLUS {
		x, y = bare(x), r.plain(y)
	}
	return starlark.Binary(op, x, y)
}

// admitNumber accounts for a number that takes memory of its own.
func (r *run) admitNumber(v starlark.Value) error {
	switch n := v.(type) {
	case *number:
		return r.spend(objectSize)
	case starlark.Int:
		if _, small := n.Int64(); small {
			return nil
		} else if n.BigInt().BitLen() > maxNumberBits {
			return fmt.Errorf("%w: the description builds a number of more than %d bits", fault.ErrLimit, maxNumberBits)
		}
		return r.spend(2 * objectSize)
	}
	return nil
}

func countOf(v starlark.Value) int64 {
	var count amount
	if count.Unpack(v) != nil {
		return 0
	}
	return count.value
}

// times multiplies without overflow.
func times(a, b int64) int64 { return int64(min(float64(a)*float64(b), maxAmount)) }

func (r *run) compare(op syntax.Token, x, y starlark.Value) (starlark.Value, error) {
	if r.tracking != nil && (op == syntax.EQL || op == syntax.NEQ) {
		r.noteIfEqual(x, y)
	}
	if op == syntax.IN || op == syntax.NOT_IN {
		x, err := r.key(x, 0)
		if err != nil {
			return nil, err
		}
		if kind := y.Type(); kind != "dict" && kind != "range" {
			r.work(sizeOf(y))
		}
		return starlark.Binary(op, x, r.plain(y))
	}
	if kinds := x.Type() + " " + y.Type(); kinds == "bytes string" || kinds == "string bytes" {
		return nil, errors.New(`bytes never equal a string; write b"..." for bytes, or read the field with string`)
	}
	r.work(min(sizeOf(x), sizeOf(y)))
	holds, err := starlark.Compare(op, r.plain(x), r.plain(y))
	return starlark.Bool(holds), err
}

func (r *run) sign(op syntax.Token, x starlark.Value) (starlark.Value, error) {
	if _, tracked := x.(*number); !tracked {
		return starlark.Unary(op, x)
	}
	switch op {
	case syntax.MINUS:
		return r.calculate(op, starlark.MakeInt(0), x)
	case syntax.TILDE:
		return r.calculate(syntax.MINUS, starlark.MakeInt(-1), x)
	}
	return x, nil
}

// guardedUniverse returns Starlark's own functions, each of which first accounts for what it may build.
func guardedUniverse() starlark.StringDict {
	all := make(starlark.StringDict)
	for name, value := range starlark.Universe {
		if _, isFunction := value.(*starlark.Builtin); isFunction && name != "set" && name != "len" {
			all[name] = guarded(value)
		}
	}
	return all
}

func guarded(v starlark.Value) starlark.Value {
	inner, ok := v.(*starlark.Builtin)
	if !ok {
		return v
	}
	return native(inner.Name(), func(r *run, c call) (starlark.Value, error) {
		args, kwargs := c.args, c.kwargs
		if err := r.spend(r.costOf(inner, args, kwargs)); err != nil {
			return nil, err
		}
		if r.tracking != nil {
			args, kwargs = r.plainArguments(inner, args, kwargs)
		}
		result, err := inner.CallInternal(r.thread, args, kwargs)
		if inner.Name() == "getattr" {
			result = guarded(result)
		}
		return result, err
	})
}

// costOf bounds the memory that one of Starlark's functions or methods takes.
func (r *run) costOf(function *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) int64 {
	all := args
	for _, pair := range kwargs {
		all = append(slices.Clip(all), pair[1])
	}
	var given, own int64
	for _, argument := range all {
		given += sizeOf(argument)
	}
	receiver, _ := function.Receiver().(starlark.String)
	if function.Receiver() != nil {
		own = sizeOf(function.Receiver())
	}
	switch function.Name() {
	case "append", "setdefault":
		if len(args) > 0 {
			return keptSize(args[len(args)-1]) + int64(len(args)-1)*entrySize
		}
	case "get", "pop", "popitem", "range", "type", "bool", "startswith", "endswith":
		return 0
	case "min", "max", "any", "all", "index", "find", "rfind", "count", "insert", "remove":
		if own+given > r.memory { // a range, which would take its time in one step
			return given
		}
		r.work(own + given)
		return 0
	case "str", "repr", "print", "fail":
		return r.printedSize(all)
	case "format":
		return own + times(r.printedSize(all), int64(strings.Count(string(receiver), "{")))
	case "join":
		return r.printedSize(all)/4 + times(own, given/slotSize)
	case "replace":
		if len(args) > 1 {
			old, _ := starlark.AsString(args[0])
			return own + times(int64(strings.Count(string(receiver), old)), sizeOf(args[1]))
		}
	case "split", "rsplit", "splitlines":
		return own * slotSize
	case "extend", "update":
		return 2 * given
	case "enumerate", "zip", "dict":
		return 3 * given
	case "int":
		return times(given, given) // its time is that of a square
	}
	return own + given
}

// plainArguments strips numbers of their origins, but for those that a function only stores or picks from.
func (r *run) plainArguments(function *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Tuple, []starlark.Tuple) {
	keeps := func(int) bool { return false }
	switch function.Name() {
	case "sorted", "min", "max":
		return args, r.withPlainKey(kwargs)
	case "append", "extend", "list", "tuple", "zip", "reversed", "dict", "update":
		return args, kwargs
	case "enumerate":
		keeps = func(i int) bool { return i == 0 }
	case "insert", "get", "setdefault":
		keeps = func(i int) bool { return i == 1 }
	}
	args = slices.Clone(args)
	for i := range args {
		if !keeps(i) {
			args[i] = r.plain(args[i])
		}
	}
	return args, kwargs
}

// withPlainKey has values ranked as plain numbers.
func (r *run) withPlainKey(kwargs []starlark.Tuple) []starlark.Tuple {
	const name = starlark.String("key")
	var own starlark.Value
	kwargs = slices.DeleteFunc(slices.Clone(kwargs), func(pair starlark.Tuple) bool {
		if pair[0] == name {
			own = pair[1]
		}
		return pair[0] == name
	})
	key := native("key", func(r *run, c call) (starlark.Value, error) {
		if own == nil {
			return r.plain(c.args[0]), nil
		}
		rank, err := starlark.Call(r.thread, own, c.args, nil)
		return r.plain(rank), err
	})
	return append(kwargs, starlark.Tuple{name, key})
}

// plain returns a value with Starlark's own numbers in it. It accounts for no memory, as its copies are soon dropped.
func (r *run) plain(v starlark.Value) starlark.Value {
	if _, nested := v.(starlark.Iterable); r.tracking == nil || nested && r.printedSize(v) > r.memory-r.spent {
		return v
	}
	return plainWithin(v, starlark.CompareLimit)
}

func plainWithin(v starlark.Value, depth int) starlark.Value {
	elements := func(of starlark.Indexable) []starlark.Value {
		list := make([]starlark.Value, of.Len())
		for i := range list {
			list[i] = plainWithin(of.Index(i), depth-1)
		}
		return list
	}
	if depth > 0 {
		switch v := v.(type) {
		case starlark.Tuple:
			return starlark.Tuple(elements(v))
		case *starlark.List:
			return starlark.NewList(elements(v))
		}
	}
	return bare(v)
}
