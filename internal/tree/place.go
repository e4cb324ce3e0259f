package tree

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// place shows a node to formats.
type place struct {
	*Node
	// listing holds the containers whose listing asked for this place.
	// To them it shows no entries, or their search would never end.
	listing []*Node
}

func (p place) FormatID() string {
	if f := p.Identify().Format; f != nil {
		return f.ID
	}
	return ""
}

// Label does not identify the file, so that a probe may call it.
func (p place) Label() string { return p.member.Label }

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
	once, _ := p.memos.LoadOrStore(key, sync.OnceValue(build))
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

func (n *Node) surroundings() []*Node { return append(n.above(), n.tree.with...) }

// above returns the folders and containers that hold n, nearest first.
func (n *Node) above() []*Node {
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

// Owner returns the file beside n that claims it as a piece of itself, as a cue sheet does its tracks, or nil.
func (n *Node) Owner() *Node {
	above := n.above()
	if len(above) == 0 || n.IsFolder() || n.IsPart() {
		return nil
	}
	list := above[0].listing()
	list.claimsFound.Do(func() {
		list.owners = make(map[string]*Node)
		for _, child := range list.children {
			for _, claimed := range child.claims() {
				if claimed.Path() == above[0].below(claimed.Name()) && claimed.Name() != child.name && list.owners[claimed.Name()] == nil {
					list.owners[claimed.Name()] = child
				}
			}
		}
	})
	owner := list.owners[n.name]
	if owner != nil && n.parent == nil { // the folder around a lone file has an absolute path, which the user did not give
		owner = owner.twin()
		owner.path = path.Join(path.Dir(n.path), owner.name)
	}
	return owner
}

func (n *Node) claims() []format.Place {
	var ignored error // the owner's own conversion meets the same fault, and reports it
	defer fault.Guard(&ignored)
	ending := strings.ToLower(path.Ext(n.name))
	for _, f := range n.tree.config.Formats {
		if f.Claims != nil && slices.Contains(f.Claims.Endings, ending) && n.Identify().Format == f {
			return f.Claims.Files(n.Source())
		}
	}
	return nil
}

// Pieces returns the files that belong to n, as tracks do to a cue sheet.
func (n *Node) Pieces() (pieces []*Node) {
	if f := n.Identify().Format; f != nil && f.Claims != nil {
		for _, claimed := range f.Claims.Files(n.Source()) {
			pieces = append(pieces, claimed.(place).Node)
		}
	}
	return pieces
}
