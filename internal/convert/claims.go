package convert

import (
	"path"
	"slices"

	"github.com/trowel/trowel/internal/tree"
)

// owner returns the file that claims this one, if it is part of the run.
func (b *batch) owner(it *item) *tree.Node {
	if it.input && len(b.inputs) == 1 {
		return nil
	}
	owner := it.node.Owner()
	if owner == nil {
		return nil
	}
	beside := func(n *tree.Node) string { return path.Join(path.Dir(it.filtered()), n.Name()) }
	present := !b.Filter.Excludes(beside(owner)) && (!it.input || slices.ContainsFunc(b.inputs, sameFile(owner)))
	// Where each piece opens the whole, as with a Duck movie, the first one stands in for an owner that is left out.
	if !owner.IsContainer() && owner.Identify().Format == it.node.Identify().Format {
		wanted := func(n *tree.Node) bool { return b.Filter.Includes(beside(n)) }
		if !present || !wanted(owner) {
			first := slices.IndexFunc(it.siblings, func(n *tree.Node) bool {
				return n == it.node || opensWhole(n, owner) && wanted(n)
			})
			owner, present = it.siblings[first], it.siblings[first] != it.node
		}
	}
	if !present {
		return nil
	}
	it.asset.Status, it.asset.ClaimedBy = Claimed, owner.Name()
	return owner
}

// opensWhole reports whether n is a piece of owner that gives all that owner does.
func opensWhole(n, owner *tree.Node) bool {
	return n.Owner() != nil && sameFile(owner)(n.Owner()) && n.Identify().Format == owner.Identify().Format
}

func sameFile(as *tree.Node) func(*tree.Node) bool {
	return func(n *tree.Node) bool {
		return n.Path() == as.Path() || n.HostPath() != "" && n.HostPath() == as.HostPath()
	}
}
