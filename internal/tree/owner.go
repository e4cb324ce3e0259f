package tree

import (
	"path"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// Owner returns the file beside n that claims it as a piece of itself, as a cue sheet does its tracks, or nil.
func (n *Node) Owner() *Node {
	above := n.Above()
	if len(above) == 0 || n.IsFolder() || n.IsPart() {
		return nil
	}
	folder := above[0]
	list := folder.listing()
	list.claimsFound.Do(func() { list.owners = ownersIn(folder, list.children) })
	owner := list.owners[n.name]
	if owner != nil && n.parent == nil { // the folder around a lone file has an absolute path, which the user did not give
		owner = owner.twin()
		owner.path = path.Join(path.Dir(n.path), owner.name)
	}
	return owner
}

// ownersIn gives each file of a folder to the first other one there that claims it.
func ownersIn(folder *Node, children []*Node) map[string]*Node {
	owners := make(map[string]*Node)
	for _, child := range children {
		for _, claimed := range child.claims() {
			name := claimed.Name()
			isSibling := claimed.Path() == folder.below(name) && name != child.name
			if isSibling && owners[name] == nil {
				owners[name] = child
			}
		}
	}
	return owners
}

func (n *Node) claims() []format.Place {
	var ignored error // the owner's own conversion meets the same fault, and reports it
	defer fault.Guard(&ignored)
	ending := strings.ToLower(path.Ext(n.name))
	for _, f := range n.tree.config.Formats {
		if f.Claims != nil && slices.Contains(f.Claims.Endings, ending) && n.Identify().Format == f {
			return f.Claims.Files(n.Source())
		}
	}
	return nil
}

// Pieces returns the files that belong to n, as tracks do to a cue sheet.
func (n *Node) Pieces() (pieces []*Node) {
	if f := n.Identify().Format; f != nil && f.Claims != nil {
		for _, claimed := range f.Claims.Files(n.Source()) {
			pieces = append(pieces, claimed.(place).Node)
		}
	}
	return pieces
}
