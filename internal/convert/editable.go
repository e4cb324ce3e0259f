package convert

import (
	"slices"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// Editable stands among the targets for those that each file can be written back from.
const Editable = "editable"

var editableByKind = map[media.Kind]string{media.KindImage: "png", media.KindSound: "wav", media.KindMovie: "wav", media.KindText: "txt"}

// editableTargets returns none for a file that cannot be written, which so goes to its defaults, to be looked at.
func editableTargets(n *tree.Node, src *format.Source) (targets []string) {
	f := n.Identify().Format
	if f.Write.Withheld {
		return []string{Editable} // which no target matches
	}
	if f.Write.Encode == nil || f.Write.Editable != nil {
		return f.Write.Editable
	}
	parts, _ := n.Parts(src)
	for _, part := range parts {
		if target := editableByKind[part.Kind]; target != "" && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets
}
