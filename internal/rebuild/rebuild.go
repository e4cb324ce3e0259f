// Package rebuild writes edits back: it finds and imports them, has each encoded like its original, and rebuilds the containers above.
package rebuild

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/convert"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// Options are those that all four jobs share.
type Options struct {
	DryRun bool // all the work is done, and nothing is kept
	Force  bool
}

// A Result tells what a job wrote, or would have.
type Result struct {
	// Changes has each file with new bytes, a container after what it holds.
	Changes  []*Change
	Outputs  []string
	Warnings []string
}

// A Change is one file with new bytes.
type Change struct {
	Path, Format  string
	From          []string // the user's files; none for a container that is only rebuilt
	OldSize, Size int64
	format.Report
	Err error
}

// Rebuild writes the file or folder that holds source to out, with the edits among what convert made of source in dir.
func Rebuild(ctx context.Context, source *tree.Node, dir, out string, options Options) (*Result, error) {
	j := newJob(ctx, source, out, options)
	defer j.close()
	folder, err := source.Tree().Open(dir)
	if err != nil {
		return nil, err
	}
	work, err := j.openWork(folder)
	if err != nil {
		return nil, err
	}
	j.leftOut = folder.HostPath()
	foreign := func(cause error) error {
		return fmt.Errorf("the manifest in %s is from another source than %s: %w", folder.Path(), source.Path(), cause)
	}
	from, err := findOrigin(source, work.manifest)
	if err != nil {
		return nil, foreign(err)
	}
	for _, asset := range work.manifest.All() {
		groups, err := work.editedGroups(asset)
		if err != nil {
			return nil, err
		} else if len(groups) == 0 {
			continue
		}
		if !from.has(asset) {
			return nil, foreign(fmt.Errorf("%s is edited, and was made from %s; convert each source into a folder of its own", groups[0].changed()[0], asset.Path))
		}
		n, err := from.open(asset, true)
		if err != nil {
			return nil, foreign(err)
		}
		if !j.dropResaved(n, groups) && asset.Recipe == "" {
			j.report.Warn("%s no longer converts as it did, so a palette or the like may differ; give rebuild the same --with as convert", n.Path())
		}
		for _, g := range groups {
			if len(g.changed()) > 0 {
				j.addGroup(n, g)
			}
		}
	}
	work.warnOfStrays(folder)
	if len(j.order) == 0 {
		j.report.Warn("nothing in %s is edited", folder.Path())
	}
	if from.top == source && source == j.root {
		j.root, _ = from.node(from.input)
	}
	return j.run()
}

func (j *job) addGroup(n *tree.Node, g *group) {
	part := g.part
	if n.IsPart() {
		n, part = n.Parent(), n.Name()
	}
	c := j.touch(n)
	c.From = append(c.From, g.changed()...)
	f := n.Identify().Format
	switch {
	case g.target == convert.Copied:
		c.raw = g.outputs[0].file
	case c.refuse(writable(n, g.target)):
	case slices.ContainsFunc(f.Targets, func(t format.Target) bool { return t.ID == g.target }):
		c.addEdit(g.edit(format.WholeFile, nil))
	default:
		parts, err := n.Parts(n.Source())
		if i := slices.IndexFunc(parts, func(p format.Part) bool { return p.Name == part }); i >= 0 {
			c.addEdit(g.edit(i, &parts[i]))
		} else {
			c.refuse(fault.Join(fault.Unsupported("its %s cannot be written back; convert --editable writes what can be", g.target), err))
		}
	}
}

// writable refuses a file that no edit, or none that went through this target, can be written to.
func writable(n *tree.Node, target string) error {
	switch f := n.Identify().Format; {
	case target == "glb" || target == "gltf":
		return fault.Unsupported("an edited GLB cannot be written back, as it has lost what the game needs; convert --editable writes what can be")
	case f == nil || f.Encode == nil:
		return fault.Unsupported("Trowel cannot write the format %s; undo the edit, or put in a file of that format with `trowel replace --raw`", n.Identify().ID())
	}
	return n.Err()
}

