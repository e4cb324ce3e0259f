package edit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/internal/tree"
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
	// Notes tell how Raw was made, or why File is encoded.
	Notes []string
	// Settings overrule those under which File is read.
	Settings format.Settings
	// Err says that the request is already known to be impossible.
	Err error

	amended []byte // what goes in for Raw, if that is a text with other line ends than its original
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
	case !asset.IsPart() && !needsEncoding(asset, with, settings):
		r.Raw, r.Err = with, checkSameFormat(asset, with)
		if r.Err == nil {
			r.keepLineEnds()
		}
	default:
		if r.Err = CheckEncodes(r.File); r.Err == nil {
			r.Parts, r.Err = editsFor(r.File, asset, with, importer.Importer{Settings: settings})
			r.Notes = whyEncoded(asset, with, settings)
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
	case len(r.NewPath) > 1 && r.Err == nil:
		r.Err = checkNotMeantForDisc(r)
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

// checkNotMeantForDisc refuses to make a folder beside a zipped disc that has one of that name.
func checkNotMeantForDisc(r Request) error {
	disc := r.File.LoneDisc()
	if disc == nil || disc.Child(r.NewPath[0]) == nil {
		return nil
	}
	meant := disc.Path() + "/" + strings.Join(r.NewPath, "/")
	return fmt.Errorf("%s lies in the disc, and not beside it; give the path as %s", r.NewPath[0], meant)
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
