package server

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel"
)

// A reading says how one file, with all that it holds, is to be read.
type reading struct {
	At string `json:"at"`
	As string `json:"as,omitempty"`
	// Using is the id of an uploaded description, which takes the place of As.
	Using string   `json:"using,omitempty"`
	Set   []string `json:"set,omitempty"` // each KEY=VALUE
}

// A place is a path below the root, and how to read it. A request carries all of it, so the server needs no memory of the page.
type place struct {
	path     string
	readings []reading // of any paths, the outer ones first
	edits    string    // the id of an uploaded list of steps, or "" for the original
}

func placeOf(query url.Values) (place, error) {
	p := place{path: strings.Trim(query.Get("path"), "/"), edits: query.Get("edits")}
	for _, text := range query["read"] {
		var r reading
		if err := json.Unmarshal([]byte(text), &r); err != nil {
			return p, badRequest("read takes a JSON object: %v", err)
		}
		p.readings = append(p.readings, r)
	}
	own := reading{At: p.path, As: query.Get("as"), Set: slices.Sorted(slices.Values(query["set"]))}
	if query.Has("at") {
		own.At = strings.Trim(query.Get("at"), "/")
	}
	if p.path != "" && !isWithin(p.path, own.At) {
		return p, badRequest("the path %q does not lie at or below %q", p.path, own.At)
	}
	if own.As != "" || len(own.Set) > 0 {
		p.readings = append(p.readings, own)
	}
	slices.SortStableFunc(p.readings, func(a, b reading) int { return len(a.At) - len(b.At) })
	return p, nil
}

// key names what the place shows, on which the readings of other paths have no bearing.
func (p place) key() string {
	key := p.path + "\x00" + p.edits
	for _, r := range p.readings {
		if isWithin(trowel.FoldName(p.path), trowel.FoldName(r.At)) { // a typed address may differ in letter case
			key += fmt.Sprintf("%q", r)
		}
	}
	return key
}

func (p place) below(name string) place {
	p.path = pathBelow(p.path, name)
	return p
}

// readsBelow reports whether anything that the place holds is read in a way of its own.
func (p place) readsBelow() bool {
	return slices.ContainsFunc(p.readings, func(r reading) bool { return r.At != p.path && isWithin(r.At, p.path) })
}

// descriptionsOf returns the ids of the uploads that readings use.
func descriptionsOf(readings []reading) (ids []string) {
	for _, r := range readings {
		if r.Using != "" {
			ids = append(ids, r.Using)
		}
	}
	return ids
}

func settingsOf(pairs []string) (map[string]string, error) {
	set := make(map[string]string)
	for _, pair := range pairs {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			return nil, badRequest("set takes KEY=VALUE, not %q", pair)
		}
		set[key] = value
	}
	return set, nil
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
