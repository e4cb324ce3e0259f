package translate

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/tree"
)

// baseOf returns the file or folder on disk from which the paths of a node's strings count.
// So a catalogue of one program fits its whole disc.
func baseOf(n *tree.Node) *tree.Node {
	for n.Parent() != nil && !n.InFileSystem() {
		n = n.Parent()
	}
	return n
}

func pathBelow(base, n *tree.Node) string {
	if n == base || n.Parent() == nil {
		return ""
	}
	return strings.TrimPrefix(pathBelow(base, n.Parent())+"/"+n.Name(), "/")
}

// pathsOf lists the files of some strings, each once and in their order.
func pathsOf(list []String) (paths []string) {
	seen := make(map[string]bool)
	for _, s := range list {
		if !seen[s.Path] {
			seen[s.Path] = true
			paths = append(paths, s.Path)
		}
	}
	return paths
}

// discInPath matches the start of a path that leads through a disc in a zip or a folder.
var discInPath = regexp.MustCompile(`(?i)^.*?\.(cue|chd|iso|bin|img)/`)

// rebased lets a catalogue of a zipped disc fit the bare one, and the reverse. It returns the strings with paths that count
// from base, if it can tell how. Each string is still checked at its place.
func rebased(base *tree.Node, list []String) []String {
	paths := pathsOf(list)
	if len(paths) == 0 || resolvesAny(base, paths) {
		return list
	}
	disc := cmp.Or(base.LoneDisc(), base)
	if !disc.IsDisc() {
		return list
	}
	var oldStart, newStart string
	if disc != base {
		newStart = pathBelow(base, disc) + "/"
	}
	if !resolvesAny(disc, paths) {
		oldStart = discInPath.FindString(paths[0])
	}
	if slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, oldStart) }) {
		return list // they lie on several discs
	}
	moved := slices.Clone(list)
	for i, s := range moved {
		moved[i].Path = newStart + strings.TrimPrefix(s.Path, oldStart)
	}
	if !resolvesAny(base, pathsOf(moved)) {
		return list
	}
	return moved
}

func resolvesAny(from *tree.Node, paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool {
		_, err := from.Resolve(path)
		return err == nil
	})
}
