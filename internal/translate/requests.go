package translate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/trowel/trowel/internal/analysis/literals"
	"github.com/trowel/trowel/internal/edit"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/tree"
)

// A translating is the making of edits from one catalogue.
type translating struct {
	reading
	Catalogue
	charset *literals.Charset // of the game's own strings
	writeAs string
	refused edit.Refusals
}

// Requests returns the edits that a catalogue's translations come to. If any string is refused, the error is edit.Refusals.
func Requests(ctx context.Context, source *tree.Node, c Catalogue) (requests []edit.Request, err error) {
	named := namedCharset(source.Settings())
	t := &translating{reading: reading{ctx: ctx}, Catalogue: c, writeAs: cmp.Or(named, c.Charset, ascii)}
	t.Name = cmp.Or(c.Name, "the catalogue")
	if t.charset, err = newCharset(cmp.Or(c.Charset, named, ascii)); err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	var paths []string
	byPath := make(map[string][]String)
	for _, s := range c.Strings {
		if s.Translation == "" || s.Fuzzy || s.Obsolete || s.Translation == s.Text {
			continue
		}
		if byPath[s.Path] = append(byPath[s.Path], s); len(byPath[s.Path]) == 1 {
			paths = append(paths, s.Path)
		}
	}
	base, above := rebased(baseOf(source), paths)
	for _, path := range paths {
		request, err := t.request(base, strings.TrimPrefix(path, above), byPath[path])
		if ctx.Err() != nil {
			return nil, ctx.Err()
		} else if err != nil {
			t.refuse(path, fmt.Errorf("%s, line %d: %w", t.Name, byPath[path][0].Line, err))
		}
		request.Settings = source.Settings()
		requests = append(requests, request)
	}
	if t.refused != nil {
		return nil, t.refused
	}
	return requests, nil
}

// discInPlace matches the start of a place that lies on a disc in a zip or a folder.
var discInPlace = regexp.MustCompile(`(?i)^.*?\.(cue|chd|iso|bin|img)/`)

// rebased lets a catalogue of a zipped disc fit the bare one, and the reverse. It returns where the places count from,
// and what to leave off their start. Each string is still checked at its place.
func rebased(base *tree.Node, paths []string) (from *tree.Node, above string) {
	resolves := func(path string) bool {
		_, err := base.Resolve(path)
		return err == nil
	}
	if len(paths) == 0 || slices.ContainsFunc(paths, resolves) {
		return base, ""
	}
	from = cmp.Or(base.LoneDisc(), base)
	above = discInPlace.FindString(paths[0])
	onOneDisc := !slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, above) })
	if !from.IsDisc() || !onOneDisc {
		return from, ""
	}
	if _, err := from.Resolve(paths[0]); err == nil {
		return from, ""
	}
	return from, above
}

func (t *translating) refuse(path string, err error) {
	t.refused = append(t.refused, edit.Change{Path: path, Action: edit.Replace, From: []string{t.Name}, Err: err})
}

func (t *translating) request(base *tree.Node, path string, list []String) (none edit.Request, err error) {
	file, err := base.Resolve(path)
	if err != nil {
		return none, fmt.Errorf("%w; the catalogue was made from %s", err, cmp.Or(t.Game, "another source"))
	} else if file.IsFolder() || file.IsPart() {
		return none, file.Fail(fault.Unsupported("it is no file"))
	}
	found, err := t.literalsOf(file, t.charset)
	if err != nil {
		return none, file.Fail(err)
	}
	slices.SortStableFunc(list, func(a, b String) int { return cmp.Compare(a.Offset, b.Offset) })
	changed := changedFile{ReaderAt: file.Reader()}
	for _, s := range list {
		data, err := t.bytesOf(file, s, found)
		if err == nil && s.Offset < changed.end() {
			err = errors.New("another entry changes the same bytes")
		}
		if err != nil {
			t.refuse(file.Path(), fmt.Errorf("%s@%#x: %.60q%s: %w", file.Path(), s.Offset, s.Translation, t.lineOf(s), err))
			continue
		}
		changed.changes = append(changed.changes, change{s.Offset, data})
	}
	request := edit.Replacing(file, file.Tree().OpenReader(t.Name, changed, file.Size()), true, nil)
	request.From = []string{t.Name}
	request.Notes = []string{fmt.Sprintf("strings translated: %d", len(list))}
	return request, nil
}

func (t *translating) lineOf(s String) string {
	if s.Line == 0 {
		return ""
	}
	return fmt.Sprintf(" (%s, line %d)", t.Name, s.Line)
}

// bytesOf returns what takes the place of a string. The room is the file's own, whatever the catalogue says.
func (t *translating) bytesOf(file *tree.Node, s String, found []literals.Literal) ([]byte, error) {
	old, there, err := literalAt(file.Reader(), s, t.charset)
	if err != nil {
		return nil, err
	} else if !there {
		return nil, fault.DoesNotFit("the file does not have %.60q there; the catalogue is of another source, or this one is translated already", s.Text)
	}
	i := sort.Search(len(found), func(i int) bool { return found[i].Offset >= s.Offset })
	if i < len(found) && found[i].Offset == s.Offset && found[i].Text == s.Text {
		old = found[i]
	}
	data, lacking := encode(s.Translation, t.writeAs)
	var reasons []string
	for _, err := range []error{lacking, checkConversions(s.Text, s.Translation)} {
		if err != nil {
			reasons = append(reasons, err.Error())
		}
	}
	if len(data) > old.Room {
		reasons = append(reasons, fmt.Sprintf("it takes %d bytes", len(data)))
	}
	if reasons != nil {
		return nil, fault.DoesNotFit("%s; the room is %d bytes", strings.Join(reasons, "; "), old.Room)
	}
	fill := []byte{0}
	if old.Padded {
		fill = []byte{' '}
	}
	return append(data, bytes.Repeat(fill, old.Room-len(data))...), nil
}

// A changedFile is a file of any size with a few other bytes, in the order of their offsets.
type changedFile struct {
	io.ReaderAt
	changes []change
}

type change struct {
	at   int64
	data []byte
}

func (c change) end() int64 { return c.at + int64(len(c.data)) }

func (f changedFile) end() int64 {
	if len(f.changes) == 0 {
		return 0
	}
	return f.changes[len(f.changes)-1].end()
}

func (f changedFile) ReadAt(p []byte, at int64) (int, error) {
	n, err := f.ReaderAt.ReadAt(p, at)
	first := sort.Search(len(f.changes), func(i int) bool { return f.changes[i].end() > at })
	for _, c := range f.changes[first:] {
		if c.at >= at+int64(n) {
			break
		}
		copy(p[max(c.at-at, 0):n], c.data[max(at-c.at, 0):])
	}
	return n, err
}
