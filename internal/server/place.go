package server

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel"
)

// A place is a path below the root, and how to read it.
type place struct {
	path string
	// at is the path, or one above it, that is read as the format as and with the settings.
	at, as   string
	settings []string // sorted, each KEY=VALUE
}

func placeOf(query url.Values) (place, error) {
	p := place{path: strings.Trim(query.Get("path"), "/"), as: query.Get("as"), settings: slices.Sorted(slices.Values(query["set"]))}
	if p.at = p.path; query.Has("at") {
		p.at = strings.Trim(query.Get("at"), "/")
	}
	if p.at != "" && !strings.HasPrefix(p.path+"/", p.at+"/") {
		return p, badRequest("the path %q does not lie at or below %q", p.path, p.at)
	}
	return p, nil
}

func (p place) overridden() bool { return p.as != "" || len(p.settings) > 0 }

func (p place) key() string {
	if !p.overridden() {
		return p.path
	}
	return fmt.Sprintf("\x00%q %q %q %q", p.path, p.at, p.as, p.settings)
}

func (p place) below(name string) place {
	p.path = strings.TrimPrefix(p.path+"/"+name, "/")
	return p
}

// A request is one that names a place.
type request struct {
	*http.Request
	place
	query url.Values
	err   error // of the first number that was wrong
}

// number returns a parameter from 0 to most, which is 0 if it is absent or wrong.
func (r *request) number(name string, most int) int {
	if !r.query.Has(name) {
		return 0
	}
	n, err := strconv.Atoi(r.query.Get(name))
	if err == nil && n >= 0 && n <= most {
		return n
	}
	if r.err == nil {
		r.err = badRequest("%s is a whole number from 0 to %d, not %q", name, most, r.query.Get(name))
	}
	return 0
}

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

// open goes down from the root name by name, so it cannot leave the tree.
func (s *Server) open(p place) (spot, error) {
	at := spot{Node: s.root}
	names := strings.FieldsFunc(p.path, func(c rune) bool { return c == '/' })
	overrideAt := len(strings.FieldsFunc(p.at, func(c rune) bool { return c == '/' }))
	for depth := 0; ; depth++ {
		if depth == overrideAt && p.overridden() {
			var err error
			if at, err = s.override(at, p); err != nil {
				return at, err
			}
		}
		if depth == len(names) {
			return at, nil
		}
		s.keepListed(at)
		node, err := at.Open(names[depth])
		if err != nil {
			return at, err
		}
		at = at.child(node)
	}
}

// override keeps the node that is read another way, as a container would be listed again for each of its thumbnails.
func (s *Server) override(at spot, p place) (_ spot, err error) {
	at.at, at.as, at.settings = at.path, p.as, p.settings
	at.Node, err = s.viewed.getOrMake(at.key(), func() (*trowel.Node, int64, error) {
		set := make(map[string]string)
		for _, setting := range p.settings {
			key, value, found := strings.Cut(setting, "=")
			if !found {
				return nil, 0, badRequest("set takes KEY=VALUE, not %q", setting)
			}
			set[key] = value
		}
		node, err := at.As(p.as, set)
		return node, 1 << 20, err
	})
	at.holder = at.Node
	return at, err
}

// nodeBytes is about what the tree takes for each listed member.
const nodeBytes = 800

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
