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
	if it.node.IsSalvaged() { // its owner cannot read it, so it must stand alone
		return nil
	}
	owner := it.node.Owner()
	if owner == nil {
		return nil
	}
	present := !b.Filter.Excludes(it.filteredSibling(owner)) && (!it.input || slices.ContainsFunc(b.inputs, sameFile(owner)))
	eachOpensWhole := !owner.IsContainer() && owner.Identify().Format == it.node.Identify().Format
	if eachOpensWhole && !(present && b.Filter.Includes(it.filteredSibling(owner))) {
		owner = b.standIn(it, owner)
		present = owner != it.node
	}
	if !present {
		return nil
	}
	it.asset.Status, it.asset.ClaimedBy = Claimed, owner.Name()
	return owner
}

// standIn returns the first piece in the run, which may be the item's own. Where each piece opens the whole,
// as with a Duck movie, that one does the work of an owner that is left out.
func (b *batch) standIn(it *item, owner *tree.Node) *tree.Node {
	first := slices.IndexFunc(it.siblings, func(n *tree.Node) bool {
		return n == it.node || opensWhole(n, owner) && b.Filter.Includes(it.filteredSibling(n))
	})
	return it.siblings[first]
}

// filteredSibling returns the path that globs see of a file beside the item.
func (it *item) filteredSibling(n *tree.Node) string {
	return path.Join(path.Dir(it.filtered()), n.Name())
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
