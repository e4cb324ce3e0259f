package workfolder

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/trowel/trowel/internal/convert"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// An output is one file that convert wrote, and what the user has made of it.
type output struct {
	convert.Made
	name     string
	files    []*tree.Node // all that stand for it; none if it was deleted
	edits    []*tree.Node // those of the files whose content differs
	excluded bool
}

// file returns the edited file, or else any that stands for the output, or nil.
func (o *output) file() *tree.Node {
	if all := slices.Concat(o.edits, o.files); len(all) > 0 {
		return all[0]
	}
	return nil
}

func (o *output) renamed() bool {
	return names.Fold(o.file().OwnName()) != names.Fold(path.Base(o.name))
}

func (o *output) isOfSheet() bool {
	return o.Suffix == importer.SheetIndex || o.Suffix == importer.SheetImage
}

func (o *output) checkSingle() error {
	if len(o.edits) > 1 {
		return fmt.Errorf("it is edited twice, in %s and %s; remove one, or leave it out with --exclude",
			o.edits[0].Path(), o.edits[1].Path())
	}
	return nil
}

// A group is the outputs that one target wrote for one part.
type group struct {
	target, part string
	outputs      []*output
}

// editedGroups returns those of an asset's groups in which anything has changed.
func (f *folder) editedGroups(asset *convert.Asset) (groups []*group, err error) {
	for i, made := range asset.Made {
		if i == 0 || asset.Made[i-1].Target != made.Target || asset.Made[i-1].Part != made.Part {
			groups = append(groups, &group{target: made.Target, part: made.Part})
		}
		out, err := f.output(asset.Outputs[i], made)
		if err != nil {
			return nil, err
		}
		last := groups[len(groups)-1]
		last.outputs = append(last.outputs, out)
	}
	for _, g := range groups {
		if err := f.addFrames(g); err != nil {
			return nil, err
		}
		if len(g.changed()) > 0 {
			f.takeLinked(g)
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return !f.isEdited(g) }), nil
}

func (f *folder) output(name string, made convert.Made) (*output, error) {
	out := &output{Made: made, name: name, files: f.files.take(name, made), excluded: f.files.Exclude.Excludes(name)}
	for _, file := range out.files {
		if _, known := f.hashes[file]; !known {
			hash, err := hostfs.Hash(file.Reader())
			if err != nil {
				return nil, file.Fail(err)
			}
			f.hashes[file] = hash
			file.Release()
		}
		if f.hashes[file] != made.Hash && !f.files.excludes(file) {
			out.edits = append(out.edits, file)
		}
	}
	if made.Kind == media.KindText && len(out.edits) == 0 {
		f.files.noteUnedited(name)
	}
	return out, f.ctx.Err()
}

// addFrames takes in the files that the user has numbered on from a group's last frame.
func (f *folder) addFrames(g *group) error {
	for last := g.outputs[len(g.outputs)-1]; last.Frame() >= 0; {
		next, digits := last.Made, len(last.Suffix)-len("/.png")
		next.Suffix, next.Hash = fmt.Sprintf("/%0*d.png", digits, last.Frame()+1), ""
		name := path.Dir(last.name) + next.Suffix
		if f.files.recorded[name] { // by another run, which has a group of its own
			return nil
		}
		var err error
		if last, err = f.output(name, next); err != nil || len(last.edits) == 0 {
			return err
		}
		g.outputs = append(g.outputs, last)
	}
	return nil
}

// takeLinked takes in the buffers and textures that an edited model names. They are neither strays nor second edits of it.
func (f *folder) takeLinked(g *group) {
	for _, out := range g.outputs {
		for _, file := range out.files {
			linked := importer.Linked(file)
			maps.Copy(f.files.linked, linked)
			out.edits = slices.DeleteFunc(out.edits, func(other *tree.Node) bool { return linked[other.Path()] })
		}
	}
}

func (f *folder) isEdited(g *group) bool {
	return len(g.changed()) > 0 || len(g.deletedFrames()) > 0 && f.Option(importer.FramesOption) != "keep"
}

func (g *group) changed() (paths []string) {
	for _, out := range g.outputs {
		for _, file := range out.edits {
			paths = append(paths, file.Path())
		}
	}
	return paths
}

// deletedFrames gives none if all are gone, or if they are a movie's. The user then just has no use for them.
func (g *group) deletedFrames() (numbers []int) {
	for _, out := range g.outputs {
		if len(out.files) == 0 && !out.excluded && out.Frame() >= 0 && out.Kind == media.KindImage {
			numbers = append(numbers, out.Frame())
		}
	}
	if g.lead() == nil {
		return nil
	}
	return numbers
}

// lead returns the first edited file, or else the first that is there, or nil.
func (g *group) lead() (first *tree.Node) {
	for _, out := range g.outputs {
		if len(out.edits) > 0 {
			return out.edits[0]
		}
		first = cmp.Or(first, out.file())
	}
	return first
}

func (g *group) with(suffix string) *tree.Node {
	for _, out := range g.outputs {
		if out.Suffix == suffix {
			return out.file()
		}
	}
	return nil
}

// editOf returns a group's files as its format is to see them.
func (f *folder) editOf(g *group, part int) format.Edit {
	lead := g.lead()
	e := f.EditOf(part, lead)
	imported := e.Files[0]
	e.Files = nil
	for _, out := range g.outputs {
		if file := out.file(); file == lead {
			e.Files = append(e.Files, imported)
		} else if file != nil {
			e.Files = append(e.Files, importer.EditedFile(file, len(out.edits) > 0))
		}
	}
	return e
}

// editOfPart is editOf a group that shows one part, in a sheet, in single frames or in one file.
func (f *folder) editOfPart(g *group, number int, part format.Part) format.Edit {
	e := f.editOf(g, number)
	switch {
	case part.Kind == media.KindModel && g.with(".obj") != nil: // it reads its MTL and textures, whichever of them was edited
		e.Import = f.EditOf(number, g.with(".obj")).Import
	case slices.ContainsFunc(g.outputs, (*output).isOfSheet):
		e.Import = func() (media.Media, error) {
			index, sheet := g.with(importer.SheetIndex), g.with(importer.SheetImage)
			if index == nil || sheet == nil {
				return nil, fmt.Errorf("a sheet needs both its %s and its %s; convert again for the one that is gone",
					importer.SheetImage, importer.SheetIndex)
			}
			return f.Sheet(e, index, sheet, part)
		}
	case g.outputs[0].Frame() >= 0:
		edited := make(map[int]*tree.Node)
		for _, out := range g.outputs {
			if len(out.edits) > 0 {
				edited[out.Frame()] = out.edits[0]
			}
		}
		e.Import = func() (media.Media, error) { return f.Frames(e, edited, g.deletedFrames(), part) }
	default:
		e = f.LikePart(e, part)
	}
	return e
}
