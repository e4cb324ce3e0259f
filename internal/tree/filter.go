package tree

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/hostfs/names"
)

// A Filter picks files by globs, in any letter case. A glob matches a path if it matches a
// run of its names, so "*.cel" matches at any depth and "Art" matches all below that folder.
type Filter struct{ include, exclude [][]string }

// NewFilter checks the globs. With none to include, everything is included.
func NewFilter(include, exclude []string) (f Filter, err error) {
	if f.include, err = parseGlobs(include); err == nil {
		f.exclude, err = parseGlobs(exclude)
	}
	return f, err
}

func parseGlobs(globs []string) (parsed [][]string, err error) {
	for _, glob := range globs {
		if _, err := path.Match(glob, ""); err != nil {
			return nil, fmt.Errorf("the glob %q: %w", glob, err)
		}
		parsed = append(parsed, strings.Split(names.Fold(strings.Trim(path.Clean(glob), "/")), "/"))
	}
	return parsed, nil
}

// Includes reports whether the file at a slash-separated path is wanted.
func (f Filter) Includes(path string) bool {
	return (len(f.include) == 0 || matchesAny(f.include, path)) && !f.Excludes(path)
}

// Excludes reports whether nothing at or below the path is wanted.
func (f Filter) Excludes(path string) bool { return matchesAny(f.exclude, path) }

func matchesAny(globs [][]string, path string) bool {
	return slices.ContainsFunc(globs, func(glob []string) bool { return matchesRun(glob, strings.Split(names.Fold(path), "/")) })
}

func matchesRun(glob, elements []string) bool {
	for start := range elements {
		if matchesStart(glob, elements[start:]) {
			return true
		}
	}
	return false
}

func matchesStart(glob, elements []string) bool {
	switch {
	case len(glob) == 0:
		return true
	case len(elements) == 0:
		return false
	case glob[0] == "**":
		return matchesRun(glob[1:], elements)
	}
	matched, _ := path.Match(glob[0], elements[0])
	return (matched || glob[0] == elements[0]) && matchesStart(glob[1:], elements[1:])
}