// Replace writes the file or folder that holds asset to out, with the content of another file in asset's place.
func Replace(ctx context.Context, asset, with *tree.Node, out string, raw bool, options Options) (*Result, error) {
	j := newJob(ctx, asset, out, options)
	defer j.close()
	j.inputs = append(j.inputs, with.Root().HostPath())
	n := asset
	if asset.IsPart() {
		n = asset.Parent()
	}
	if n.IsFolder() {
		return nil, n.Fail(fault.Unsupported("a folder cannot be replaced; name a file in it"))
	}
	c := j.touch(n)
	c.From = []string{with.Path()}
	switch {
	case raw && (asset.IsPart() || with.IsFolder() || with.IsPart()):
		c.refuse(fault.Unsupported("a part or a folder has no bytes of its own"))
	case raw || !asset.IsPart() && !needsEncoding(n, with):
		if c.raw = with; !raw && n.Identify().Format != nil && with.Identify().ID() != n.Identify().ID() {
			c.Warn("its format was %s, and that of the new bytes is %s", n.Identify().ID(), with.Identify().ID())
		}
	case c.refuse(writable(n, strings.ToLower(with.Name()[strings.LastIndex(with.Name(), ".")+1:]))):
	default:
		c.refuse(c.addGiven(asset, with))
	}
	return j.run()
}

// needsEncoding tells an edit from bytes that are ready to go in as they are.
func needsEncoding(n, with *tree.Node) bool {
	old, given := n.Identify().Format, with.Identify().Format
	switch {
	case with.IsFolder() || with.IsPart():
		return true
	case old == nil || old.Modern || old.Parts == nil && old.Targets == nil:
		return false
	case old.Kind == media.KindText && given != nil && given.Kind == media.KindText:
		data, _ := with.Source().Bytes()
		return old != given || utf8.Valid(data) && utf8.RuneCount(data) < len(data)
	case old == given: // an editor saves sound in the game's format, but not in its codec
		then, _ := n.Describe()
		now, _ := with.Describe()
		return old.Kind == media.KindSound && old.Encode != nil &&
			slices.ContainsFunc([]string{"codec", "rate", "channels"}, func(fact string) bool { return then.Facts[fact] != now.Facts[fact] })
	case given != nil && given.Kind == media.KindText:
		return old.Editable != nil || old.Kind == media.KindModel || hasEnding(with, sheetIndex)
	}
	return with.Source().HasEnding(mediaEndings...) || given != nil && (given.Modern || given.Kind == old.Kind && old.Encode != nil)
}

func (c *change) addGiven(asset, with *tree.Node) error {
	parts, err := c.node.Parts(c.node.Source())
	var name string
	if asset.IsPart() {
		name = asset.Name()
	}
	switch i := slices.IndexFunc(parts, func(p format.Part) bool { return p.Name == name || len(parts) == 1 }); {
	case i >= 0:
		c.addEdit(likePart(givenEdit(i, with), parts[i]))
	case c.node.Identify().Format.Targets != nil:
		c.addEdit(givenEdit(format.WholeFile, with))
	case len(parts) == 0:
		return fault.Join(err, fault.Unsupported("it has no part to replace"))
	default:
		return fmt.Errorf("it has %d parts; name one, such as %s/%s", len(parts), c.Path, parts[0].Name)
	}
	return nil
}

// Encode makes a new file of a format from the inputs.
func Encode(ctx context.Context, inputs []*tree.Node, f *format.Format, out string, options Options) (*Result, error) {
	j := newJob(ctx, inputs[0], out, options)
	defer j.close()
	var edits []format.Edit
	for _, input := range inputs {
		if hasEnding(input, ".glb") {
			return nil, input.Fail(writable(input, "glb"))
		}
		edits, j.inputs = append(edits, givenEdit(format.WholeFile, input)), append(j.inputs, input.Root().HostPath())
	}
	return j.create(f, inputs, func(w *format.Writing) error { return f.Encode(w, edits) })
}

// Pack makes a new container of a format from what a folder or another container holds.
func Pack(ctx context.Context, folder *tree.Node, f *format.Format, out string, options Options) (*Result, error) {
	j := newJob(ctx, folder, out, options)
	defer j.close()
	if !folder.IsContainer() {
		return nil, folder.Fail(fault.Unsupported("it is no folder or container"))
	}
	members, err := j.members(folder, nil)
	if err != nil {
		return nil, err
	}
	return j.create(f, []*tree.Node{folder}, func(w *format.Writing) error { return f.Pack(w, members) })
}

func (j *job) members(folder *tree.Node, above []string) (list []format.Member, err error) {
	children, err := j.children(folder)
	for _, child := range children {
		if err != nil || child.HostPath() != "" && isDesktopFile(child.Name()) {
			continue
		}
		name := child.StoredName()
		if !utf8.ValidString(name) || child.HostPath() == "" {
			name = child.Name()
		}
		member := format.Member{Path: append(slices.Clip(above), name), Folder: child.IsFolder(), Size: child.Size(), ModTime: child.ModTime(),
			Err: child.Err(), Open: func() (io.ReaderAt, error) { return child.Reader(), nil }}
		if list = append(list, member); child.IsFolder() {
			var below []format.Member
			below, err = j.members(child, member.Path)
			list = append(list, below...)
		}
	}
	return list, err
}
