package convert

// salvage puts what is left of a damaged member in its place, and returns the damage, which the item must report.
func (b *batch) salvage(it *item) error {
	left, damage := it.node.Salvaged()
	if left == nil {
		return nil
	}
	it.node.Release()
	it.node = left
	if !left.IsContainer() && !b.Filter.Includes(it.filtered()) {
		return nil
	}
	return damage
}
