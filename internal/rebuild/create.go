package rebuild

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/tree"
)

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
	return j.create(f, inputs, func(w *format.Writing) error { return encodeEdits(w, f, edits) })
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
		list = append(list, member)
		if child.IsFolder() {
			var below []format.Member
			below, err = j.members(child, member.Path)
			list = append(list, below...)
		}
	}
	return list, err
}

// create writes a file that has no original.
func (j *job) create(f *format.Format, inputs []*tree.Node, writer func(*format.Writing) error) (*Result, error) {
	c := &change{Change: Change{Path: j.out, Format: f.ID}, node: inputs[0]}
	for _, input := range inputs {
		c.From = append(c.From, input.Path())
	}
	name, err := j.stageFile(f)
	if err != nil {
		return nil, err
	}
	c.Path = cmp.Or(c.Path, name)
	err = j.stage.write(mainName(f, name), func(out io.WriteSeeker) (err error) {
		err = j.write(c, f, nil, out, func(w *format.Writing) error {
			j.name(w, c, name)
			return writer(w)
		})
		return fault.Join(err, c.count(out))
	})
	j.result.Changes = []*Change{&c.Change}
	if err != nil {
		c.Err = fmt.Errorf("%s as %s: %w", strings.Join(c.From[:min(len(c.From), 3)], ", "), f.ID, err)
	}
	return j.finish(c.Err)
}
