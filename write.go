package trowel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/edit"
	"github.com/trowel/trowel/internal/edit/workfolder"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// WriteOptions are those that Edits.Save, Rebuild, Replace, Encode and Pack share.
// The encoders take theirs from Options.Set, or from Node.As.
type WriteOptions struct {
	// DryRun does all the work and keeps nothing, to learn what would change and what would be lost. The output may then be "".
	DryRun bool
	// Force replaces existing files with other content. An input is never replaced.
	Force bool
	// Unsigned writes a 3DO disc even if that breaks its signatures, for emulators that do not check them. Otherwise the
	// program 3dt signs such a disc, and where it cannot, as in a browser, the error is ErrUnsigned.
	Unsigned bool
	// Put, if not nil, gets each file in place of the disk, under a slash-separated name: one below out if that is a
	// folder, and otherwise one beside it. The content is valid until Put returns. With an error, discard what it has had.
	// Edits.Save then takes "" for an output that is named like its source.
	Put func(name string, content *io.SectionReader) error
}

// ReplaceOptions are those of Replace.
type ReplaceOptions struct {
	WriteOptions
	// Raw puts in the new file's bytes as they are, whatever they hold.
	Raw bool
}

// Written tells what was written, or in a dry run would have been. With an error nothing was: the Written is then nil
// if the job could not start, and otherwise Changes has each edit that was refused.
type Written struct {
	// Changes has each file with new bytes, a container after what it holds.
	Changes []Change
	// Outputs are the paths on disk: a file or a folder, or a cue sheet and its tracks.
	Outputs []string
	// Warnings are about the job as a whole, such as that nothing is edited.
	Warnings []string
	// Patch is nil unless the output is one.
	Patch *Patch
}

// A Patch tells of a patch that was written, and of the file that it applies to: for a cue sheet or a CHD, the edited track's.
type Patch struct {
	Size       int64  `json:"size"`
	Source     string `json:"source"`
	SourceSize int64  `json:"source_size"`
	SourceSHA1 string `json:"source_sha1"`
}

// A Change is one file with new bytes, or one that is removed.
type Change struct {
	Path   string `json:"path"`
	Format string `json:"format"`
	Action Action `json:"action"`
	// From holds the paths of the files that it was made from, and none for a container that was only rebuilt.
	From    []string `json:"from"`
	OldSize int64    `json:"old_size"` // 0 for a new file
	Size    int64    `json:"size"`
	// Notes tell how it was written, such as a bit rate.
	Notes []string `json:"notes"`
	// Warnings tell what the real game may not accept.
	Warnings []string `json:"warnings"`
	// Losses tell what of the edit it does not hold, because an option allowed that or it is the format's very nature.
	Losses []string `json:"losses"`
	// Err says why the change was refused, or is nil.
	Err error `json:"-"`
}

// Rebuild is EditsIn and Edits.Save in one, for the folder on disk that Convert made of source.
func Rebuild(ctx context.Context, source *Node, dir, out string, options WriteOptions) (*Written, error) {
	if _, err := options.output(out); err != nil {
		return nil, err
	}
	folder, err := wrap(source.node.Tree().Open(dir))
	if err != nil {
		return nil, err
	}
	edits, err := EditsIn(ctx, source, folder, FolderOptions{Besides: []string{out}})
	if err != nil {
		return notWritten(err)
	}
	if len(edits.Changes()) == 0 {
		edits.set = edits.set.Warned(fmt.Sprintf("nothing in %s is edited", folder.Path()))
	}
	return edits.Save(ctx, out, options)
}

// Replace saves one edit, which gives a file or a part the content of with. The output stands for the file or folder
// on disk that holds asset. A picture, sound, text or model is encoded like asset, and a file of asset's own format goes in as it is,
// with the exceptions that ActionReplace has.
func Replace(ctx context.Context, asset, with *Node, out string, options ReplaceOptions) (*Written, error) {
	if _, err := options.output(out); err != nil {
		return nil, err
	}
	edits, err := NewEdits(asset).Apply(ctx, Edit{Action: ActionReplace, With: with, Raw: options.Raw})
	if err != nil {
		return notWritten(err)
	}
	return edits.Save(ctx, out, options.WriteOptions)
}

func notWritten(err error) (*Written, error) {
	if refused, ok := errors.AsType[*Refused](err); ok {
		return &Written{Changes: refused.Changes}, err
	}
	return nil, err
}

// Encode makes a new file, of a format that Encodes, from the inputs. Several pictures, or a folder of them, become frames.
func Encode(ctx context.Context, inputs []*Node, id, out string, options WriteOptions) (*Written, error) {
	if len(inputs) == 0 {
		return nil, badOption("there is nothing to encode")
	}
	f, err := writer(id, "encode", inputs[0], func(f *format.Format) bool { return f.Write.Encode != nil })
	if err != nil {
		return nil, err
	}
	output, err := options.output(out)
	if err != nil {
		return nil, err
	}
	return written(edit.Encode(ctx, unwrap(inputs), f, output))
}

// Pack makes a new container, of a format that Packs, from what a folder or another container holds.
func Pack(ctx context.Context, folder *Node, id, out string, options WriteOptions) (*Written, error) {
	f, err := writer(id, "pack", folder, func(f *format.Format) bool { return f.Write.Packs })
	if err != nil {
		return nil, err
	}
	output, err := options.output(out)
	if err != nil {
		return nil, err
	}
	if workfolder.IsConverted(folder.node) {
		return nil, folder.node.Fail(fault.Unsupported("it holds what convert wrote, and not the game's own files; " +
			"`trowel rebuild SOURCE DIR` writes its edits back"))
	}
	return written(edit.Pack(ctx, folder.node, f, output))
}

func (o WriteOptions) output(out string) (edit.Output, error) {
	if out == "" && !o.DryRun && o.Put == nil {
		return edit.Output{}, badOption("no output is named; only a dry run needs none")
	}
	return edit.Output{Path: out, DryRun: o.DryRun, Force: o.Force, Unsigned: o.Unsigned, Put: o.Put}, nil
}

// writer finds a format that can do a job, and checks the input's settings against it.
func writer(id, job string, input *Node, can func(*format.Format) bool) (*format.Format, error) {
	var ids []string
	for _, f := range input.node.Tree().Config().Formats {
		if can(f) {
			ids = append(ids, f.ID)
		}
	}
	known := usualID(id)
	if !slices.Contains(ids, known) {
		return nil, badOption("Trowel cannot %s to %q; it can to %s", job, id, strings.Join(ids, ", "))
	}
	f := input.node.Tree().Format(known)
	for _, option := range f.Options {
		if _, err := input.node.Settings().Value(f.ID, option); err != nil {
			return nil, badOption("for %s, %w", f.ID, err)
		}
	}
	return f, nil
}

func written(result *edit.Result, err error) (*Written, error) {
	if result == nil {
		return nil, err
	}
	changes := publicChanges(result.Changes)
	return &Written{Changes: changes, Outputs: result.Outputs, Warnings: result.Warnings, Patch: (*Patch)(result.Patch)}, err
}

func publicChanges(changes []edit.Change) (public []Change) {
	list := func(texts []string) []string { return append([]string{}, texts...) } // [] in JSON, not null
	for _, c := range changes {
		public = append(public, Change{
			Path: c.Path, Format: c.Format, Action: Action(c.Action), From: list(c.From), OldSize: c.OldSize, Size: c.Size,
			Notes: list(c.Notes), Warnings: list(c.Warnings), Losses: list(c.Losses), Err: c.Err,
		})
	}
	return public
}
