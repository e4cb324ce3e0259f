package described

import (
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/format"
)

func openBeside(r *run, c call) (starlark.Value, error) {
	var name string
	var optional bool
	if err := c.unpack("name", &name, "optional?", &optional); err != nil {
		return nil, err
	}
	r.work(1000 * slotSize)
	if r.beside[name] == nil {
		place := findBeside(r.src, strings.ReplaceAll(name, `\`, "/"))
		if place == nil && optional {
			return starlark.None, nil
		} else if place == nil {
			return nil, fmt.Errorf("there is no file %.200q beside this one; put it there, or name it with --with", name)
		}
		if r.beside == nil {
			r.beside = make(map[string]*file)
		}
		const buffers = 128 << 10
		if err := r.spend(buffers); err != nil {
			return nil, err
		}
		r.beside[name] = newFile(place.Source(), place.Name())
	}
	return r.whole(r.beside[name]), r.spend(objectSize)
}

// findBeside looks in the file's own folder and in what the user has named, and never above them.
func findBeside(src *format.Source, name string) format.Place {
	if place := src.Beside(name); place != nil {
		return place
	}
	for _, with := range src.With() {
		if !with.IsFolder() && strings.EqualFold(with.Name(), name) {
			return with
		} else if place := format.Lookup(with, name); place != nil {
			return place
		}
	}
	return nil
}
