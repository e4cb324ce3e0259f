package trowel

import "github.com/trowel/trowel/internal/tree"

// A Filter picks files by globs, as BatchOptions does.
type Filter struct{ filter tree.Filter }

// NewFilter checks the globs. With none to include, everything is included.
func NewFilter(include, exclude []string) (Filter, error) {
	filter, err := newFilter(include, exclude)
	return Filter{filter}, err
}

func newFilter(include, exclude []string) (tree.Filter, error) {
	filter, err := tree.NewFilter(include, exclude)
	if err != nil {
		return tree.Filter{}, optionError{err}
	}
	return filter, nil
}

// Includes reports whether the file at a slash-separated path is wanted.
func (f Filter) Includes(path string) bool { return f.filter.Includes(path) }

// Excludes reports whether nothing at or below the path is wanted.
func (f Filter) Excludes(path string) bool { return f.filter.Excludes(path) }
