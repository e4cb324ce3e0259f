package tree

import (
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// An Overlay says how a file or folder differs from its original. It never changes once it is in use.
type Overlay struct {
	// View is how the file was read when it was edited.
	View *View
	// Content is the new bytes, or nil.
	Content *format.Member
	Removed bool
	// Below holds the changes to the original's children, and Added the new children. Both go by name.
	Below, Added map[string]*Overlay
	// Member names what is added, and Order sorts it among the others.
	Member format.Member
	Order  int
	// Written, if not nil, gives the bytes of a container whose children have changed. Only a read of those calls it.
	Written func(*Node) (format.Member, error)
}

// ChangesChildren reports whether the listing differs. A nil Overlay changes nothing.
func (o *Overlay) ChangesChildren() bool { return o != nil && len(o.Below)+len(o.Added) > 0 }

// HasContent reports whether the file's own bytes are replaced.
func (o *Overlay) HasContent() bool { return o != nil && o.Content != nil }

// Clone returns a copy that may be changed. That of nil is empty.
func (o *Overlay) Clone() *Overlay {
	var clone Overlay
	if o != nil {
		clone = *o
	}
	clone.Below, clone.Added = writableCopy(clone.Below), writableCopy(clone.Added)
	return &clone
}

func writableCopy(overlays map[string]*Overlay) map[string]*Overlay {
	if overlays == nil {
		return make(map[string]*Overlay)
	}
	return maps.Clone(overlays)
}

// AddedInOrder returns the names in Added.
func (o *Overlay) AddedInOrder() []string {
	return slices.SortedFunc(maps.Keys(o.Added), func(a, b string) int { return o.Added[a].Order - o.Added[b].Order })
}

// Overlaid returns n as an overlay changes it. What lies below finds its companions among the changed files.
func (n *Node) Overlaid(o *Overlay) *Node { return n.overlaid(n.parent, o) }

// Overlay returns how n differs from its original, or nil.
func (n *Node) Overlay() *Overlay { return n.overlay }

// Base returns the container whose children n's overlay changes, and otherwise n.
func (n *Node) Base() *Node { return cmp.Or(n.base, n) }

func (n *Node) overlaid(parent *Node, o *Overlay) *Node {
	twin := n.twin()
	twin.parent, twin.overlay, twin.base = parent, o, nil
	if n.IsFolder() {
		twin.base = n
		return twin
	}
	if o != nil && o.View != nil {
		twin.view = *o.View
	}
	if o.HasContent() {
		twin.member.Err, twin.member.Slow, twin.content = nil, false, n.tree.contentOf(*o.Content)
		twin.member.Damage, twin.member.Sequel = nil, nil
		twin.tally = &tally{size: o.Content.Size}
	}
	if !o.ChangesChildren() {
		return twin
	}
	edited := twin.twin()
	edited.base, edited.member.Damage = twin, nil
	if parent == nil && o.Content == nil && n.overlay == nil && twin.view.Equal(n.view) {
		edited.base = n // which saves listing a disc again
	}
	if o.Written != nil {
		written := sync.OnceValues(func() (format.Member, error) { return o.Written(edited) })
		edited.content = n.tree.lazyContent(written, twin.Size())
	}
	return edited
}

// lazyContent has the size of the original if it cannot be written, so that reading it gives the reason.
func (t *Tree) lazyContent(written func() (format.Member, error), originalSize int64) *content {
	c := &content{files: &t.open}
	c.size = func() int64 {
		if member, err := written(); err == nil {
			return member.Size
		}
		return originalSize
	}
	c.open = func() (io.ReaderAt, error) {
		member, err := written()
		if err != nil {
			return nil, err
		}
		return member.Open()
	}
	return c
}

func (n *Node) listOverlaid() *listing {
	old, o := n.base.listingForFormat(), cmp.Or(n.overlay, new(Overlay))
	list := &listing{warnings: old.warnings, leftOut: old.leftOut, err: old.err}
	for _, child := range old.children {
		if below := o.Below[child.name]; below == nil || !below.Removed {
			list.children = append(list.children, child.overlaid(n, below))
		}
	}
	for _, name := range o.AddedInOrder() {
		child := n.tree.newNode(n, name, n.below(name), o.Added[name].Member)
		list.children = append(list.children, child.overlaid(n, o.Added[name]))
	}
	return list
}

// List returns all that a container is to hold once an overlay has changed its members.
func (n *Node) List(o *Overlay) (list format.List, err error) {
	listed := n.listing()
	if errors.Is(listed.err, fault.ErrLimit) { // the writer meets any damage again, and knows whether it matters
		return nil, listed.err
	}
	list = format.ListOf(listed.members(), format.Kept)
	if o != nil {
		err = applyTo(&list, n, nil, o)
	}
	return list, err
}

// applyTo changes the entries below a container or one of its folders. in is nil for a folder that is new.
func applyTo(list *format.List, in *Node, folder []string, o *Overlay) error {
	for _, name := range slices.Sorted(maps.Keys(o.Below)) {
		below, child := o.Below[name], in.Child(name)
		switch {
		case child == nil:
			return in.missing(name)
		case below.Removed:
			markRemoved(*list, child)
		case child.IsFolder():
			if err := applyTo(list, child, append(slices.Clip(folder), child.OwnName()), below); err != nil {
				return err
			}
		default:
			entry := &(*list)[child.index]
			entry.Fate = format.Replaced
			entry.Size = below.Content.Size
			entry.Open = below.Content.Open
			entry.Err = nil
			entry.Damage = below.Content.Damage
		}
	}
	for _, name := range o.AddedInOrder() {
		added := o.Added[name]
		member := added.Member
		member.Path = slices.Concat(folder, member.Path)
		if added.Content != nil {
			member.Size, member.Open = added.Content.Size, added.Content.Open
		}
		*list = append(*list, format.Entry{Member: member, Fate: format.Added})
		if member.Folder {
			if err := applyTo(list, nil, member.Path, added); err != nil {
				return err
			}
		}
	}
	return nil
}

func markRemoved(list format.List, n *Node) {
	if n.index >= 0 {
		list[n.index].Fate = format.Removed
	}
	if n.IsFolder() {
		for _, child := range n.listing().children {
			markRemoved(list, child)
		}
	}
}
