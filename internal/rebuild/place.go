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

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/tree"
)

// placeRoot writes the whole output: a file for a file, and a folder for a folder or a zip.
func (j *job) placeRoot() (err error) {
	root := j.root
	unzipped := unzips(root) && (j.changes[root.Path()] == nil || j.changes[root.Path()].raw == nil)
	if ending := strings.ToLower(filepath.Ext(j.out)); (unzipped || root.IsFolder()) && (ending == ".zip" || ending == ".7z") {
		return fmt.Errorf("%s: what is rebuilt comes out unzipped; name a folder, or the disc itself", names.Printable(j.out))
	}
	if unzipped {
		root = cmp.Or(j.onlyFile(root), root)
	}
	if root.IsFolder() || unzipped && root == j.root {
		if j.stage, err = newStage(j.out, true, j.DryRun, j.inputs); err != nil {
			return err
		}
		return j.placeChildren(root, "")
	}
	name, err := j.stageFile(root.Identify().Format)
	if err != nil {
		return err
	}
	return j.placeFile(j.changeOf(root), name)
}

// stageFile prepares for an output that is a file, and returns its name.
func (j *job) stageFile(f *format.Format) (name string, err error) {
	out := cmp.Or(j.out, j.root.Name())
	if info, err := os.Stat(out); j.out != "" && (err == nil && info.IsDir() || os.IsPathSeparator(out[len(out)-1])) {
		return "", fmt.Errorf("%s is a folder, and the output is a file", names.Printable(out))
	}
	if ending := strings.ToLower(filepath.Ext(j.out)); (ending == ".cue" || ending == ".chd") && f != nil && f.RebuiltAs == "" {
		return "", fmt.Errorf("%s: the output is one file of the format %s, which a name in %s would belie", names.Printable(out), f.ID, ending)
	}
	var folder string
	if j.out != "" {
		folder = filepath.Dir(j.out)
	}
	j.stage, err = newStage(folder, false, j.DryRun, j.inputs)
	return filepath.Base(out), err
}

func unzips(n *tree.Node) bool { return n.Identify().Format != nil && n.Identify().Format.Unzips }

// onlyFile returns the disc or file of a zip that the output is named like, if it holds all the edits.
func (j *job) onlyFile(zip *tree.Node) *tree.Node {
	ending := strings.ToLower(filepath.Ext(j.out))
	if info, err := os.Stat(j.out); ending == "" || err == nil && info.IsDir() {
		return nil
	}
	files := looseFiles(zip)
	if len(files) > 1 { // such as a disc and its notes
		files = slices.DeleteFunc(files, func(n *tree.Node) bool {
			bothDiscs := names.IsDisc(ending) && names.IsDisc(n.Name()) && n.IsContainer()
			return !hasEnding(n, ending) && !bothDiscs
		})
	}
	if len(files) != 1 || slices.ContainsFunc(j.order, func(c *change) bool { return !strings.HasPrefix(c.Path+"/", files[0].Path()+"/") }) {
		return nil
	}
	return files[0]
}

// looseFiles lists a zip at every depth, without the tracks that a cue sheet stands for.
func looseFiles(in *tree.Node) (files []*tree.Node) {
	children, _ := in.Children()
	for _, child := range children {
		if child.IsFolder() || unzips(child) {
			files = append(files, looseFiles(child)...)
		} else if child.Owner() == nil && !isClutter(child.Name()) {
			files = append(files, child)
		}
	}
	return files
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
	for _, track := range pieces(c.node) {
		c.OldSize += track.Size()
	}
	return j.stage.write(mainName(f, name), func(w io.WriteSeeker) error {
		return j.produce(c, w, func(w *format.Writing) { j.name(w, c, name) })
	})
}

// mainName returns the name of the file that a format's writer is handed, which for a disc is its sheet.
func mainName(f *format.Format, name string) string {
	if f.RebuiltAs == "" || strings.EqualFold(path.Ext(name), f.RebuiltAs) {
		return name
	}
	return names.DiscStem(name) + f.RebuiltAs
}

// name tells a Writing which of the output's files it makes, and lets it put others beside that.
func (j *job) name(w *format.Writing, c *change, name string) {
	w.Name = path.Base(name)
	w.Beside = func(file, old string, write func(io.WriteSeeker) error) error {
		j.replaced[old] = true
		return j.stage.write(path.Join(path.Dir(name), file), func(out io.WriteSeeker) error {
			return fault.Join(write(out), c.count(out))
		})
	}
}
