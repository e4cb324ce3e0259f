package edit

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/importer"
	"github.com/trowel/trowel/internal/tree"
)

// Encode makes a new file of a format from the inputs.
func Encode(ctx context.Context, inputs []*tree.Node, f *format.Format, out Output) (*Result, error) {
	im := importer.Importer{Settings: inputs[0].Settings()}
	var edits []format.Edit
	for _, input := range inputs {
		edits = append(edits, im.Given(format.WholeFile, input))
	}
	return create(ctx, inputs, f, out, func(w *format.Writing) error { return encodeEdits(w, f, edits) })
}

// Pack makes a new container of a format from what a folder or another container holds.
func Pack(ctx context.Context, folder *tree.Node, f *format.Format, out Output) (*Result, error) {
	if !folder.IsContainer() {
		return nil, folder.Fail(fault.Unsupported("it is no folder or container"))
	}
	found, err := membersOf(folder, nil, importer.Importer{Settings: folder.Settings()})
	if err != nil {
		return nil, err
	}
	list := make(format.List, len(found))
	for i, m := range found {
		own := m.node.Member()
		list[i] = format.Entry{Fate: format.Added, Member: format.Member{
			Path: m.path, Folder: own.Folder, Size: own.Size, ModTime: own.ModTime,
			Open: own.Open, Err: own.Err, Damage: own.Damage,
		}}
	}
	return create(ctx, []*tree.Node{folder}, f, out, func(w *format.Writing) error {
		warnOfMod(w, f, folder)
		if err := f.Write.Container(w, list); err != nil {
			return err
		}
		var damage fault.Losses // it shows only once the files have been read
		for _, m := range found {
			damage.Add(m.node.Fail(m.node.Damage()))
		}
		return damage.Err()
	})
}

// A newMember is a file or folder of the user's, with the path that it is to have in a container.
type newMember struct {
	node *tree.Node
	path []string
}

// membersOf lists a folder or a container at every depth, under the names that its files had before extract made them safe.
func membersOf(folder *tree.Node, above []string, im importer.Importer) (list []newMember, err error) {
	children, err := im.Children(folder)
	if err != nil {
		return nil, err
	}
	for _, child := range children {
		name := child.OwnName()
		if importer.IsHousekeeping(name) {
			continue
		}
		if child.InFileSystem() {
			name = names.FromHost(name)
		}
		member := newMember{child, append(slices.Clip(above), name)}
		list = append(list, member)
		if child.IsFolder() {
			below, err := membersOf(child, member.path, im)
			if err != nil {
				return nil, err
			}
			list = append(list, below...)
		}
	}
	return list, nil
}

// create writes a file that has no original.
func create(ctx context.Context, inputs []*tree.Node, f *format.Format, out Output, write func(*format.Writing) error) (*Result, error) {
	first := inputs[0]
	name := filepath.Base(cmp.Or(out.Path, first.Name()))
	change := Change{Path: cmp.Or(out.Path, name), Format: f.ID, Action: Add}
	var protected []string
	for _, input := range inputs {
		change.From = append(change.From, input.Path())
		protected = append(protected, New(input).inputs...)
	}
	if err := checkName(first.Tree(), f, "", out); err != nil {
		return nil, err
	}
	d, err := openDestination(out, false, protected)
	if err != nil {
		return nil, err
	}
	defer d.close()
	sv := newSaving(ctx, first.Settings(), d)
	beside := map[string][]byte{}
	err = sv.withCompanions(f, hostfs.File{Name: name}, &change, func(out io.WriteSeeker, prepare func(*format.Writing)) error {
		return sv.run(f, first, out, &change.Report, func(w *format.Writing) error {
			prepare(w)
			if err := write(w); err != nil {
				return err
			}
			return keepBeside(beside, w.Extras, &w.Report)
		})
	})
	if err == nil {
		err = sv.writeBeside(beside)
	}
	if err != nil {
		change.Err = fmt.Errorf("%s as %s: %w", listed(change.From), f.ID, err)
	}
	return sv.finish([]Change{change}, nil, change.Err)
}

func listed(paths []string) string {
	const shown = 3
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
	}
	return strings.Join(paths, ", ")
}
