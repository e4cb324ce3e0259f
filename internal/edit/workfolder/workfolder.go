// Package workfolder finds the edits among what convert wrote, as the user has left it.
package workfolder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"

	"github.com/trowel/trowel/internal/convert"
	"github.com/trowel/trowel/internal/edit"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/internal/tree"
	"github.com/trowel/trowel/media"
)

// Options say which files of the folder are no edits.
type Options struct {
	Exclude tree.Filter
	// Besides holds paths on the host that may lie in the folder for another reason, such as the job's output.
	Besides []string
}

// A folder is a work folder that is being searched.
type folder struct {
	importer.Importer
	ctx    context.Context
	dir    *tree.Node
	files  *index
	hashes map[*tree.Node]string
	report format.Report
}

// Edits returns the edits in dir, a folder that convert made of source. If any cannot be made, the error is edit.Refusals.
func Edits(ctx context.Context, source, dir *tree.Node, options Options) (edit.Set, error) {
	file, err := dir.Resolve(convert.ManifestName)
	if err != nil {
		return edit.Set{}, fmt.Errorf("%s has no %s; give the folder that `trowel convert` wrote", dir.Path(), convert.ManifestName)
	}
	manifest, err := convert.ReadManifest(file.Reader())
	if err != nil {
		return edit.Set{}, file.Fail(err)
	}
	f := &folder{Importer: importer.Importer{Settings: source.Settings()}, ctx: ctx, dir: dir, hashes: make(map[*tree.Node]string)}
	from, err := findOrigin(source, manifest)
	if err != nil {
		return edit.Set{}, f.otherSource(source, err)
	}
	options.Besides = append(slices.Clip(options.Besides), source.Root().ProtectedPath())
	if f.files, err = newIndex(dir, manifest, f.Importer, options); err != nil {
		return edit.Set{}, err
	}
	requests, err := f.requests(source, from, manifest)
	if err != nil {
		return edit.Set{}, err
	}
	if from.top == source && source.Parent() == nil {
		source, _ = from.node(from.input) // as it was read then; findOrigin has opened it
	}
	set, err := edit.New(source).From(dir.HostPath(), f.files.holds).Warned(f.report.Warnings...).Apply(ctx, requests)
	if strays := f.files.strays(); len(strays) > 0 {
		refused, isRefusal := errors.AsType[edit.Refusals](err)
		if err == nil || isRefusal {
			return edit.Set{}, append(refused, strays...)
		}
	}
	return set, err
}

// IsConverted reports whether dir has a manifest that tells of converted files, and not only of extracted ones.
func IsConverted(dir *tree.Node) bool {
	children, _ := dir.Children() // packing reports the error
	children = slices.DeleteFunc(slices.Clone(children), func(n *tree.Node) bool { return importer.IsHousekeeping(n.Name()) })
	if len(children) == 1 && children[0].IsFolder() { // as in the zip of a folder
		return IsConverted(children[0])
	}
	file := dir.Child(convert.ManifestName)
	if file == nil || file.IsFolder() {
		return false
	}
	manifest, err := convert.ReadManifest(file.Reader())
	return err == nil && slices.ContainsFunc(manifest.Assets, func(asset *convert.Asset) bool { return asset.Status == convert.Converted })
}

func (f *folder) otherSource(source *tree.Node, cause error) error {
	if isUnreadable(cause) && errors.Is(cause, fault.ErrDamaged) {
		return fmt.Errorf("%w; put a sound copy in the place of %s and convert again, which keeps your edits", cause, source.Root().Path())
	}
	if isUnreadable(cause) || errors.Is(cause, errNotLoaded) {
		return cause
	}
	return fmt.Errorf("the manifest in %s is from another source than %s: %w", f.dir.Path(), source.Path(), cause)
}

