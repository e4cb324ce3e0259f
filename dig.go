package trowel

import "context"

// Dig returns the cels and the known files that can be found in an unknown file or a program, in the order of their
// offsets, which also name them. For any other node it returns none. It reads the whole file, which is why Children
// leaves them out; Open takes their names all the same. A find's Label says what of it is a guess.
// With an error, it gives those that were found, or none if ctx has ended.
func (n *Node) Dig(ctx context.Context) ([]*Node, error) {
	if !n.node.Diggable() {
		return nil, nil
	}
	dug, err := n.node.Dig(ctx)
	if err != nil {
		return nil, err
	}
	return (&Node{dug}).Children()
}

// IsFound reports whether the node was found by digging, or lies in something that was.
func (n *Node) IsFound() bool { return n.node.IsFound() }
