package convert

import "github.com/trowel/trowel/internal/tree"

// shares divides a container's part of the progress bar among its members, by size.
func (b *batch) shares(nodes []*tree.Node) []float64 {
	shares := make([]float64, len(nodes))
	if b.Progress == nil {
		return shares
	}
	var total float64
	for i, node := range nodes {
		shares[i] = effort(node)
		total += shares[i]
	}
	for i := range shares {
		shares[i] /= total
	}
	return shares
}

// effort guesses at the work that a file or folder takes, in bytes.
func effort(n *tree.Node) float64 {
	const overhead = 16 << 10 // what a file costs however small it is
	total := float64(n.Size() + overhead)
	if n.IsFolder() {
		children, _ := n.Children()
		for _, child := range children {
			total += effort(child)
		}
	}
	return total
}

// advance notes how much of an item is done.
func (b *batch) advance(it *item, done float64) {
	if b.Progress == nil {
		return
	}
	b.progress.Lock()
	defer b.progress.Unlock()
	if more := done*it.share - it.counted; more > 0 {
		it.counted += more
		b.done += more
		b.Progress(min(b.done, 1), it.path)
	}
}
