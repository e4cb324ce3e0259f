package model

import (
	"strings"

	"github.com/trowel/trowel/internal/formats/ta/bos"
	"github.com/trowel/trowel/internal/mediaops/remesh"
	"github.com/trowel/trowel/media"
)

// settleNames drops Blender's number from a new name that needs none, and warns of the new names that no script can use.
// stored counts the original's pieces by their names.
func (im *importer) settleNames(roots []*Piece, stored map[string]int) {
	pieces, plain := flatten(nil, roots, media.NoParent), map[string]int{}
	for _, p := range pieces {
		plain[strings.ToLower(remesh.Plain(p.Name))]++
	}
	uses := map[string]int{}
	var fresh []*Piece
	for _, p := range pieces {
		if stored[p.Name]--; stored[p.Name] < 0 {
			if name := remesh.Plain(p.Name); name != "" && plain[strings.ToLower(name)] == 1 {
				p.Name = name
			}
			fresh = append(fresh, p.Piece)
		}
		uses[strings.ToLower(p.Name)]++
	}
	var unspeakable, doubled []string
	for _, p := range fresh {
		if !bos.IsName(p.Name) {
			unspeakable = append(unspeakable, p.Name)
		} else if uses[strings.ToLower(p.Name)] > 1 {
			doubled = append(doubled, p.Name)
		}
	}
	im.warnOfNames("no script can name these pieces, as a name has only English letters, digits and _, and starts with no digit",
		unspeakable)
	im.warnOfNames("a script cannot tell these pieces from others, as letter case does not count", doubled)
}

func (im *importer) warnOfNames(fault string, names []string) {
	const shown = 8
	if len(names) > shown {
		im.w.Warn("%s: %q and %d more", fault, names[:shown], len(names)-shown)
	} else if len(names) > 0 {
		im.w.Warn("%s: %q", fault, names)
	}
}
