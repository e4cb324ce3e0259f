package cli

import (
	"path"
	"path/filepath"

	"github.com/trowel/trowel"
)

// openAs reads a path as a format, if one is named.
// Where the path leads into a file that is not opened otherwise, the format is that file's.
func openAs(t *trowel.Tree, given, id string) (*trowel.Node, error) {
	node, err := t.Open(given)
	if id == "" {
		return node, err
	} else if err == nil {
		return node.As(id, nil)
	}
	outer, inside := filepath.ToSlash(filepath.Clean(given)), ""
	for outer != path.Dir(outer) {
		outer, inside = path.Dir(outer), path.Join(path.Base(outer), inside)
		archive, missing := t.Open(outer)
		if missing != nil {
			continue
		}
		if archive.IsFolder() {
			break
		}
		if archive, err = archive.As(id, nil); err != nil {
			return nil, err
		}
		return archive.Open(inside)
	}
	return nil, err
}
