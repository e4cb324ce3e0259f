package server

import (
	"context"
	"slices"
	"strings"

	"github.com/trowel/trowel"
)

// A spot is an opened place.
type spot struct {
	*trowel.Node
	place
	// holder is the nearest container that is a file, at or above the node, or nil on the host.
	holder *trowel.Node
}

func (at spot) child(node *trowel.Node) spot {
	child := spot{node, at.below(node.Name()), at.holder}
	if !node.IsFolder() && node.IsContainer() {
		child.holder = node
	}
	return child
}

// open finds a place in the tree as its edits change it.
func (s *Server) open(p place) (spot, error) {
	if err := s.haveDescriptions(p.readings); err != nil {
		return spot{}, err
	}
	d, err := s.draftOf(context.Background(), p.edits)
	if err != nil {
		return spot{}, err
	}
	return s.descend(d.root, p)
}

// descend goes down from a root name by name, so it cannot leave the tree.
func (s *Server) descend(root *trowel.Node, p place) (spot, error) {
	asked := p.path
	p.path = ""
	at, err := s.read(spot{Node: root, place: p})
	for name := range strings.FieldsFuncSeq(asked, func(c rune) bool { return c == '/' }) {
		if err != nil {
			break
		}
		s.keepListed(at)
		var node *trowel.Node
		if node, err = at.Open(name); err == nil {
			at, err = s.read(at.child(node))
		}
	}
	return at, err
}

// read applies the readings of a spot's own path. With an error, the spot stays as it was.
// It keeps the node, as a container would be listed again for each of its thumbnails.
func (s *Server) read(at spot) (spot, error) {
	// A typed address may differ in letter case. On disk that could be another file, so there it has to be exact.
	own := func(r reading) bool {
		return r.At == at.path || at.Container() != nil && strings.EqualFold(r.At, at.path)
	}
	if !slices.ContainsFunc(at.readings, own) {
		return at, nil
	}
	at.readings = slices.Clone(at.readings)
	for i, r := range at.readings {
		if own(r) {
			at.readings[i].At = at.path
		}
	}
	node, err := s.viewed.getOrMake(at.key(), func() (node *trowel.Node, size int64, err error) {
		node = at.Node
		for _, r := range at.readings {
			if own(r) && err == nil {
				node, err = s.readAs(node, r)
			}
		}
		return node, viewBytes, err
	})
	if err == nil {
		at.Node, at.holder = node, node
	}
	return at, err
}

func (s *Server) readAs(node *trowel.Node, r reading) (*trowel.Node, error) {
	set, err := settingsOf(r.Set)
	if err != nil {
		return nil, err
	}
	if r.Using == "" {
		return node.As(r.As, set)
	}
	description, err := s.descriptionOf(r.Using)
	if err != nil {
		return nil, err
	}
	return node.Using(description).As("", set)
}

// The tree takes about so much for each listed member, and for each file that is read another way.
const (
	nodeBytes = 800
	viewBytes = 128 << 10
)

// keepListed counts a listing against the budget, so that a folder of many games is not held whole.
func (s *Server) keepListed(at spot) {
	if _, found := s.listed.get(at.key()); found || at.path == "" || !at.IsContainer() {
		return
	}
	holder := at.holder
	if holder == nil {
		holder = at.Node
	}
	children, _ := at.Children() // whoever lists it reports the error
	s.listed.put(at.key(), holder, int64(len(children))*nodeBytes)
}
