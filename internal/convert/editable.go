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

// editableTargets leaves out a file that cannot be written, as its outputs would pass for editable.
func editableTargets(n *tree.Node, src *format.Source) (targets []string) {
	f := n.Identify().Format
	switch {
	case f.Write.Editable != nil:
		return f.Write.Editable
	case f.Write.Encode == nil && f.Everyday: // it is copied, and goes back as it is
		return nil
	case f.Write.Encode == nil:
		return []string{Editable} // which no target matches
	}
	parts, _ := n.Parts(src)
	for _, part := range parts {
		if target := editableByKind[part.Kind]; target != "" && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets
}
