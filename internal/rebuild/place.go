package rebuild

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/names"
	"github.com/trowel/trowel/internal/tree"
)

// placeRoot writes the whole output: a file for a file, and a folder for a folder or a zip.
func (j *job) placeRoot() (err error) {
	root := j.root
	if unzips(root) {
		root = cmp.Or(j.onlyFile(root), root)
	}
	if root.IsFolder() || unzips(root) && (j.changes[root.Path()] == nil || j.changes[root.Path()].raw == nil) {
		if j.stage, err = newStage(j.out, true, j.DryRun, j.inputs); err != nil {
			return err
		}
		j.stage.unnamed = j.out == ""
		return j.placeChildren(root, "")
	}
	name, err := j.stageFile()
	if err != nil {
		return err
	}
	return j.placeFile(j.changeOf(root), name)
}

// stageFile prepares for an output that is a file, and returns its name.
func (j *job) stageFile() (name string, err error) {
	out := cmp.Or(j.out, j.root.Name())
	if info, err := os.Stat(out); j.out != "" && (err == nil && info.IsDir() || os.IsPathSeparator(out[len(out)-1])) {
		return "", fmt.Errorf("%s is a folder, and the output is a file", names.Printable(out))
	}
	j.stage, err = newStage(filepath.Dir(out), false, j.DryRun, j.inputs)
	if err == nil && j.out == "" {
		j.stage.unnamed = true
	}
	return filepath.Base(out), err
}

func unzips(n *tree.Node) bool { return n.Identify().Format != nil && n.Identify().Format.Unzips }

// onlyFile returns the one disc or file of a zip, if the output is named like such a file.
func (j *job) onlyFile(zip *tree.Node) *tree.Node {
	if info, err := os.Stat(j.out); filepath.Ext(j.out) == "" || err == nil && info.IsDir() {
		return nil
	}
	for in := zip; ; {
		children, err := in.Children()
		children = slices.DeleteFunc(slices.Clone(children), func(n *tree.Node) bool { return n.Owner() != nil })
		if err != nil || len(children) != 1 {
			return nil
		}
		if in = children[0]; !in.IsFolder() && !unzips(in) {
			return in
		}
	}
}

// children lists a folder or a container that is to be copied whole.
func (j *job) children(n *tree.Node) ([]*tree.Node, error) {
	children, err := n.Children()
	for _, warning := range n.ListingWarnings() {
		j.report.Warn("%s: %s", n.Path(), warning)
	}
	return slices.DeleteFunc(slices.Clone(children), func(n *tree.Node) bool { return sameFile(n.HostPath(), j.leftOut) }), n.Fail(err)
}

func (j *job) placeChildren(n *tree.Node, folder string) error {
	children, err := j.children(n)
	if err != nil {
		return err
	}
	if err := j.stage.mkdir(folder); err != nil {
		return err
	}
	// What has changed goes first, as a cue sheet writes its own tracks.
	for _, changed := range []bool{true, false} {
		for _, child := range children {
			if c := j.changes[child.Path()]; (c != nil) == changed && !j.replaced[child.Path()] {
				if err := j.place(child, c, path.Join(folder, hostName(child))); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func hostName(n *tree.Node) string {
	if n.HostPath() != "" {
		return n.StoredName()
	}
	return names.OnHost(n.Name())
}

func (j *job) place(n *tree.Node, c *change, name string) error {
	var err error
	switch {
	case n.IsFolder():
		return j.placeChildren(n, name)
	case c != nil && unzips(n) && c.raw == nil:
		return j.placeChildren(c.node, strings.TrimSuffix(name, path.Ext(name)))
	case c != nil:
		err = j.placeFile(c, name)
	default:
		defer n.Release()
		err = n.Fail(cmp.Or(n.Err(), j.stage.write(name, func(w io.WriteSeeker) error { return j.copy(w, n.Reader(), n.Size()) })))
	}
	j.stage.resemble(name, n, c == nil)
	return err
}

func (j *job) placeFile(c *change, name string) error {
	f := c.node.Identify().Format
	if f == nil || f.RebuiltAs == "" || c.raw != nil {
		return j.stage.write(name, func(w io.WriteSeeker) error { return j.produce(c, w, nil) })
	}
	sheet := name
	if !strings.EqualFold(path.Ext(name), f.RebuiltAs) {
		sheet = strings.TrimSuffix(name, path.Ext(name)) + f.RebuiltAs
	}
	return j.stage.write(sheet, func(w io.WriteSeeker) error {
		return j.produce(c, w, func(w *format.Writing) {
			w.Name = path.Base(name)
			w.Beside = func(file, old string, write func(io.WriteSeeker) error) error {
				j.replaced[old] = true
				if companion := c.node.Source().Beside(file); companion != nil && c.node.HostPath() != "" {
					j.inputs = append(j.inputs, filepath.Join(filepath.Dir(c.node.HostPath()), companion.Name()))
				}
				return j.stage.write(path.Join(path.Dir(name), file), write)
			}
		})
	})
}
