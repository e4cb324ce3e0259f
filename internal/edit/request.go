package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// A Request asks for one change.
type Request struct {
	Action Action
	// File is a node of the Set's Root: what is replaced or removed, or the folder or container that gains a file.
	File *tree.Node
	// NewPath holds the names, below File, of what is added.
	NewPath []string
	// Raw is bytes that go in as they are. Otherwise File is encoded with the edits of its Parts.
	Raw   *tree.Node
	Parts []format.Edit
	From  []string
	// Notes tell how Raw was made.
	Notes []string
	// Settings overrule those under which File is read.
	Settings format.Settings
	// Err says that the request is already known to be impossible.
	Err error
}

// Replacing asks for the content of another file in the place of a file or a part.
func Replacing(asset, with *tree.Node, raw bool, settings format.Settings) Request {
	r := Request{Action: Replace, File: asset, From: []string{with.Path()}, Settings: settings}
	if asset.IsPart() {
		r.File = asset.Parent()
	}
	switch {
	case asset.IsFolder():
		r.Err = fault.Unsupported("a folder cannot be replaced; name a file in it")
	case raw && (asset.IsPart() || with.IsFolder() || with.IsPart()):
		r.Err = errNoBytes
	case raw:
		r.Raw = with
	case !asset.IsPart() && !needsEncoding(asset, with):
		r.Raw, r.Err = with, CheckSameFormat(asset, with)
	default:
		if r.Err = CheckEncodes(r.File); r.Err == nil {
			r.Parts, r.Err = editsFor(r.File, asset, with, importer.Importer{Settings: settings})
		}
	}
	return r
}

var errNoBytes = fault.Unsupported("a part or a folder has no bytes of its own")

// Adding asks for a new file, or a folder with all that it holds, at a slash-separated path below a node.
func Adding(below *tree.Node, path string, with *tree.Node, settings format.Settings) []Request {
	r := Request{Action: Add, File: below, Raw: with, From: []string{with.Path()}, Settings: settings}
	for name := range strings.SplitSeq(path, "/") {
		if name == ".." {
			r.Err = fault.Unsupported("a new file's path cannot lead upwards")
		}
		if child := r.File.Child(name); child != nil && len(r.NewPath) == 0 {
			r.File = child
		} else if name != "" && name != "." {
			r.NewPath = append(r.NewPath, name)
		}
	}
	merges := len(r.NewPath) == 0 && with.IsFolder() && r.File.IsContainer()
	switch {
	case merges:
		return merging(r, with)
	case len(r.NewPath) == 0:
		r.Err = errors.New("it is there already; replace it, or remove it first")
	case !r.File.IsContainer():
		r.Err = fault.Unsupported("%s is no folder or container", r.File.Name())
	case with.IsPart():
		r.Err = errNoBytes
	}
	if r.Err != nil || !with.IsFolder() {
		return []Request{r}
	}
	members, err := membersOf(with, nil, importer.Importer{Settings: settings})
	r.Err = err
	requests := []Request{r}
	for _, member := range members {
		inside := r
		inside.NewPath = slices.Concat(r.NewPath, member.path)
		inside.Raw = member.node
		inside.From = []string{member.node.Path()}
		inside.Err = nil
		requests = append(requests, inside)
	}
	return requests
}

// merging asks for all that a folder holds to go into one that is there.
func merging(into Request, folder *tree.Node) (requests []Request) {
	members, err := membersOf(folder, nil, importer.Importer{Settings: into.Settings})
	for _, member := range members {
		if len(member.path) == 1 {
			requests = append(requests, Adding(into.File, member.path[0], member.node, into.Settings)...)
		}
	}
	if err != nil || len(requests) == 0 {
		into.Err = cmp.Or(err, fmt.Errorf("it is there already, and %s holds nothing to add", folder.Path()))
		return []Request{into}
	}
	return requests
}

// Removing asks for a file or a folder to be left out.
func Removing(n *tree.Node, settings format.Settings) Request {
	r := Request{Action: Remove, File: n, Settings: settings}
	switch {
	case n.IsPart():
		r.Err = fault.Unsupported("a part cannot be removed; name a file or a folder")
	case n.Parent() == nil:
		r.Err = fault.Unsupported("the source itself cannot be removed; name a file in it")
	}
	return r
}

