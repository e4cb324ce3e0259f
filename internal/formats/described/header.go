package described

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"go.starlark.net/starlark"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
)

// language is the newest version of the language. A description that names none is of version 1.
const language = 1

// A header is what a description says in its call of format.
type header struct {
	id, title     string
	magics, names []string
	magicAt       int
	order         binio.Order
	align         int64 // 0 if it is left to be seen from the file
}

var validID = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

func declareFormat(r *run, c call) (starlark.Value, error) {
	if r.src != nil || r.id != "" {
		return nil, errors.New("it is called once, outside any function")
	}
	for _, pair := range c.kwargs { // first, as a later language may have other parameters
		if pair[0] == starlark.String("language") && pair[1].String() != fmt.Sprint(language) {
			return nil, fmt.Errorf("this Trowel knows language %d, not %s; a later release may", language, pair[1])
		}
	}
	h := header{order: binio.LittleEndian}
	var magics, patterns oneOrMore
	var version int
	err := c.unpack("id", &h.id, "title?", &h.title, "magic??", &magics, "magic_at?", &h.magicAt, "names??", &patterns,
		"order?", (*byteOrder)(&h.order), "align?", &h.align, "language?", &version)
	switch {
	case err != nil:
		return nil, err
	case !validID.MatchString(h.id) || h.id == "unknown" || h.id == "folder":
		return nil, fmt.Errorf(`%q cannot be an id; use lower-case letters, digits and hyphens, as in "my-pack"`, h.id)
	case h.align < 0 || h.align > maxAlignment:
		return nil, fmt.Errorf("align is at most %d, not %d", maxAlignment, h.align)
	}
	for _, magic := range magics {
		if h.magicAt < 0 || h.magicAt > format.HeadSize-len(magic) {
			return nil, fmt.Errorf("magic must lie in the first %d bytes; test for others in fits(f)", format.HeadSize)
		}
	}
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil || strings.Contains(pattern, "/") {
			return nil, fmt.Errorf(`%q is no pattern for a file's name, such as "*.pak"`, pattern)
		}
		h.names = append(h.names, strings.ToLower(pattern))
	}
	h.title, h.magics = names.Printable(cmp.Or(h.title, h.id)), magics
	r.header = h
	return starlark.None, nil
}
