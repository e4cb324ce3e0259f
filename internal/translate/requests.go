package translate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/trowel/trowel/internal/analysis/charset"
	"github.com/trowel/trowel/internal/analysis/literals"
	"github.com/trowel/trowel/internal/edit"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/tree"
)

// A translating is the making of edits from one catalogue.
type translating struct {
	reading
	Catalogue
	characters *charset.Table // of the game's own strings
	writeAs    string         // the character set of the translations
	refused    edit.Refusals
}

// Requests returns the edits that a catalogue's translations come to. If any string is refused, the error is edit.Refusals.
func Requests(ctx context.Context, source *tree.Node, c Catalogue) (requests []edit.Request, err error) {
	named := namedCharset(source.Settings())
	t := &translating{reading: reading{ctx: ctx}, Catalogue: c, writeAs: cmp.Or(named, c.Charset, ascii)}
	t.Name = cmp.Or(c.Name, "the catalogue")
	if t.characters, err = newCharset(cmp.Or(c.Charset, named, ascii)); err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name, err)
	}
	base := baseOf(source)
	ready := rebased(base, slices.DeleteFunc(slices.Clone(c.Strings), String.staysAsItIs))
	byPath := make(map[string][]String)
	for _, s := range ready {
		byPath[s.Path] = append(byPath[s.Path], s)
	}
	for _, path := range pathsOf(ready) {
		request, err := t.request(base, path, byPath[path])
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if err != nil {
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

func (s String) staysAsItIs() bool {
	return s.Translation == "" || s.Fuzzy || s.Obsolete || s.Translation == s.Text
}

func (t *translating) refuse(path string, err error) {
	t.refused = append(t.refused, edit.Change{Path: path, Action: edit.Replace, From: []string{t.Name}, Err: err})
}

// request returns the edit of one file. It notes the strings that it refuses, and its error is about the whole file.
func (t *translating) request(base *tree.Node, path string, list []String) (none edit.Request, err error) {
	file, err := base.Resolve(path)
	if err != nil {
		return none, fmt.Errorf("%w; the catalogue was made from %s", err, cmp.Or(t.Game, "another source"))
	}
	if file.IsFolder() || file.IsPart() {
		return none, file.Fail(fault.Unsupported("it is no file"))
	}
	found, err := t.literalsOf(file, t.characters)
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
	old, there, err := literalAt(file.Reader(), s, t.characters)
	if err != nil {
		return nil, err
	}
	if !there {
		return nil, fault.DoesNotFit(
			"the file does not have %.60q there; the catalogue is of another source, or this one is translated already", s.Text)
	}
	i := sort.Search(len(found), func(i int) bool { return found[i].Offset >= s.Offset })
	if i < len(found) && found[i].Offset == s.Offset && found[i].Text == s.Text {
		old = found[i] // which knows the room from its neighbours too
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
