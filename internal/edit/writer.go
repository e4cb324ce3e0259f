package edit

import (
	"context"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/hostfs/spool"
	"github.com/trowel/trowel/internal/tree"
)

// A writer runs the writers of formats, under the settings of one job.
type writer struct {
	ctx      context.Context
	settings format.Settings
	// signs is false for a disc that no console is to start: one inside another file, one that is only looked at, or by the user's wish.
	signs bool
}

// like writes a file in the place of an original, and adds to the report.
func (wr writer) like(original *tree.Node, out io.WriteSeeker, report *format.Report, write func(*format.Writing) error) error {
	return wr.run(original.Identify().Format, original, out, report, func(w *format.Writing) error {
		w.Original = original.Source()
		return fault.Join(write(w), original.Verify(wr.ctx)) // what is kept of a bad sector would get a good checksum
	})
}

// container writes an original with the changes of an overlay. prepare, if not nil, completes the Writing.
func (wr writer) container(
	original *tree.Node, o *tree.Overlay, out io.WriteSeeker, report *format.Report, prepare func(*format.Writing),
) error {
	list, err := original.List(o)
	if err != nil {
		return err
	}
	return wr.like(original, out, report, func(w *format.Writing) error {
		if prepare != nil {
			prepare(w)
		}
		return original.Identify().Format.Write.Container(w, list)
	})
}

// run writes a file of a format, with the name, settings and surroundings of a node.
func (wr writer) run(
	f *format.Format, near *tree.Node, out io.WriteSeeker, report *format.Report, write func(*format.Writing) error,
) (err error) {
	defer fault.Guard(&err)
	for _, option := range f.Options {
		if _, err := wr.settings.Value(f.ID, option); err != nil {
			return fmt.Errorf("for %s, %w", f.ID, err)
		}
	}
	w := format.NewWriting(wr.ctx, f, out, wr.settingsFor(f, near))
	w.Name = near.Name()
	w.Limits = near.Tree().Config().Limits
	w.Around, w.With = near.Source().Around, near.Source().With
	w.Report = *report
	w.Unsigned = !wr.signs
	err = write(w)
	*report = w.Report
	return fault.Join(wr.ctx.Err(), err)
}

// settingsFor lays the job's settings over those under which a file was read, and those over its container's rules.
func (wr writer) settingsFor(f *format.Format, n *tree.Node) format.Settings {
	settings := format.Settings{}
	maps.Copy(settings, n.Member().Rules)
	for key, value := range n.Settings() {
		if _, overruled := wr.settings[strings.TrimPrefix(key, f.ID+".")]; !overruled {
			settings[key] = value
		}
	}
	maps.Copy(settings, wr.settings)
	return settings
}

// encodeEdits runs a format's encoder, and passes on the quirks and the damage that it met in the user's files.
func encodeEdits(w *format.Writing, f *format.Format, edits []format.Edit) error {
	err := f.Write.Encode(w, edits)
	for _, edit := range edits {
		for _, file := range edit.Files {
			if damage := file.Damage(0, file.Size()); damage != nil && err == nil {
				err = fmt.Errorf("%s: %w", file.Name(), damage)
			}
			for _, warning := range file.Warnings() {
				w.Warn("%s: %s", file.Name(), warning)
			}
		}
	}
	return err
}

// spoolEarly is the size from which new bytes wait on disk, so that thousands of edits take little memory.
const spoolEarly = 1 << 20

// spooled returns what write writes, which stays readable for as long as the tree is open.
func spooled(t *tree.Tree, write func(io.WriteSeeker) error) (format.Member, error) {
	content := new(spool.Spool)
	err := write(content)
	if err == nil && content.Size() > spoolEarly {
		err = content.Spill()
		t.Own(content)
	}
	if err != nil {
		content.Close()
		return format.Member{}, err
	}
	return format.Member{Size: content.Size(), Open: func() (io.ReaderAt, error) { return content.Reader(), nil }}, nil
}
