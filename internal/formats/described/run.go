package described

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"sync"

	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
)

// A run is one call of a description's function, on one file.
type run struct {
	*description
	budget
	thread *starlark.Thread
	src    *format.Source // nil while the top level runs
	main   *file
	beside map[string]*file

	members []*member
	parts   []*part
	facts   format.Facts
	// measured is how much has been unpacked only to learn the sizes of members.
	measured int64
	// unknown holds what the description says that it does not understand, and unknownAt where it first says so.
	unknown   []string
	unknownAt line

	// The field that was read last, for errors.
	lastName string
	lastAt   int64
	lastFile *file

	*tracking // nil unless the file is to be written back
}

func newRun(d *description, src *format.Source, tracked bool) *run {
	r := &run{description: d, src: src, facts: format.Facts{}, thread: new(starlark.Thread)}
	r.thread.SetLocal("run", r)
	r.thread.Print = func(thread *starlark.Thread, text string) {
		if src != nil {
			src.Warn("%s: %.1000s", r.line(), names.Printable(text))
		}
	}
	if tracked {
		r.tracking = &tracking{padding: make(map[int64]int64)}
	}
	r.startBudget()
	return r
}

func runOf(thread *starlark.Thread) *run { return thread.Local("run").(*run) }

func (r *run) call(function *starlark.Function) (starlark.Value, error) {
	r.main = newFile(r.src, "")
	whole := r.whole(r.main)
	result, err := starlark.Call(r.thread, function, starlark.Tuple{whole}, nil)
	r.anchorRest(whole, function)
	return result, r.explain(err)
}

// line returns the place in the description from which one of our functions was called.
func (r *run) line() line { return line{r.file, r.thread.CallFrame(1).Pos.Line} }

type line struct {
	file   string
	number int32
}

func (l line) String() string { return fmt.Sprintf("%s:%d", l.file, l.number) }

// mark puts the line into an error, after the word for its kind.
func (l line) mark(err error) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	if kind := kindOf(err); kind != nil {
		return marked{fmt.Sprintf("%v: %s: %s", kind, l, strings.TrimPrefix(text, kind.Error()+": ")), err}
	}
	return marked{fmt.Sprintf("%s: %s", l, text), err}
}

type marked struct {
	text  string
	cause error
}

func (m marked) Error() string { return names.Printable(m.text) }
func (m marked) Unwrap() error { return m.cause }

func kindOf(err error) error {
	for _, kind := range []error{fault.ErrDamaged, fault.ErrLimit, fault.ErrUnsupported, fault.ErrDoesNotFit} {
		if errors.Is(err, kind) {
			return kind
		}
	}
	return nil
}

// A fieldError names its own field and offset.
type fieldError struct{ error }

func (e fieldError) Unwrap() error { return e.error }

// explain gives an error of the interpreter its line, and the field that was being read.
func (r *run) explain(err error) error {
	failure, ok := errors.AsType[*starlark.EvalError](err)
	if !ok {
		return line{r.file, 1}.mark(err)
	}
	at := line{file: r.file}
	for _, frame := range failure.CallStack {
		if frame.Pos.Filename() == r.file && frame.Pos.Line > 0 {
			at.number = frame.Pos.Line
		}
	}
	if r.stopped != nil {
		err = r.stopped
	}
	if _, named := errors.AsType[fieldError](err); !named && r.lastFile != nil {
		err = fmt.Errorf("%w (after %s at offset %d%s)", err, r.lastName, r.lastAt, r.lastFile.suffix())
	}
	return at.mark(err)
}

// predeclared holds all names that a description can use.
var predeclared = sync.OnceValue(func() starlark.StringDict {
	all := guardedUniverse()
	maps.Copy(all, operators())
	all["format"], all["check"] = function("format", declareFormat), function("check", check)
	for name, do := range map[string]func(*run, call) (starlark.Value, error){
		"beside": openBeside, "span": spanOfBytes, "fact": giveFact, "unknown": noteUnknown,
		"member": giveMember, "picture": givePicture, "palette": givePalette, "cel": giveCel,
		"sound": giveSound, "text": giveText, "table": giveTable,
	} {
		all[name] = function(name, func(r *run, c call) (starlark.Value, error) {
			if r.src == nil {
				return nil, errors.New("it can be called only while read(f) runs")
			}
			return do(r, c)
		})
	}
	return all
})

func check(_ *run, c call) (starlark.Value, error) {
	var condition starlark.Value
	message := "a check failed"
	if err := c.unpack("condition", &condition, "message?", &message); err != nil {
		return nil, err
	}
	if !condition.Truth() {
		return nil, fault.Damaged("%.1000s", message)
	}
	return starlark.None, nil
}

func giveFact(r *run, c call) (starlark.Value, error) {
	var name string
	var value starlark.Value
	if err := c.unpack("name", &name, "value", &value); err != nil {
		return nil, err
	}
	cell, err := cellOf(value)
	if cell != nil {
		r.facts[names.Printable(name)] = cell
	}
	return starlark.None, fault.Join(err, r.spend(objectSize+int64(len(name))))
}
