package server

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/trowel/trowel"
	"github.com/trowel/trowel/media"
)

// commonFolder returns the deepest path that holds all the spots.
func commonFolder(spots []spot) string {
	top := parentOf(spots[0].path)
	for _, at := range spots {
		for !isWithin(parentOf(at.path), top) {
			top = parentOf(top)
		}
	}
	return top
}

// A group is files of one folder.
type group struct {
	folder string // in the download
	nodes  []*trowel.Node
}

// groupsOf sorts spots by their folders below top, and names those so that no two collide on any host.
func groupsOf(spots []spot, top string) (groups []*group) {
	folders, taken := map[string]string{top: ""}, make(map[string]*trowel.FileNames)
	var folderOf func(string) string
	folderOf = func(p string) string {
		if _, known := folders[p]; !known {
			above := folderOf(parentOf(p))
			if taken[above] == nil {
				taken[above] = new(trowel.FileNames)
			}
			folders[p] = path.Join(above, taken[above].Take(nameOf(p)))
		}
		return folders[p]
	}
	byFolder := make(map[string]*group)
	for _, at := range spots {
		folder := folderOf(parentOf(at.path))
		if byFolder[folder] == nil {
			byFolder[folder] = &group{folder: folder}
			groups = append(groups, byFolder[folder])
		}
		byFolder[folder].nodes = append(byFolder[folder].nodes, at.Node)
	}
	return groups
}

func (d *download) gatherAll(ctx context.Context, chosen []spot, top string) {
	for _, g := range groupsOf(chosen, top) {
		d.gather(ctx, g.folder, g.nodes, len(chosen) == 1)
	}
}

// gather takes files as they are. It enters folders, and with enter any container that has members.
func (d *download) gather(ctx context.Context, folder string, nodes []*trowel.Node, enter bool) {
	var taken trowel.FileNames
	for _, node := range nodes {
		if ctx.Err() != nil {
			return
		}
		name, err := path.Join(folder, taken.Take(node.Name())), node.Err()
		var children []*trowel.Node
		if node.IsFolder() || enter && node.IsContainer() {
			children, err = node.Children()
			d.gather(ctx, name, children, false)
		}
		if !node.IsFolder() && len(children) == 0 {
			d.files = append(d.files, itemOf(name, node.Reader()))
		}
		if err != nil {
			d.problems = append(d.problems, err.Error())
		}
	}
}

func itemOf(name string, content *io.SectionReader) item {
	return item{name, content.Size(), func() (io.ReadCloser, error) { return io.NopCloser(content), nil }}
}

// onlyHolds reports whether a node has no media of its own. Given such a node alone, Convert leaves its name out of the outputs.
func onlyHolds(node *trowel.Node) bool {
	info, _ := node.Stored().Identify()
	parts, _ := node.Stored().Parts()
	return node.IsFolder() || node.IsContainer() && info.Kind == media.KindArchive && len(parts) == 0
}

// unfold replaces a container by its members if a reading applies below it, since Convert and Grep know nothing of readings.
func (s *Server) unfold(spots []spot) (unfolded []spot, problems []string) {
	for _, at := range spots {
		if !at.readsBelow() || !onlyHolds(at.Node) {
			unfolded = append(unfolded, at)
			continue
		}
		children, err := at.Children()
		if err != nil {
			problems = append(problems, err.Error())
		}
		for _, node := range children {
			if child, err := s.read(at.child(node)); err != nil {
				problems = append(problems, fmt.Sprintf("%s: %v", node.Path(), err))
			} else if child.Owner() == nil {
				more, failed := s.unfold([]spot{child})
				unfolded, problems = append(unfolded, more...), append(problems, failed...)
			}
		}
	}
	return unfolded, problems
}

func (s *Server) convertAll(ctx context.Context, d *download, chosen []spot, dir string, o order) error {
	top := commonFolder(chosen)
	spots, problems := s.unfold(chosen)
	d.problems = append(d.problems, problems...)
	unfolded := !slices.EqualFunc(spots, chosen, func(a, b spot) bool { return a.path == b.path })
	if unfolded && len(chosen) == 1 {
		top = chosen[0].path
	}
	groups, assets := groupsOf(spots, top), 0
	for i, g := range groups {
		if lone := g.nodes[0]; len(g.nodes) == 1 && onlyHolds(lone) && (len(spots) > 1 || unfolded) {
			g.folder = path.Join(g.folder, trowel.FileName(lone.Name()))
		}
		options := trowel.ConvertOptions{To: o.To, Editable: o.Editable}
		options.Progress = func(done float64, path string) {
			d.out.send(object{"stage": "convert", "done": (float64(i) + done) / float64(len(groups)), "path": path})
		}
		out := filepath.Join(dir, strconv.Itoa(i))
		report, err := trowel.Convert(ctx, g.nodes, out, options)
		if err != nil {
			return err
		}
		outputs := d.account(report)
		assets += len(report.Assets)
		// A manifest tells of one run, and a lone file needs none.
		if len(groups) == 1 && (len(outputs) > 1 || len(outputs) == 1 && assets > 1) {
			outputs = append(outputs, "manifest.json")
		}
		if err := d.take(os.DirFS(out), outputs, g.folder); err != nil {
			return err
		}
	}
	if len(d.files) == 1 && assets == 1 {
		d.name, d.zipped = path.Base(d.files[0].name), false
	}
	return nil
}

// account returns a run's outputs, and notes each file that failed or gave none.
func (d *download) account(report *trowel.Report) (outputs []string) {
	for _, asset := range report.Assets {
		outputs = append(outputs, asset.Outputs...)
		switch {
		case asset.Err != nil:
			d.problems = append(d.problems, fmt.Sprintf("%s: %v", asset.Path, asset.Err))
		case asset.Status == trowel.StatusUnknown:
			d.notes = append(d.notes, asset.Path+" is left out, as its format is unknown")
		case asset.Status == trowel.StatusIdentified:
			d.notes = append(d.notes, asset.Path+" is left out, as it gives no file of that kind")
		}
	}
	return outputs
}

func (d *download) take(made fs.FS, outputs []string, folder string) error {
	for _, name := range slices.Compact(outputs) {
		info, err := fs.Stat(made, name)
		if err != nil {
			return err
		}
		d.files = append(d.files, item{path.Join(folder, name), info.Size(), func() (io.ReadCloser, error) { return made.Open(name) }})
	}
	return nil
}
