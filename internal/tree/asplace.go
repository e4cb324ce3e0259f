package tree

import "github.com/trowel/trowel/internal/format"

// Place returns the node as formats see the files around their own.
func (n *Node) Place() format.Place { return place{Node: n} }
