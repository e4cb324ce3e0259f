package rebuild

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/trowel/trowel/internal/convert"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// A workFolder is what convert wrote, as the user has left it.
type workFolder struct {
	*job
	dir      *tree.Node
	manifest *convert.Manifest
	hashes   map[*tree.Node]string // of every file that the manifest knows
}

// An output is one of a workFolder's files.
type output struct {
	convert.Made
	file    *tree.Node // nil if it was deleted
	changed bool
}

// A group is the outputs that one target wrote for one part.
type group struct {
	target, part string
	outputs      []output
}

func (j *job) openWork(dir *tree.Node) (*workFolder, error) {
	file, err := dir.Resolve(convert.ManifestName)
	if err != nil {
		return nil, fmt.Errorf("%s has no %s; give the folder that `trowel convert` wrote", dir.Path(), convert.ManifestName)
	}
	manifest, err := convert.ReadManifest(file.Reader())
	return &workFolder{j, dir, manifest, map[*tree.Node]string{file: ""}}, file.Fail(err)
}

// editedGroups returns those of an asset's groups in which anything has changed.
func (w *workFolder) editedGroups(asset *convert.Asset) (groups []*group, err error) {
	var last *group
	for i, made := range asset.Made {
		if last == nil || last.target != made.Target || last.part != made.Part {
			last = &group{target: made.Target, part: made.Part}
			groups = append(groups, last)
		}
		out, err := w.output(asset.Outputs[i], made)
		if err != nil {
			return nil, err
		}
		last.outputs = append(last.outputs, out)
		if next := i + 1; next == len(asset.Made) || asset.Made[next].Target != made.Target || asset.Made[next].Part != made.Part {
			w.addFrames(last, path.Dir(asset.Outputs[i]))
		}
	}
	for _, g := range groups {
		gone := slices.IndexFunc(g.outputs, func(o output) bool { return o.file == nil && o.frame() >= 0 })
		if gone >= 0 && slices.ContainsFunc(g.outputs, func(o output) bool { return o.file != nil }) {
			w.report.Warn("%s keeps frame %d, whose file is deleted; for fewer frames, give the folder to `trowel replace`", path.Join(asset.Path, g.part), g.outputs[gone].frame())
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return len(g.changed()) == 0 }), nil
}

func (w *workFolder) output(name string, made convert.Made) (output, error) {
	file, err := w.dir.Resolve(name)
	if errors.Is(err, fs.ErrNotExist) {
		return output{Made: made}, nil
	} else if err != nil {
		return output{}, err
	}
	if _, known := w.hashes[file]; !known {
		if w.hashes[file], err = hostfs.Hash(file.Reader()); err != nil {
			return output{}, file.Fail(err)
		}
		file.Release()
	}
	return output{made, file, w.hashes[file] != made.Hash}, w.ctx.Err()
}

// frame returns the number of an output that is one frame of several, or -1.
func (o output) frame() int {
	digits, inFolder := strings.CutPrefix(strings.TrimSuffix(o.Suffix, ".png"), "/")
	if n, err := strconv.Atoi(digits); err == nil && inFolder && o.Target == "png" {
		return n
	}
	return -1
}

// addFrames takes in the files that the user has numbered on from a group's last frame.
func (w *workFolder) addFrames(g *group, folder string) {
	last := g.outputs[len(g.outputs)-1]
	for last.frame() >= 0 {
		next := last.Made
		digits := len(last.Suffix) - len("/.png")
		next.Suffix, next.Hash = fmt.Sprintf("/%0*d.png", digits, last.frame()+1), ""
		last, _ = w.output(folder+next.Suffix, next)
		if last.file == nil {
			return
		}
		g.outputs = append(g.outputs, last)
	}
}

func (g *group) changed() (files []string) {
	for _, out := range g.outputs {
		if out.changed {
			files = append(files, out.file.Path())
		}
	}
	return files
}

func (g *group) with(suffix string) *tree.Node {
	for _, out := range g.outputs {
		if out.Suffix == suffix {
			return out.file
		}
	}
	return nil
}

// edit returns the group as its format is to see it. part is nil for a target of the format's own.
func (g *group) edit(index int, part *format.Part) format.Edit {
	first := g.outputs[slices.IndexFunc(g.outputs, func(o output) bool { return o.changed })]
	edit := editOf(index, first.file)
	imported := edit.Files[0]
	edit.Files = nil
	for _, out := range g.outputs {
		if out.file == first.file {
			edit.Files = append(edit.Files, imported)
		} else if out.file != nil {
			edit.Files = append(edit.Files, editedFile(out.file, out.changed))
		}
	}
	switch {
	case part == nil:
	case g.target == "sheet":
		edit.Import = func() (media.Media, error) { return g.sheet(*part) }
	case first.frame() >= 0:
		edit.Import = func() (media.Media, error) { return g.frames(*part) }
	default:
		edit = likePart(edit, *part)
	}
	return edit
}

func (g *group) sheet(part format.Part) (media.Media, error) {
	index, sheet := g.with(sheetIndex), g.with(sheetImage)
	if index == nil || sheet == nil {
		return nil, fmt.Errorf("a sheet needs both its %s and its %s; convert again for the one that is gone", sheetImage, sheetIndex)
	}
	picture, err := importSheet(index.Source(), sheet)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", index.Name(), err)
	}
	if then := pictureOf(part); then != nil {
		keepPace(picture, then)
	}
	return picture, nil
}

func (g *group) frames(part format.Part) (media.Media, error) {
	picture := pictureOf(part)
	if picture == nil {
		return nil, fault.Unsupported("single frames of a %s cannot be written back; convert --editable writes what can be", part.Kind)
	}
	for _, out := range g.outputs {
		if !out.changed {
			continue
		}
		edited, err := editOf(format.WholeFile, out.file).Picture()
		if err != nil {
			return nil, err
		}
		if len(edited.Frames) > 1 {
			return nil, fault.DoesNotFit("%s stands for one frame, and has %d", out.file.Name(), len(edited.Frames))
		}
		for out.frame() >= len(picture.Frames) {
			picture.Frames = append(picture.Frames, picture.Frames[len(picture.Frames)-1])
		}
		picture.Frames[out.frame()].Image = edited.Frames[0].Image
	}
	return picture, nil
}

// warnOfStrays names the files that convert did not write, as one may be an edit under the wrong name.
func (w *workFolder) warnOfStrays(folder *tree.Node) {
	children, _ := folder.Children()
	for _, child := range children {
		_, known := w.hashes[child]
		switch {
		case known || isClutter(child.Name()) || sameFile(child.HostPath(), w.out) || sameFile(child.HostPath(), w.root.HostPath()):
		case child.IsFolder():
			w.warnOfStrays(child)
		default:
			w.report.Warn("%s is not one of convert's outputs, and is not written back; save an edit under the name that convert gave it", child.Path())
		}
	}
}
