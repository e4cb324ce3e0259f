package translate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/analysis/literals"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/tree"
)

// Options are those of Find.
type Options struct {
	Filter  tree.Filter
	Workers int
	// Earlier is a catalogue whose translations are kept.
	Earlier Catalogue
}

// Found is the outcome of a search.
type Found struct {
	Catalogue
	Warnings []string
	// Errs has one error for each file that could not be searched whole.
	Errs []error
}

// fewestJapanese is more strings with kana than chance gives a program.
const fewestJapanese = 3

// A visit is one file or folder of a search. Each has its own results, so that their order does not depend on the workers.
type visit struct {
	strings  []String
	japanese int // strings that Shift-JIS would give
	err      error
	below    []*visit
}

type search struct {
	Options
	ctx      context.Context
	base     *tree.Node
	charset  *literals.Charset
	shiftJIS *literals.Charset // nil if a character set is named
}

// Find searches the programs and the unknown files at and below a node.
func Find(ctx context.Context, n *tree.Node, options Options) (*Found, error) {
	if n.IsPart() {
		n = n.Parent()
	}
	s := &search{Options: options, ctx: ctx, base: baseOf(n)}
	found := &Found{Catalogue: options.Earlier}
	found.Game = cmp.Or(found.Game, s.base.Name())
	found.Charset = cmp.Or(namedCharset(n.Settings()), found.Charset, ascii)
	var err error
	if s.charset, err = newCharset(found.Charset); err != nil {
		return nil, err
	}
	if found.Charset == ascii {
		s.shiftJIS, _ = newCharset("shift-jis")
	}
	top := new(visit)
	tree.Walk(ctx, options.Workers, []tree.Task{s.task(n, top, true)})
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	found.Strings = nil
	if japanese := found.gather(top); japanese >= fewestJapanese {
		found.Warnings = append(found.Warnings, fmt.Sprintf("%d strings look like Japanese and are left out; --set charset=shift-jis reads them", japanese))
	}
	s.keepEarlier(found)
	return found, nil
}

func (f *Found) gather(v *visit) (japanese int) {
	f.Strings, japanese = append(f.Strings, v.strings...), v.japanese
	if v.err != nil {
		f.Errs = append(f.Errs, v.err)
	}
	for _, below := range v.below {
		japanese += f.gather(below)
	}
	return japanese
}

func (s *search) task(n *tree.Node, v *visit, named bool) tree.Task {
	return tree.Task{Done: n.Release, Run: func() (below []tree.Task) {
		path, r := pathBelow(s.base, n), &reading{ctx: s.ctx}
		if !named && (s.Filter.Excludes(path) || n.Owner() != nil) {
			return nil
		}
		if !n.IsContainer() {
			if named || isUnknown(n) && s.Filter.Includes(path) {
				s.read(r, n, v)
			}
			return nil
		}
		children, err := n.Children()
		v.err = n.Fail(err)
		for _, child := range children {
			next := new(visit)
			v.below = append(v.below, next)
			if !isProgram(n) {
				below = append(below, s.task(child, next, false))
			} else if s.Filter.Includes(pathBelow(s.base, child)) {
				s.read(r, child, next)
			}
		}
		return below
	}}
}

// isUnknown takes in the files whose format is a mere guess, and leaves out the console's own.
func isUnknown(n *tree.Node) bool {
	identity := n.Identify()
	return identity.Format == nil || identity.Score <= format.Guess && !identity.Chosen && identity.Format.Parts != nil
}

func (s *search) read(r *reading, n *tree.Node, v *visit) {
	found, err := r.literalsOf(n, s.charset)
	v.err = n.Fail(err)
	path, signed := pathBelow(s.base, n), len(found) > 0 && isSigned(n.Parent())
	for _, l := range found {
		v.strings = append(v.strings, String{Path: path, Offset: l.Offset, Text: l.Text, Room: l.Room, Padded: l.Padded, Signed: signed, UsedBy: l.Users})
	}
	// The console's own folder has Japanese on every disc.
	if s.shiftJIS != nil && isProgram(n.Parent()) && !strings.Contains("/"+strings.ToLower(path), "/system/") {
		found, _ = r.literalsOf(n, s.shiftJIS)
		v.japanese = len(slices.DeleteFunc(found, func(l literals.Literal) bool { return !strings.ContainsFunc(l.Text, isKana) }))
	}
}

func isKana(r rune) bool { return r >= 'ぁ' && r <= 'ヶ' }

func isSigned(n *tree.Node) bool {
	if !isProgram(n) {
		return false
	}
	description, _ := n.Describe()
	return description.Facts["signed"] == true
}
