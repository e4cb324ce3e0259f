package trowel

import "slices"

// Owner returns the file beside n of which n is a mere piece, as a track is of its cue sheet, or nil.
func (n *Node) Owner() *Node {
	if owner := n.node.Owner(); owner != nil {
		return &Node{owner}
	}
	return nil
}

// ListingWarnings returns the quirks that Children meets. They lose nothing.
func (n *Node) ListingWarnings() []string { return slices.Clone(n.node.ListingWarnings()) }
