package tree

import "github.com/trowel/trowel/internal/format"

// IsDisc reports whether n is a disc image, a cue sheet or a CHD.
func (n *Node) IsDisc() bool {
	return !n.IsPart() && n.Identify().Format.IsDisc()
}

// LoneDisc returns the one disc that a zip or a 7z holds in any of its folders, or nil.
func (n *Node) LoneDisc() *Node {
	if f := n.Identify().Format; f == nil || f.Write.Shape != format.Folder {
		return nil
	}
	if discs := n.DiscsBelow(); len(discs) == 1 {
		return discs[0]
	}
	return nil
}

// DiscsBelow returns the discs in a folder or a container, and in its folders.
func (n *Node) DiscsBelow() (discs []*Node) {
	children, _ := n.Children()
	for _, child := range children {
		if child.IsFolder() {
			discs = append(discs, child.DiscsBelow()...)
		} else if child.Owner() == nil && child.IsDisc() {
			discs = append(discs, child)
		}
	}
	return discs
}
