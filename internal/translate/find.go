package translate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/trowel/trowel/internal/analysis/charset"
	"github.com/trowel/trowel/internal/analysis/literals"
	"github.com/trowel/trowel/internal/fault"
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
	path     string
	literals []literals.Literal
	signed   bool
	japanese int // strings that Shift-JIS would give
	warnings []string
	err      error
	below    []*visit
}

type search struct {
	Options
	ctx        context.Context
	stop       context.CancelCauseFunc
	base       *tree.Node
	characters *charset.Table
	shiftJIS   *charset.Table // nil if a character set is named
	count      atomic.Int64   // of the strings so far
}

// Find searches the programs and the unknown files at and below a node.
func Find(ctx context.Context, n *tree.Node, options Options) (*Found, error) {
	if n.IsPart() {
		n = n.Parent()
	}
	s := &search{Options: options, base: baseOf(n)}
	s.ctx, s.stop = context.WithCancelCause(ctx)
	defer s.stop(nil)
	found := &Found{Catalogue: options.Earlier}
	found.Game = cmp.Or(found.Game, s.base.Name())
	found.Charset = cmp.Or(namedCharset(n.Settings()), found.Charset, ascii)
	var err error
	if s.characters, err = newCharset(found.Charset); err != nil {
		return nil, err
	}
	if found.Charset == ascii {
		s.shiftJIS, _ = newCharset("shift-jis")
	}
	top := new(visit)
	tree.Walk(s.ctx, options.Workers, []tree.Task{s.task(n, top, true)})
	if s.ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), n.Fail(context.Cause(s.ctx)))
	}
	found.Strings = make([]String, 0, s.count.Load())
	if japanese := found.gather(top); japanese >= fewestJapanese {
		found.warn("%d strings look like Japanese and are left out; --set charset=shift-jis reads them", japanese)
	}
	s.keepEarlier(found)
	return found, nil
}

func (f *Found) warn(format string, args ...any) {
	f.Warnings = append(f.Warnings, fmt.Sprintf(format, args...))
}

// gather adds the results at and below a visit, and returns how many strings look like Japanese.
func (f *Found) gather(v *visit) (japanese int) {
	for _, l := range v.literals {
		s := String{Path: v.path, Offset: l.Offset, Text: l.Text, Room: l.Room, Padded: l.Padded, Signed: v.signed, UsedBy: l.Users}
		f.Strings = append(f.Strings, s)
	}
	f.Warnings = append(f.Warnings, v.warnings...)
	if v.err != nil {
		f.Errs = append(f.Errs, v.err)
	}
	japanese = v.japanese
	for _, below := range v.below {
		japanese += f.gather(below)
	}
	return japanese
}

// task searches one file or folder. named says that it is the one that the user gave.
func (s *search) task(n *tree.Node, v *visit, named bool) tree.Task {
	return tree.Task{Done: n.Release, Run: func() (below []tree.Task) {
		path, r := pathBelow(s.base, n), &reading{ctx: s.ctx}
		if !named && (s.Filter.Excludes(path) || n.Owner() != nil) {
			return nil
		}
		if !n.IsContainer() {
			if named || n.MayHideFiles() || isUnknown(n) && s.Filter.Includes(path) {
				s.read(r, n, v)
			}
			return nil
		}
		children, err := n.Children()
		v.warnings, v.err = n.LeftOutWarnings(), n.Fail(err)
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

// isUnknown is also true of a picture or a sound whose format is a mere guess.
func isUnknown(n *tree.Node) bool {
	identity := n.Identify()
	return identity.Format == nil || identity.Score <= format.Guess && !identity.Chosen && identity.Format.Parts != nil
}

func (s *search) read(r *reading, n *tree.Node, v *visit) {
	found, err := r.literalsOf(n, s.characters)
	if most := mostInSearch(n); s.count.Add(int64(len(found))) > int64(most) {
		s.stop(fault.OverLimit("its files have more than %d strings in all", most))
		return
	}
	v.path = pathBelow(s.base, n)
	v.literals = found
	v.signed = len(found) > 0 && isSigned(n.Parent())
	v.err = n.Fail(err)
	// The console's own folder has Japanese on every disc.
	if s.shiftJIS != nil && isProgram(n.Parent()) && !strings.Contains("/"+strings.ToLower(v.path), "/system/") {
		found, _ = r.literalsOf(n, s.shiftJIS) // any error is the one above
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
