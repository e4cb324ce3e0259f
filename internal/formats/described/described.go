// Package described makes formats of descriptions: short Starlark files, whose language docs/descriptions.md gives.
//
// A description runs in two ways. To list a file, its numbers are Starlark's own. To write one back, it runs again
// with numbers that remember their fields, and what is then written is checked by a run of the first kind.
package described

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/syntax"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/audio"
	"github.com/trowel/trowel/internal/formats/threedo/cel"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// MaxText is the most bytes that a description may have.
const MaxText = 256 << 10

type description struct {
	header
	file       string
	read, fits *starlark.Function // fits may be nil
	// finish sets the two functions, if that has been put off. It may be nil.
	finish func()
}

// Load makes a format of a description's text. file is what its errors call it.
func Load(file string, text []byte) (f *format.Format, err error) {
	defer fault.Guard(&err)
	if len(text) > MaxText {
		return nil, fmt.Errorf("%s: a description has at most %d bytes", file, MaxText)
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	d := &description{file: file}
	uses, err := d.define(text)
	if err != nil {
		return nil, err
	}
	f = d.descriptor(func(name string) bool { return uses[name] })
	f.Revision = revisionOf(text)
	return f, nil
}

func revisionOf(text []byte) string { return fmt.Sprintf("%016x", xxh3.Hash(text)) }

// compile also returns the names of the functions that the text calls or passes on.
func compile(file string, text []byte) (*starlark.Program, map[string]bool, error) {
	options := &syntax.FileOptions{While: true, Recursion: true}
	tree, err := options.Parse(file, text, 0)
	if mistake, ok := errors.AsType[syntax.Error](err); ok && strings.HasPrefix(mistake.Msg, "non-ASCII") {
		// Starlark's own advice is \u00FF, which gives two other bytes.
		return nil, nil, fmt.Errorf(`%s: a byte above 127 needs a b before the quotes, as in b"\xFF"`, mistake.Pos)
	} else if err != nil {
		return nil, nil, err
	}
	if err := rewrite(tree); err != nil {
		return nil, nil, err
	}
	uses := make(map[string]bool)
	program, err := starlark.FileProgram(tree, func(name string) bool {
		uses[name] = true
		return predeclared().Has(name)
	})
	if list, ok := errors.AsType[resolve.ErrorList](err); ok {
		err = list[0]
	}
	return program, uses, err
}

// runTopLevel has the text call format, and returns what it defines and the names that it uses.
func (d *description) runTopLevel(text []byte) (starlark.StringDict, map[string]bool, error) {
	program, uses, err := compile(d.file, text)
	if err != nil {
		return nil, nil, err
	}
	r := newRun(d, nil, false)
	globals, err := program.Init(r.thread, predeclared())
	for _, value := range globals { // freezing goes through all of each
		err = cmp.Or(err, r.spend(r.printedSize(value)))
	}
	if err != nil {
		return nil, nil, r.explain(err)
	}
	globals.Freeze()
	return globals, uses, nil
}

func (d *description) define(text []byte) (uses map[string]bool, err error) {
	globals, uses, err := d.runTopLevel(text)
	if err != nil {
		return nil, err
	}
	d.read, _ = globals["read"].(*starlark.Function)
	d.fits, _ = globals["fits"].(*starlark.Function)
	switch {
	case d.id == "":
		return nil, fmt.Errorf(`%s:1: a description starts with a line such as format("my-pack", magic="PACK")`, d.file)
	case d.read == nil:
		return nil, fmt.Errorf("%s:1: a description needs a function `def read(f):`", d.file)
	}
	for _, function := range []*starlark.Function{d.read, d.fits} {
		if function != nil && function.NumParams() != 1 {
			return nil, fmt.Errorf("%s: %s takes one parameter, the file", function.Position(), function.Name())
		}
	}
	return uses, nil
}

func (d *description) descriptor(uses func(name string) bool) *format.Format {
	f := &format.Format{ID: d.id, Title: d.title, Kind: media.KindOther, Evidence: format.Documented, Probe: d.probe, Describe: d.facts}
	for _, giver := range []struct {
		name    string
		kind    media.Kind
		options []format.Option
	}{
		{"table", media.KindTable, nil},
		{"text", media.KindText, []format.Option{charsetOption}},
		{"sound", media.KindSound, append([]format.Option{format.CuesOption}, audio.EncodeOptions...)},
		{"palette", media.KindImage, []format.Option{fit.Reduce}},
		{"picture", media.KindImage, []format.Option{fit.Reduce}},
		{"cel", media.KindImage, cel.Format.Options},
	} {
		if !uses(giver.name) {
			continue
		}
		f.Kind, f.Parts = giver.kind, d.parts
		if giver.kind != media.KindTable {
			f.Write.Encode = d.writeParts
		}
		for _, option := range giver.options {
			if !slices.ContainsFunc(f.Options, func(o format.Option) bool { return o.Key == option.Key }) {
				f.Options = append(f.Options, option)
			}
		}
	}
	if uses("unknown") {
		f.Options = append(f.Options, format.UnknownOption)
	}
	if uses("member") {
		f.Kind, f.Members, f.MembersAndFacts = media.KindArchive, d.members, d.membersAndFacts
		f.Write.Container = format.ReplacingOnly(d.writeMembers)
	}
	return f
}

func (d *description) probe(src *format.Source) format.Match {
	if !d.hasMagic(src) || !d.hasName(src) {
		return format.Match{}
	}
	d.prepare()
	singledOut := len(d.magics)+len(d.names) > 0
	if !singledOut && d.fits == nil {
		return format.NearMiss("%s has no magic, names or fits(f), so it reads only what --format %s is given", d.file, d.id)
	}
	if d.fits != nil {
		switch verdict, err := newRun(d, src, false).call(d.fits); {
		case errors.Is(err, fault.ErrDamaged) && !singledOut: // any file may be too short for a test
			return format.Match{}
		case isMistake(err) && singledOut:
			return format.Match{Score: format.Generic} // so that reading it reports the mistake
		case err != nil:
			return format.NearMiss("%v", err)
		case verdict == starlark.None:
			return format.NearMiss("%s: fits returned nothing; end it with `return True`", d.fits.Position())
		case !bool(verdict.Truth()):
			return format.Match{}
		}
	}
	if len(d.magics) > 0 || len(d.names) > 0 && d.fits != nil {
		return format.Match{Score: format.Certain}
	}
	return format.Match{Score: format.Likely}
}

// isMistake reports whether an error is the description's own, and not the file's.
func isMistake(err error) bool {
	return err != nil && !errors.Is(err, fault.ErrDamaged) && !errors.Is(err, fault.ErrLimit)
}

func (d *description) hasMagic(src *format.Source) bool {
	return len(d.magics) == 0 || slices.ContainsFunc(d.magics, func(magic string) bool { return src.Has(d.magicAt, magic) })
}

func (d *description) hasName(src *format.Source) bool {
	if len(d.names) == 0 {
		return true
	}
	name := strings.ToLower(src.Name())
	return slices.ContainsFunc(d.names, func(pattern string) bool {
		// Every member of every archive comes here, and most fail on the pattern's plain end.
		if !strings.HasSuffix(name, pattern[strings.LastIndexAny(pattern, `*?]\`)+1:]) {
			return false
		}
		matches, _ := path.Match(pattern, name) // format has checked the pattern
		return matches
	})
}

func (d *description) prepare() {
	if d.finish != nil {
		d.finish()
	}
}

// list runs read. With an error, the run holds what was given until then.
func (d *description) list(src *format.Source, tracked bool) (*run, error) {
	d.prepare()
	r := newRun(d, src, tracked)
	if d.fits != nil {
		if _, err := newRun(d, src, false).call(d.fits); isMistake(err) {
			return r, err
		}
	}
	_, err := r.call(d.read)
	return r, err
}

func (d *description) facts(src *format.Source) (format.Facts, error) {
	r, err := d.list(src, false)
	return r.allFacts(), err
}

func (r *run) allFacts() format.Facts {
	if len(r.members) > 0 {
		r.facts["members"] = len(r.members)
	}
	if len(r.parts) > 0 {
		r.facts["parts"] = len(r.parts)
	}
	return r.facts
}

func (d *description) members(src *format.Source) ([]format.Member, error) {
	members, _, err := d.membersAndFacts(src)
	return members, err
}

func (d *description) membersAndFacts(src *format.Source) ([]format.Member, format.Facts, error) {
	r, err := d.list(src, false)
	if errors.Is(err, fault.ErrLimit) { // what a runaway loop gave is not worth listing
		return nil, nil, err
	}
	members := make([]format.Member, len(r.members))
	for i, m := range r.members {
		members[i] = m.listed()
	}
	return members, r.allFacts(), err
}

func (d *description) parts(src *format.Source) ([]format.Part, error) {
	r, err := d.list(src, false)
	parts := make([]format.Part, len(r.parts))
	for i, p := range r.parts {
		parts[i] = p.listed()
		if p.name == "" && len(parts)+len(r.members) > 1 {
			parts[i].Name = numberedPart(i)
		}
	}
	return parts, err
}

// Members and parts that have no names are numbered as those of other formats are.
func numberedMember(index int) string { return fmt.Sprintf("%03d", index) }
func numberedPart(index int) string   { return fmt.Sprintf("%04d", index) }
