package convert

import (
	"cmp"
	"errors"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/tree"
)

// visitAndDig is visit, with what is found in a file as further members.
func (c *converter) visitAndDig(it *item) []*tree.Node {
	members := c.visit(it)
	if it.node.IsFound() {
		c.settleFind(it)
	}
	if c.noDig || !c.Filter.Includes(it.filtered()) || !it.node.Diggable() || c.owner(it) != nil {
		return members
	}
	dug := it.node.DugDuring(c.ctx)
	finds, err := dug.Children()
	it.warn(dug.ListingWarnings()...)
	if err != nil && c.ctx.Err() == nil {
		it.warn("digging stopped: " + err.Error())
	}
	if len(finds) > 0 {
		it.asset.Status, it.asset.Settings = cmp.Or(it.asset.Status, Opened), it.node.Settings()
	}
	return append(members, finds...)
}

// settleFind completes the record of a found file. Nobody promised that it is whole, so its faults are only warnings.
func (c *converter) settleFind(it *item) {
	asset, n := it.asset, it.node
	isFind := n.Parent().Identify().ID() == format.FoundID
	if isFind && n.Member().Label != "" {
		it.warnOnce(n.Member().Label)
	}
	if errors.Is(asset.Err, fault.ErrDamaged) || errors.Is(asset.Err, fault.ErrUnsupported) || errors.Is(asset.Err, fault.ErrLimit) {
		it.warnOnce(asset.Err.Error())
		asset.Err, asset.Recipe = nil, ""
	}
	if isFind && asset.Status == Identified && asset.Err == nil && len(c.targets) == 0 {
		it.fail(c.write(it, Made{Target: Copied, Kind: kindOf(n)}, copyBytes(c.ctx, n)))
	}
	if len(asset.Outputs) > 0 && asset.Status != Duplicate {
		asset.Status = Found
	}
}
