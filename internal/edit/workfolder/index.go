package workfolder

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/convert"
	"github.com/trowel/trowel/internal/edit"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// An index is the files of a work folder. It finds an output under the names that editors and file systems give it.
type index struct {
	Options
	recorded map[string]bool // the names of all outputs
	folded   map[string]bool // the same, folded
	// byName holds the files that have an output's very name, and others those that do not.
	byName map[string]*tree.Node
	others []*tree.Node
	// byAlias holds the others by their folded path, both with and without its ending.
	byAlias map[string][]*tree.Node
	names   map[*tree.Node]string
	taken   map[*tree.Node]bool
	linked  map[string]bool // the paths of the files that edited models name
	// textStems holds the stem of each output that is text.
	textStems map[string]bool
	// documents holds a word processor's files by their folded path without its ending.
	documents map[string]*tree.Node
	// unexported holds those that lie beside a text of their name, which has no edit.
	unexported []*tree.Node
}

func newIndex(dir *tree.Node, manifest *convert.Manifest, im importer.Importer, options Options) (*index, error) {
	x := &index{
		Options:   options,
		recorded:  make(map[string]bool),
		folded:    make(map[string]bool),
		byName:    make(map[string]*tree.Node),
		byAlias:   make(map[string][]*tree.Node),
		names:     make(map[*tree.Node]string),
		taken:     make(map[*tree.Node]bool),
		linked:    make(map[string]bool),
		textStems: make(map[string]bool),
		documents: make(map[string]*tree.Node),
	}
	x.record(convert.ManifestName)
	needed := make(map[string]bool) // folders
	for _, asset := range manifest.All() {
		for i, output := range asset.Outputs {
			x.record(output)
			for above := path.Dir(output); above != "." && above != "/" && !needed[above]; above = path.Dir(above) {
				needed[above] = true
			}
			if isText(asset.Made[i]) {
				x.textStems[stemOf(output)] = true
			}
		}
	}
	return x, x.add(dir, "", needed, im)
}

func (x *index) record(output string) {
	x.recorded[output] = true
	x.folded[names.Fold(output)] = true
}

func (x *index) add(folder *tree.Node, at string, needed map[string]bool, im importer.Importer) error {
	children, err := im.Children(folder)
	for i := 0; i < len(children) && err == nil; i++ {
		child := children[i]
		name := path.Join(at, child.OwnName())
		x.names[child] = name
		switch {
		case x.recorded[name] && !child.IsFolder():
			x.byName[name] = child
		case importer.IsDocument(name) && !child.IsFolder() && !x.excludes(child):
			x.documents[names.Fold(withoutEnding(name))] = child
		case !needed[name] && x.passesOver(child):
		case child.IsFolder():
			err = x.add(child, name, needed, im)
		default:
			x.others = append(x.others, child)
			for _, alias := range slices.Compact([]string{names.Fold(name), names.Fold(withoutEnding(name))}) {
				x.byAlias[alias] = append(x.byAlias[alias], child)
			}
		}
	}
	return err
}

func (x *index) passesOver(n *tree.Node) bool {
	isBesides := func(other string) bool { return hostfs.SameFile(n.HostPath(), other) }
	isSideFile := !n.IsFolder() && importer.IsSideFile(n.Name())
	return importer.IsClutter(n.Name()) || isSideFile || x.excludes(n) || slices.ContainsFunc(x.Besides, isBesides)
}

func (x *index) excludes(n *tree.Node) bool { return x.Exclude.Excludes(x.names[n]) }

func withoutEnding(name string) string { return strings.TrimSuffix(name, path.Ext(name)) }

// stemOf drops the folders and endings of a name, and what copies and translations add to it, as in "intro_fr".
func stemOf(name string) string {
	base := path.Base(names.Fold(name))
	if end := strings.IndexAny(base, ". _-("); end > 0 {
		return base[:end]
	}
	return base
}

func isText(made convert.Made) bool {
	return made.Kind != media.KindImage && made.Kind != media.KindSound && made.Kind != media.KindMovie
}

func holdsText(n *tree.Node) bool {
	f := n.Identify().Format
	return f != nil && f.Kind == media.KindText || f == nil && n.Source().HasEnding(".txt")
}

