package edit

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/internal/tree"
)

// chooseRoot returns what an output of this name stands for, and whether that comes out as a folder.
func chooseRoot(root *tree.Node, out Output) (chosen *tree.Node, isFolder bool, err error) {
	if isPatch(out.Path) {
		chosen, err = patchedFile(root)
		return chosen, false, err
	}
	promised := promisedBy(root.Tree(), out.Path)
	replaced := root.Overlay().HasContent() && !root.Overlay().ChangesChildren()
	if !root.IsFolder() && (shapeOf(root) != format.Folder || replaced) {
		return root, false, checkName(root.Tree(), root.Identify().Format, root.Name(), out)
	}
	only := onlyFile(root, out)
	if promised != nil && promised.Write.Shape == format.Folder || namedLikeZip(out, root, only) {
		return nil, false, fmt.Errorf("%s: what is rebuilt comes out unzipped; name a folder, or the disc itself",
			names.Printable(out.Path))
	}
	if only != nil {
		return only, false, checkName(root.Tree(), only.Identify().Format, only.Name(), out)
	}
	if promised.IsDisc() && !out.namesFolder() {
		return nil, false, fmt.Errorf("%s is named like a disc, and %s comes out as a folder, as %s; "+
			"name a folder, or give the disc itself as the source", names.Printable(out.Path), root.Path(), whyNoDisc(root))
	}
	return root, true, checkEnding(nil, "", out)
}

// namedLikeZip reports whether the output has a zip's own ending, such as .exe or .pk3, and its only file has another.
func namedLikeZip(out Output, zip, only *tree.Node) bool {
	ending := filepath.Ext(out.Path)
	hasIt := func(n *tree.Node) bool { return n != nil && strings.EqualFold(path.Ext(n.Name()), ending) }
	return ending != "" && !zip.IsFolder() && !out.namesFolder() && hasIt(zip) && !hasIt(only)
}

func whyNoDisc(root *tree.Node) string {
	if root.IsFolder() {
		return "it is one"
	}
	return "the edits do not all lie in one disc in it"
}

// promisedBy returns the format whose ending a name has, or nil.
func promisedBy(t *tree.Tree, name string) *format.Format {
	for _, f := range t.Config().Formats {
		if slices.Contains(f.Endings, strings.ToLower(filepath.Ext(name))) {
			return f
		}
	}
	return nil
}

// onlyFile returns the disc or file of a zip that the output is named like, if it holds all the edits.
func onlyFile(zip *tree.Node, out Output) *tree.Node {
	ending := filepath.Ext(out.Path)
	if zip.IsFolder() || ending == "" || out.namesFolder() {
		return nil
	}
	files := looseFiles(zip)
	if len(files) > 1 { // such as a disc and its notes
		files = slices.DeleteFunc(files, func(n *tree.Node) bool {
			bothDiscs := promisedBy(zip.Tree(), out.Path).IsDisc() && n.IsDisc()
			return !strings.EqualFold(path.Ext(n.Name()), ending) && !bothDiscs
		})
	}
	if len(files) != 1 || !holdsAllEdits(files[0]) {
		return nil
	}
	return files[0]
}

// holdsAllEdits reports whether nothing beside a file is edited, in any of the folders above it.
func holdsAllEdits(file *tree.Node) bool {
	for n := file; n.Parent() != nil; n = n.Parent() {
		around := n.Parent().Overlay()
		if around.ChangesChildren() && (len(around.Below)+len(around.Added) > 1 || n.Overlay() == nil) {
			return false
		}
	}
	return true
}

// looseFiles lists a zip at every depth, without the tracks that a cue sheet stands for.
func looseFiles(in *tree.Node) (files []*tree.Node) {
	children, _ := in.Children()
	for _, child := range children {
		if child.IsFolder() || shapeOf(child) == format.Folder {
			files = append(files, looseFiles(child)...)
		} else if child.Owner() == nil && !importer.IsClutter(child.Name()) {
			files = append(files, child)
		}
	}
	return files
}