func (f *folder) requests(source *tree.Node, from *origin, manifest *convert.Manifest) (requests []edit.Request, err error) {
	ours := make(map[string]bool)    // outputs, which another source may share
	handled := make(map[string]bool) // an asset and an output, which several runs may have recorded
	for _, asset := range manifest.All() {
		for _, output := range asset.Outputs {
			ours[output] = ours[output] || from.has(asset)
		}
	}
	for _, asset := range manifest.All() {
		groups, err := f.editedGroups(asset)
		if err != nil {
			return nil, err
		}
		groups = slices.DeleteFunc(groups, func(g *group) bool {
			first := g.outputs[0].name
			if !from.has(asset) {
				return ours[first]
			}
			again := handled[asset.Path+"\x00"+first]
			handled[asset.Path+"\x00"+first] = true
			return again
		})
		if len(groups) == 0 {
			continue
		}
		if !from.has(asset) {
			err := fmt.Errorf("%s is edited, and was made from %s; "+
				"convert each source into a folder of its own, or leave it out with --exclude", groups[0].outputs[0].name, asset.Path)
			return nil, f.otherSource(source, err)
		}
		n, err := from.open(asset, true)
		if err != nil {
			return nil, f.otherSource(source, err)
		}
		if !f.dropResaved(n, groups) && asset.Recipe == "" {
			f.report.Warn("%s no longer converts as it did, so a palette or the like may differ; "+
				"give rebuild the same --with as convert", n.Path())
		}
		for _, g := range groups {
			if f.isEdited(g) {
				requests = append(requests, f.request(n, g))
			}
		}
	}
	return requests, nil
}

func (f *folder) request(n *tree.Node, g *group) edit.Request {
	part := g.part
	if n.IsPart() {
		n, part = n.Parent(), n.Name()
	}
	r := edit.Request{Action: edit.Replace, File: n, From: g.changed(), Settings: f.Settings}
	for _, out := range g.outputs {
		if r.Err = out.checkSingle(); r.Err != nil {
			return r
		}
	}
	if first := g.outputs[0]; g.target == convert.Copied {
		unreadText := first.Kind == media.KindText && first.Suffix != "" // convert could not tell its character set
		if first.renamed() || unreadText || n.Identify().Format != nil && n.Identify().Format.Everyday {
			return edit.Replacing(n, first.file(), false, f.Settings)
		}
		r.Raw = first.file()
		return r
	}
	if r.Err = edit.CheckEncodes(n); r.Err != nil {
		return r
	}
	if slices.ContainsFunc(n.Identify().Format.Targets, func(t format.Target) bool { return t.ID == g.target }) {
		r.Parts = []format.Edit{f.editOf(g, format.WholeFile)}
		return r
	}
	parts, err := n.Parts(n.Source())
	if i := slices.IndexFunc(parts, func(p format.Part) bool { return p.Name == part }); i >= 0 {
		r.Parts = []format.Edit{f.editOfPart(g, i, parts[i])}
	} else {
		r.Err = fault.Join(fault.Unsupported("its %s cannot be written back; convert --editable writes what can be", g.target), err)
	}
	return r
}

// dropResaved unmarks the files that an editor has saved again with the same content, which would only lose by being
// encoded. It makes the outputs anew to compare, and reports whether all came out as the manifest remembers them.
func (f *folder) dropResaved(n *tree.Node, groups []*group) (reproduced bool) {
	pending := make(map[string][]*output) // by the hash that convert recorded
	targets := make(map[string]bool)
	for _, g := range groups {
		for _, out := range g.outputs {
			if len(out.edits) > 0 && out.Hash != "" && g.target != convert.Copied && importer.CanCompare(out.Suffix) {
				pending[out.Hash] = append(pending[out.Hash], out)
				targets[g.target] = true
			}
		}
	}
	if len(pending) == 0 {
		return true
	}
	// An error here leaves the files marked, and encoding them meets it again.
	convert.Export(f.ctx, n, slices.Sorted(maps.Keys(targets)), func(_ string, content *io.SectionReader) error {
		hash, err := hostfs.Hash(content)
		for _, out := range pending[hash] {
			then := n.Tree().OpenReader(path.Base(out.name), content, content.Size())
			out.edits = slices.DeleteFunc(out.edits, func(file *tree.Node) bool { return importer.Same(then, file) })
			then.Release()
		}
		delete(pending, hash)
		return err
	})
	return len(pending) == 0
}
