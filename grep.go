package trowel

import (
	"context"

	"github.com/trowel/trowel/internal/search"
)

// A Match is one place where Grep found its pattern.
type Match struct {
	// Path is that of the file or part, as Node.Path gives it.
	Path string `json:"path"`
	// Line counts from 1 in a text, or among a table's rows, as Trowel decodes them. It is 0 for a match in the bytes.
	Line int `json:"line"`
	// Offset is that of a match in the bytes, and otherwise -1.
	Offset int64 `json:"offset"`
	// Text is the match and what stands around it, or with Hex the bytes from the match on. It is safe to print.
	Text string `json:"text"`
}

// GrepOptions are those of Grep.
type GrepOptions struct {
	// Fixed takes the pattern as plain text, and Hex as bytes such as "DE AD ?? EF", where ?? is any.
	// Otherwise it is a regular expression, in the syntax of package regexp.
	Fixed, Hex bool
	IgnoreCase bool
	// FirstOnly gives one match of each file.
	FirstOnly bool
	// Include and Exclude hold globs, as those of BatchOptions do.
	Include, Exclude []string
	// Warn, if not nil, learns of what is not searched in a folder, such as a link to another folder.
	Warn func(warning string)
}

// Grep searches a node and all below it, through all containers, and passes each match to found in stored order.
// Texts and tables are searched as they decode, and all else as bytes in the character set that the option "charset" names, or UTF-8.
//
// An error from found ends the search, and is returned as err. errs has an error for each file that could not be searched whole.
func Grep(ctx context.Context, n *Node, pattern string, options GrepOptions, found func(Match) error) (errs []error, err error) {
	filter, err := newFilter(options.Include, options.Exclude)
	if err != nil {
		return nil, err
	}
	var parsed *search.Pattern
	if options.Hex {
		parsed, err = search.Hex(pattern)
	} else {
		parsed, err = search.Text(pattern, options.Fixed, options.IgnoreCase, n.node.Settings()["charset"])
	}
	if err != nil {
		return nil, optionError{err}
	}
	pass := func(m search.Match) error {
		m.Text = Printable(m.Text)
		return found(Match(m))
	}
	return search.Run(ctx, n.node, parsed, search.Options{Filter: filter, FirstOnly: options.FirstOnly, Found: pass, Warn: options.Warn})
}
