package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/trowel/trowel"
)

// expandWildcards returns the files that a path with * or ? matches, or the path itself if there are none.
// Unlike filepath.Glob it follows Windows: letter case does not count, and the brackets of "Game [USA]" are plain text.
func expandWildcards(arg string) []string {
	volume := filepath.VolumeName(arg)
	rest := filepath.ToSlash(arg[len(volume):])
	if !strings.ContainsAny(rest, "*?") {
		return []string{arg}
	}
	found := []string{volume}
	for step := range strings.SplitAfterSeq(rest, "/") {
		var next []string
		for _, folder := range found {
			next = append(next, matchesIn(folder, step)...)
		}
		found = next
	}
	if found = slices.DeleteFunc(found, isAbsent); len(found) == 0 {
		return []string{arg}
	}
	return found
}

// matchesIn adds to a folder each name in it that matches a step of a path, with the step's slash if it has one.
func matchesIn(folder, step string) (matches []string) {
	if !strings.ContainsAny(step, "*?") {
		return []string{folder + filepath.FromSlash(step)}
	}
	pattern := strings.TrimSuffix(step, "/")
	slash := filepath.FromSlash(step[len(pattern):])
	if pattern == "*.*" { // which has always included the names with no ending
		pattern = "*"
	}
	pattern = strings.ReplaceAll(trowel.FoldName(pattern), "[", `\[`)
	entries, _ := os.ReadDir(cmp.Or(folder, ".")) // what cannot be listed holds no match
	for _, entry := range entries {
		if matched, _ := path.Match(pattern, trowel.FoldName(entry.Name())); matched {
			matches = append(matches, folder+entry.Name()+slash)
		}
	}
	return matches
}

// errInvalidName is what Windows says of a path with a wildcard in it.
const errInvalidName = syscall.Errno(123)

// explainWildcards rewords the error of opening a path that expandWildcards has left as it was.
func explainWildcards(arg string, err error) error {
	if errors.Is(err, errInvalidName) && strings.ContainsAny(arg, "*?") {
		return fmt.Errorf("%s: no file matches it", arg)
	}
	return err
}
