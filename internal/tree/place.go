package tree

import (
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/format"
)

// place shows a node to formats.
type place struct {
	*Node
	// listing holds the containers whose listing asked for this place.
	// To them it shows no entries, or their search would never end.
	listing []*Node
}

// Place returns the node as formats see the files around their own.
func (n *Node) Place() format.Place { return place{Node: n} }

func (p place) FormatID() string {
	if f := p.Identify().Format; f != nil {
		return f.ID
	}
	return ""
}

// Label does not identify the file, so that a probe may call it.
func (p place) Label() string { return p.member.Label }

// Source gives a disc or a zip with edited members as it is stored, since its new bytes take writing all of it.
func (p place) Source() *format.Source {
	if p.IsFolder() {
		return p.Node.Source()
	}
	return p.Base().Source()
}

func (p place) busy() bool {
	return slices.ContainsFunc(p.listing, func(n *Node) bool {
		return n == p.Node || n.InFileSystem() && n.at == p.at
	})
}

func (p place) Entries() []format.Place {
	if p.busy() {
		return nil
	}
	return places(p.listingForFormat().children, p.listing)
}

func (p place) Entry(name string) format.Place {
	if p.busy() {
		return nil
	}
	if child := p.listingForFormat().child(name); child != nil {
		return place{child, p.listing}
	}
	return nil
}

func (p place) Memo(key any, build func() any) any {
	once, _ := p.memos().LoadOrStore(key, sync.OnceValue(build))
	return once.(func() any)()
}

func places(nodes, listing []*Node) []format.Place {
	all := make([]format.Place, len(nodes))
	for i, node := range nodes {
		all[i] = place{node, listing}
	}
	return all
}

func (n *Node) around() []format.Place { return places(n.surroundings(), nil) }

// with may be asked while n is being listed.
func (n *Node) with() []format.Place { return places(n.tree.with, []*Node{n}) }

func (n *Node) aroundWhileListing() []format.Place { return places(n.surroundings(), []*Node{n}) }

func (n *Node) surroundings() []*Node { return append(n.Above(), n.tree.with...) }

// Above returns the folders and containers that hold n, nearest first. A lone file has the two folders above it on disk.
func (n *Node) Above() []*Node {
	if n.IsPart() {
		n = n.parent
	}
	var above []*Node
	for ; n.parent != nil; n = n.parent {
		above = append(above, n.parent)
	}
	if n.InFileSystem() && !n.IsFolder() {
		above = append(above, n.tree.foldersAround(n.at)...)
	}
	return above
}
