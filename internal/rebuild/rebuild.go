// Package rebuild writes edits back: it finds and imports them, has each encoded like its original, and rebuilds the containers above.
package rebuild

import (
	"context"
	"fmt"
	"slices"

	"github.com/trowel/trowel/internal/convert"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/tree"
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
