package tree

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/media"
)

// listing is the children of a folder or a container.
type listing struct {
	children []*Node
	warnings []string
	leftOut  []string // the names of links and the like, which the warnings explain
	err      error
	facts    format.Facts // if they came with the members

	// A container's members are those of its nodes. Several may name one folder, so those are kept apart, by index.
	memberCount   int
	folderMembers map[int]format.Member

	taken   names.Set
	folders map[string]*Node // by stored name, while members are being added

	indexed                   sync.Once
	exact, folded, otherNames map[string]*Node

	claimsFound sync.Once
	owners      map[string]*Node // by the name of the claimed child
}

// IsContainer reports whether n can have children.
func (n *Node) IsContainer() bool {
	f := n.Identify().Format
	return n.IsFolder() || f != nil && f.Members != nil && !n.identity.memberless && !n.IsPart()
}

// IsArchive reports whether the node is a disc or an archive: a file that is nothing but its members, unlike a program or a stream.
func (n *Node) IsArchive() bool {
	return !n.IsFolder() && n.IsContainer() && n.Identify().Format.Kind == media.KindArchive
}

// MayHideFiles reports whether n cannot be read, so that a filter cannot tell if it holds files that are wanted.
// It is false of the files that a damaged disc or game's archive has lost, which are nearly always plain assets.
func (n *Node) MayHideFiles() bool {
	err := n.Identify().Err
	return err != nil && (n.member.Salvage != nil || !errors.Is(err, fault.ErrDamaged))
}

// Children lists a folder or a container in stored order. With an error, it gives those that could be listed.
func (n *Node) Children() ([]*Node, error) {
	list := n.listing()
	return list.children, list.err
}

// ListingWarnings returns the quirks that Children met.
func (n *Node) ListingWarnings() []string { return n.listing().warnings }

// LeftOut returns the names in a folder that Children passes over, such as links to other folders.
func (n *Node) LeftOut() []string { return n.listing().leftOut }

// LeftOutWarnings explains each of LeftOut, after the folder's path.
func (n *Node) LeftOutWarnings() (warnings []string) {
	if n.IsFolder() { // which has no other quirks
		for _, warning := range n.ListingWarnings() {
			warnings = append(warnings, n.path+": "+warning)
		}
	}
	return warnings
}

// Child returns the child of that name, or else the first that differs only in letter case or Unicode form,
// or else the first that is stored under these bytes, or nil.
func (n *Node) Child(name string) *Node { return n.listing().child(name) }

func (l *listing) child(name string) *Node {
	l.indexed.Do(l.index)
	shown := names.InTree(name)
	return cmp.Or(l.exact[shown], l.folded[names.Fold(shown)], l.otherNames[name])
}

func (l *listing) index() {
	l.exact = make(map[string]*Node)
	l.folded = make(map[string]*Node)
	l.otherNames = make(map[string]*Node)
	for _, child := range slices.Backward(l.children) { // so that the first wins
		l.exact[child.name], l.folded[names.Fold(child.name)] = child, child
		if child.member.RawName != "" {
			l.otherNames[child.member.RawName] = child
		}
		if alias := child.member.Alias; alias != nil {
			l.otherNames[names.InTree(alias[len(alias)-1])] = child
		}
	}
}

// listing lists once, however many ask at the same time.
func (n *Node) listing() *listing {
	if list := n.knownListing(); list != nil {
		return list
	}
	n.lister.Lock()
	defer n.lister.Unlock()
	return n.listNow()
}

// listingForFormat waits for no container, since a format may search its surroundings and come back to one that it is listing.
func (n *Node) listingForFormat() *listing {
	if n.IsFolder() && n.base == nil {
		return n.listing()
	}
	return n.listNow()
}

func (n *Node) knownListing() *listing {
	n.listed.Lock()
	defer n.listed.Unlock()
	return n.list
}

// listNow keeps the first of two listings that race.
func (n *Node) listNow() *listing {
	list := n.knownListing()
	switch {
	case list != nil:
		return list
	case n.base != nil:
		list = n.listOverlaid()
	case n.IsFolder() && n.InFileSystem():
		list = n.listFolder()
	case !n.IsFolder() && n.IsContainer():
		list = n.listMembers()
	default:
		return new(listing)
	}
	n.listed.Lock()
	defer n.listed.Unlock()
	if n.list == nil {
		n.list = list
	}
	return n.list
}

func (n *Node) listMembers() (list *listing) {
	list = new(listing)
	defer fault.Guard(&list.err)
	limits := n.tree.config.Limits
	if n.nesting >= limits.Nesting {
		list.err = fault.OverLimit("containers are nested more than %d deep", limits.Nesting)
		return list
	}
	src := n.listingSource()
	var members []format.Member
	var err error
	if f := n.identity.Format; f.MembersAndFacts != nil {
		members, list.facts, err = f.MembersAndFacts(src)
	} else {
		members, err = f.Members(src)
	}
	list.warnings, list.err = src.Warnings(), err
	if err := n.checkLimits(members); err != nil {
		list.facts, list.err = nil, err
		return list
	}
	list.memberCount, list.folderMembers = len(members), make(map[int]format.Member)
	for i, member := range members {
		child := list.insert(n, member)
		child.index, child.heldAs = i, n.identity.Format.Holds
		if member.Folder {
			list.folderMembers[i] = member
		}
	}
	return list
}

// members returns what the container's format listed.
func (l *listing) members() []format.Member {
	members := make([]format.Member, l.memberCount)
	for i, member := range l.folderMembers {
		members[i] = member
	}
	l.putFiles(members)
	return members
}

func (l *listing) putFiles(members []format.Member) {
	for _, child := range l.children {
		if child.IsFolder() {
			child.listing().putFiles(members)
		} else {
			members[child.index] = child.Member()
		}
	}
}

func (n *Node) listingSource() *format.Source {
	env := n.env()
	env.FormatID, env.Chosen = n.Identify().ID(), n.Identify().Chosen
	env.Around = n.aroundWhileListing
	return n.source(env)
}

// insert adds a member, and the folders of its path, below parent, whose listing l is.
func (l *listing) insert(parent *Node, member format.Member) *Node {
	last := len(member.Path) - 1
	for i, name := range member.Path[:last] {
		implied := format.Member{Path: []string{name}, Folder: true}
		if member.Alias != nil {
			implied.Alias = member.Alias[i : i+1]
		}
		parent = l.folder(parent, name, implied)
		l = parent.list
	}
	if member.Folder {
		return l.folder(parent, member.Path[last], member)
	}
	return l.add(parent, member.Path[last], member)
}

func (l *listing) folder(parent *Node, name string, member format.Member) *Node {
	if l.folders[name] == nil {
		if l.folders == nil {
			l.folders = make(map[string]*Node)
		}
		l.folders[name] = l.add(parent, name, member)
		l.folders[name].list = new(listing)
	}
	return l.folders[name]
}

func (l *listing) add(parent *Node, name string, member format.Member) *Node {
	name = l.taken.Take(names.InTree(name))
	child := parent.tree.newNode(parent, name, parent.below(name), member)
	l.children = append(l.children, child)
	return child
}

// under copies the listing of a folder in a container for its twin.
func (l *listing) under(twin *Node) *listing {
	copied := new(listing)
	for _, child := range l.children {
		child = child.With(twin.view)
		child.parent = twin
		copied.children = append(copied.children, child)
	}
	return copied
}