// take returns the files that stand for an output: "a.cel.png" itself, "A.CEL.PNG", "a.cel.bmp", "a.cel.png.bmp" or "a.cel".
func (x *index) take(output string, made convert.Made) (files []*tree.Node) {
	if exact := x.byName[output]; exact != nil {
		files = append(files, exact)
	}
	whole := names.Fold(output)
	candidates := x.byAlias[whole]
	if made.Target != convert.Copied || made.Kind == media.KindSound {
		candidates = slices.Concat(candidates, x.byAlias[withoutEnding(whole)])
	}
	for _, file := range candidates {
		sameName := names.Fold(x.names[file]) == whole
		if !slices.Contains(files, file) && (sameName || !x.isOtherOutput(file) && x.fits(file, output, made)) {
			files = append(files, file)
			x.taken[file] = true
		}
	}
	return files
}

// isOtherOutput reports whether a file is an output whose name has only changed its letter case or Unicode form.
func (x *index) isOtherOutput(file *tree.Node) bool { return x.folded[names.Fold(x.names[file])] }

// fits tells a file that is an output in another format from one that only shares its name, as a note on a picture may.
func (x *index) fits(file *tree.Node, output string, made convert.Made) bool {
	f := file.Identify().Format
	switch {
	case made.Kind == media.KindModel:
		return strings.EqualFold(path.Ext(output), ".json") || importer.IsMedia(output) && !strings.EqualFold(path.Ext(output), ".png")
	case importer.IsMedia(output) && !strings.EqualFold(path.Ext(output), ".tmj"):
		return !holdsText(file) && (f == nil || f.Kind == made.Kind || made.Kind == media.KindMovie && f.Kind == media.KindSound)
	}
	return holdsText(file) || made.Target == convert.Copied
}

// noteUnedited learns of a text that has no edit, since a document of its name may hold the one that was meant.
func (x *index) noteUnedited(output string) {
	whole := names.Fold(output)
	for _, alias := range []string{whole, withoutEnding(whole)} {
		if document := x.documents[alias]; document != nil {
			x.unexported = append(x.unexported, document)
			delete(x.documents, alias)
		}
	}
}

// strays refuses each file that could be an edit, and that no output has taken.
func (x *index) strays() (refused edit.Refusals) {
	refuse := func(file *tree.Node, why string) {
		err := fmt.Errorf("%s, or leave it out with --exclude %q", why, x.names[file])
		refused = append(refused, edit.Change{Path: file.Path(), Format: file.Identify().ID(), Action: edit.Replace, Err: file.Fail(err)})
	}
	for _, file := range x.others {
		if !x.taken[file] && !x.linked[file.Path()] && !x.isNote(file) && !x.isRebuiltDisc(file) {
			refuse(file, "it belongs to no asset; save an edit under the name that convert gave it, give a new file to --add")
		}
	}
	for _, file := range x.unexported {
		refuse(file, "it is a word processor's file, and the text of its name has no edit; save it over that as plain text")
	}
	return refused
}

// isNote tells plain text that is not named like any text of the game, in whichever folder, nor like an output.
func (x *index) isNote(file *tree.Node) bool {
	name := strings.TrimSuffix(names.Fold(file.Name()), ".txt")
	isPlain := holdsText(file) || file.Size() == 0
	return isPlain && !gameEnding.MatchString(name) && !x.textStems[stemOf(name)]
}

var gameEnding = regexp.MustCompile(`\.[a-z][a-z0-9]*$`)

// holds reports whether a path on the host is one of the folder's recorded files.
func (x *index) holds(hostPath string) bool {
	if !hostfs.Exists(hostPath) {
		return false
	}
	for name, file := range x.byName {
		if names.Fold(path.Base(name)) == names.Fold(filepath.Base(hostPath)) && hostfs.SameFile(file.HostPath(), hostPath) {
			return true
		}
	}
	return false
}

// isRebuiltDisc tells what an earlier rebuild has put at the top of the folder.
func (x *index) isRebuiltDisc(file *tree.Node) bool {
	f := file.Identify().Format
	return !strings.Contains(x.names[file], "/") && (f != nil && f.Write.Shape != format.OneFile || file.Owner() != nil)
}
