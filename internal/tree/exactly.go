package tree

// Exactly returns the same file read another way. Unlike With, it drops the settings in force.
func (n *Node) Exactly(view View) *Node {
	twin := n.twin()
	twin.view = view
	return twin
}