// Path returns that of the file which the request changes or makes.
func (r Request) Path() string {
	return strings.Join(slices.Concat([]string{r.File.Path()}, r.NewPath), "/")
}

// CheckEncodes refuses a file that no edit can be written to.
func CheckEncodes(n *tree.Node) error {
	if f := n.Identify().Format; f == nil || f.Write.Encode == nil {
		return fault.Unsupported("Trowel cannot write the format %s; undo the edit, or put in a file of that format with `trowel replace --raw`",
			n.Identify().ID())
	}
	return n.Err()
}

// CheckSameFormat refuses bytes that the game could not read in the place of a file's own.
func CheckSameFormat(n, with *tree.Node) error {
	old, given := n.Identify(), with.Identify()
	if given.Err != nil {
		return with.Fail(given.Err)
	}
	// Some formats are known only by their place in a container, or their name.
	placed := old.Format != nil && (old.Chosen || old.Score < format.Certain) && given.Score < format.Certain
	if old.Format == given.Format || placed && readsAs(with, n) {
		return nil
	}
	return fault.Unsupported("its format is %s, and that of %s is %s; `trowel replace --raw` puts the bytes in all the same", old.ID(), with.Name(), given.ID())
}

// readsAs reports whether a file, put in the place of another, is still of that format and whole.
func readsAs(file, old *tree.Node) bool {
	content := file.Member()
	tried := old.Overlaid(&tree.Overlay{Content: &content})
	if _, err := tried.Describe(); err != nil || tried.Identify().Format != old.Identify().Format {
		return false
	}
	parts, err := tried.Parts(tried.Source())
	for i := 0; i < len(parts) && err == nil; i++ {
		_, err = parts[i].Decode()
	}
	return err == nil
}

// needsEncoding tells an edit from bytes that are meant to go in as they are.
func needsEncoding(n, with *tree.Node) bool {
	old, given := n.Identify().Format, with.Identify().Format
	givenText := given != nil && given.Kind == media.KindText
	switch {
	case with.IsFolder() || with.IsPart():
		return true
	case old != nil && old.Everyday:
		return old.Write.Encode != nil && given != old
	case old == nil || old.Parts == nil && old.Targets == nil:
		return false
	case old.Kind == media.KindText && givenText:
		data, _ := with.Source().Bytes()
		return old != given || utf8.Valid(data) && utf8.RuneCount(data) < len(data)
	case old == given:
		return old.Kind == media.KindSound && old.Write.Encode != nil && !codedAlike(n, with)
	case importer.IsMedia(with.Name()) || with.Size() == 0 && old.Kind != media.KindText:
		return true
	case old.Kind == media.KindText && with.Source().HasEnding(".txt"): // even if it is empty, or does not look like text
		return true
	case givenText:
		return old.Write.Editable != nil || old.Kind == media.KindModel || importer.IsSheetIndex(with)
	}
	return given != nil && (given.Everyday || given.Kind == old.Kind && old.Write.Encode != nil)
}

// codedAlike is false where an editor has saved a sound in the game's format, but not in its codec.
func codedAlike(a, b *tree.Node) bool {
	then, _ := a.Describe()
	now, _ := b.Describe()
	return !slices.ContainsFunc([]string{"codec", "rate", "channels"}, func(fact string) bool { return then.Facts[fact] != now.Facts[fact] })
}

func editsFor(file, asset, with *tree.Node, im importer.Importer) ([]format.Edit, error) {
	parts, err := file.Parts(file.Source())
	var name string
	if asset.IsPart() {
		name = asset.Name()
	}
	switch i := slices.IndexFunc(parts, func(p format.Part) bool { return p.Name == name || len(parts) == 1 }); {
	case i >= 0:
		return []format.Edit{im.LikePart(im.Given(i, with), parts[i])}, nil
	case file.Identify().Format.Targets != nil:
		return []format.Edit{im.Given(format.WholeFile, with)}, nil
	case len(parts) == 0:
		return nil, fault.Join(err, fault.Unsupported("it has no part to replace"))
	}
	return nil, fmt.Errorf("it has %d parts; name one, such as %s/%s", len(parts), file.Path(), parts[0].Name)
}
