// Package search finds a text or bytes in files, through all containers.
package search

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// A Match is one place where a pattern was found.
type Match struct {
	Path string
	// Line counts from 1 in a decoded text or table. It is 0 for a match in the bytes, at Offset, which is otherwise -1.
	Line   int
	Offset int64
	Text   string
}

// Options are those of Run.
type Options struct {
	Filter tree.Filter
	// FirstOnly passes on one match of each file.
	FirstOnly bool
	// Found gets the matches in stored order. Its error ends the search.
	Found func(Match) error
	// Warn, if not nil, learns of each link or the like that is not searched.
	Warn func(warning string)
}

type search struct {
	Options
	scanner
	ctx  context.Context
	errs []error
	stop error
}

// Run searches a node and all below it. errs has an error for each file that could not be searched whole.
func Run(ctx context.Context, n *tree.Node, pattern *Pattern, options Options) (errs []error, err error) {
	s := &search{Options: options, scanner: scanner{Pattern: pattern}, ctx: ctx}
	s.node(n, "", nil)
	return s.errs, cmp.Or(s.stop, ctx.Err())
}

func (s *search) stopped() bool { return s.stop != nil || s.ctx.Err() != nil }

func (s *search) fail(n *tree.Node, err error) {
	if err != nil {
		s.errs = append(s.errs, n.Fail(err))
	}
}

// A tally counts matches by their text. What a file's members have given, its own bytes need not give again.
type tally map[string]int

// mostTallied bounds the memory of a tally. Past it, a match may be given twice.
const mostTallied = 100_000

// node searches a file or a folder, and counts its matches in the tally of the file above it, which may be nil.
func (s *search) node(n *tree.Node, at string, above tally) {
	defer n.Release()
	children, err := n.Children()
	s.fail(n, err)
	if s.Warn != nil {
		for _, warning := range n.LeftOutWarnings() {
			s.Warn(warning)
		}
	}
	// A disc or an archive is nothing but its files. A program or a stream has bytes of its own between its members.
	hasOwnBytes := !n.IsFolder() && (!n.IsArchive() || err != nil)
	inMembers := above
	if hasOwnBytes {
		inMembers = tally{}
	}
	for _, child := range children {
		switch at := path.Join(at, child.Name()); {
		case s.stopped() || s.Filter.Excludes(at) || child.Owner() != nil:
		case isUnpackedProgram(child): // it follows the sections, and holds them again
			s.ownBytes(child, at, maps.Clone(inMembers), inMembers)
			child.Release()
		default:
			s.node(child, at, inMembers)
		}
	}
	if hasOwnBytes {
		s.ownBytes(n, at, inMembers, above)
	}
}

// isUnpackedProgram reports whether n is the whole image of the compressed program that holds it.
func isUnpackedProgram(n *tree.Node) bool {
	f := n.Parent().Identify().Format
	return f != nil && f.Program != nil && n.Identify().Format == f
}

// ownBytes searches a file itself. It leaves out the matches that were given already, and counts all in the tally above.
func (s *search) ownBytes(n *tree.Node, at string, given, above tally) {
	if s.stopped() || at != "" && !s.Filter.Includes(at) && !n.MayHideFiles() {
		return
	}
	s.file(n, func(m Match) bool {
		if above != nil && len(above) < mostTallied {
			above[m.Text]++
		}
		if given[m.Text] > 0 {
			given[m.Text]--
		} else {
			s.stop = s.Found(m)
		}
		return s.stop == nil && !s.FirstOnly
	})
}

// file searches the texts and tables that a file decodes to and, if those give nothing, its bytes.
func (s *search) file(n *tree.Node, found func(Match) bool) {
	if s.text != nil && s.decoded(n, found) {
		s.fail(n, fault.Join(n.Err(), n.Damage()))
		return
	}
	if n.IsPart() { // whose bytes are the whole file's
		return
	}
	err := s.scan(s.ctx, n.Reader(), func(offset int64, text string) bool {
		return found(Match{Path: n.Path(), Offset: offset, Text: text})
	})
	s.fail(n, fault.Join(n.Err(), n.Damage(), err))
}

// decoded reports whether it found anything.
func (s *search) decoded(n *tree.Node, found func(Match) bool) (some bool) {
	if f := n.Identify().Format; f == nil || f.Kind != media.KindText && f.Kind != media.KindTable && !n.IsPart() {
		return false
	}
	parts, _ := n.Parts(n.Source()) // the bytes are searched in any case
	for _, part := range parts {
		if part.Kind != media.KindText && part.Kind != media.KindTable {
			continue
		}
		content, err := part.Decode()
		if err != nil && !n.IsPart() {
			continue
		}
		s.fail(n, err)
		number := 0
		for line := range strings.Lines(textOf(content)) {
			number++
			line = strings.TrimSuffix(line, "\n")
			if match := s.text.FindStringIndex(line); match != nil {
				some = true
				where := strings.TrimSuffix(n.Path()+"/"+part.Name, "/")
				if !found(Match{Path: where, Line: number, Offset: -1, Text: excerpt(line, match[0], match[1])}) {
					return true
				}
			}
		}
	}
	return some
}

// textOf gives a table as one line a row.
func textOf(m media.Media) string {
	switch m := m.(type) {
	case *media.Text:
		return cmp.Or(m.Source, m.Content)
	case *media.Table:
		var rows strings.Builder
		for _, row := range m.Rows {
			rows.WriteString(strings.ReplaceAll(strings.TrimSuffix(fmt.Sprintln(row...), "\n"), "\n", " ") + "\n")
		}
		return rows.String()
	}
	return ""
}
