package edit

import (
	"cmp"
	"context"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/internal/tree"
)

// A saving is one writing of an output.
type saving struct {
	writer
	*destination
	leftOut   string
	rewritten map[string]bool // the paths of files that their owners have written anew, as a cue sheet does its tracks
	changes   []Change
	report    format.Report
	patched   *Patch
}

func newSaving(ctx context.Context, settings format.Settings, d *destination) *saving {
	return &saving{writer: writer{ctx: ctx, settings: settings, signs: !d.Unsigned}, destination: d, rewritten: make(map[string]bool)}
}

// Save writes the tree with its edits: a file for a file, a folder for a folder or a zip, or a patch if it is named so.
// The output appears whole or not at all.
func (s Set) Save(ctx context.Context, out Output, settings format.Settings) (*Result, error) {
	if s.isWork != nil && out.onHost() && s.isWork(out.Path) {
		return nil, errIsInput(out.Path)
	}
	root, isFolder, err := chooseRoot(s.edited, out)
	if err != nil {
		return nil, err
	}
	d, err := openDestination(out, isFolder, s.inputs)
	if err != nil {
		return nil, err
	}
	defer d.close()
	sv := newSaving(ctx, settings, d)
	sv.leftOut = s.leftOut
	switch {
	case isFolder:
		err = sv.children(root, "")
	case isPatch(out.Path):
		err = sv.patch(s.originalOf(root), root)
	default:
		err = sv.file(root, filepath.Base(cmp.Or(out.Path, root.Name())), true)
	}
	if err == nil {
		err = sv.writeBeside(s.beside)
	}
	if err == nil {
		s.warnOfModEdits(ctx, &sv.report)
	}
	return sv.finish(s.changes, s.warnings, err)
}

func (sv *saving) finish(changes []Change, warnings []string, err error) (*Result, error) {
	result := &Result{Changes: merged(changes, sv.changes), Warnings: slices.Concat(warnings, sv.report.Warnings)}
	if err = cmp.Or(err, sv.ctx.Err()); err == nil {
		result.Patch = sv.patched
		result.Outputs, err = sv.commit()
	}
	return result, err
}

// children writes all that a folder or a zip holds.
func (sv *saving) children(n *tree.Node, folder string) error {
	children, err := importer.Importer{Settings: sv.settings}.Children(n)
	if err := cmp.Or(err, sv.mkdir(folder)); err != nil {
		return err
	}
	for _, warning := range n.ListingWarnings() {
		sv.report.Warn("%s: %s", n.Path(), warning)
	}
	hostNames := hostNamesOf(children)
	// What has changed goes first, as a cue sheet writes its own tracks.
	for _, changed := range []bool{true, false} {
		for i, child := range children {
			leftOut := sv.rewritten[child.Path()] || child.IsFolder() && hostfs.SameFile(child.HostPath(), sv.leftOut)
			if child.Overlay().ChangesChildren() != changed || leftOut {
				continue
			}
			if err := sv.child(child, path.Join(folder, hostNames[i])); err != nil {
				return err
			}
		}
	}
	return nil
}

// hostNamesOf gives members the names that extract does. What lay in a folder already keeps its own.
func hostNamesOf(children []*tree.Node) []string {
	taken := names.Set{IgnoreCase: true}
	hostNames := make([]string, len(children))
	for i, child := range children {
		name := child.Name()
		if becomesFolder(child) {
			name = strings.TrimSuffix(name, path.Ext(name))
		}
		hostNames[i] = taken.Take(names.OnHost(name))
		if child.InFileSystem() && !becomesFolder(child) {
			hostNames[i] = child.StoredName()
		}
	}
	return hostNames
}

func becomesFolder(n *tree.Node) bool {
	return !n.IsFolder() && n.Overlay().ChangesChildren() && shapeOf(n) == format.Folder
}

func (sv *saving) child(n *tree.Node, name string) error {
	if n.IsFolder() || becomesFolder(n) {
		return sv.children(n, name)
	}
	defer n.Release()
	return sv.file(n, name, false)
}

// file writes a file under a slash-separated name. The output's own file is always listed among the changes.
func (sv *saving) file(n *tree.Node, name string, isOutput bool) error {
	original, o := n.Base(), n.Overlay()
	file := hostfs.File{Name: name, Executable: hostfs.IsExecutable(n.HostPath())}
	if o == nil && !isOutput {
		file.ModTime = n.ModTime()
	}
	change := Change{Path: n.Path(), Action: Replace, OldSize: original.Size()}
	// A sheet that is the output needs its tracks beside it, edited or not.
	asContainer := o.ChangesChildren() || isOutput && !o.HasContent() && shapeOf(n) == format.Sheet
	var err error
	if asContainer {
		err = sv.rebuild(original, o, file, &change)
	} else {
		change.Size, err = sv.write(file, func(out io.WriteSeeker) error { return sv.copy(out, n) })
	}
	change.Err = n.Fail(err)
	if asContainer || isOutput {
		change.Format = n.Identify().ID()
		sv.changes = append(sv.changes, change)
	}
	return change.Err
}

// copy writes a file's own bytes, unless some are missing or fail their container's checksums.
func (sv *saving) copy(out io.Writer, n *tree.Node) error {
	if err := n.Err(); err != nil {
		return err
	}
	err := format.CopyRange(sv.ctx, out, n.Reader(), 0, n.Size())
	return cmp.Or(err, n.Damage())
}

func (sv *saving) rebuild(original *tree.Node, o *tree.Overlay, file hostfs.File, change *Change) error {
	for _, piece := range original.Pieces() {
		change.OldSize += piece.Size()
	}
	return sv.withCompanions(original.Identify().Format, file, change, func(out io.WriteSeeker, prepare func(*format.Writing)) error {
		return sv.container(original, o, out, &change.Report, prepare)
	})
}

// A preparedWrite writes a file, after letting prepare complete its Writing.
type preparedWrite func(out io.WriteSeeker, prepare func(*format.Writing)) error

// withCompanions writes a file whose Writing may put others beside it. The change gets the size of them all.
func (sv *saving) withCompanions(f *format.Format, file hostfs.File, change *Change, write preparedWrite) error {
	asked := file.Name
	prepare := func(w *format.Writing) {
		w.Name = path.Base(asked)
		w.Beside = func(name, old string, write func(io.WriteSeeker) error) error {
			sv.rewritten[old] = true
			size, err := sv.write(hostfs.File{Name: path.Join(path.Dir(asked), name)}, write)
			change.Size += size
			return err
		}
	}
	if f.Write.Shape == format.Sheet {
		file.Name = f.Write.SheetName(asked)
	}
	size, err := sv.write(file, func(out io.WriteSeeker) error { return write(out, prepare) })
	change.Size += size
	return err
}
