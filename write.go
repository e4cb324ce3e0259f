package trowel

import (
	"context"
	"slices"
	"strings"

	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats"
	"github.com/trowel/trowel/internal/rebuild"
)

// WriteOptions are those that Rebuild, Replace, Encode and Pack share. The encoders take theirs from Options.Set, or from Node.As.
type WriteOptions struct {
	// DryRun does all the work and keeps nothing, to learn what would change and what would be lost. The output may then be "".
	DryRun bool
	// Force replaces existing files with other content. An input is never replaced.
	Force bool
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
	// Warnings are about the job as a whole, such as a file among the edits that is not written back.
	Warnings []string
}

// A Change is one file with new bytes.
type Change struct {
	Path   string `json:"path"`
	Format string `json:"format"`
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

// Rebuild writes source to out with the edits in dir, a folder that Convert made of source. Each edited output
// is encoded like its original, and every container above it is rebuilt. The output appears whole or not at all.
//
// A folder comes out as a folder, and so does a zip or 7z, unless it holds one disc and out is named like a file.
// A cue sheet or a CHD comes out as a cue sheet with its tracks.
func Rebuild(ctx context.Context, source *Node, dir, out string, options WriteOptions) (*Written, error) {
	if err := options.check(out); err != nil {
		return nil, err
	}
	return written(rebuild.Rebuild(ctx, source.node, dir, out, rebuild.Options(options)))
}

// Replace is Rebuild for one file or part, whose new content is with. The output stands for the file or folder on
// disk that holds asset. A picture, sound or text is encoded like asset; any other file goes in as it is.
func Replace(ctx context.Context, asset, with *Node, out string, options ReplaceOptions) (*Written, error) {
	if err := options.check(out); err != nil {
		return nil, err
	}
	return written(rebuild.Replace(ctx, asset.node, with.node, out, options.Raw, rebuild.Options(options.WriteOptions)))
}

// Encode makes a new file, of a format that Encodes, from the inputs. Several pictures, or a folder of them, become frames.
func Encode(ctx context.Context, inputs []*Node, id, out string, options WriteOptions) (*Written, error) {
	if len(inputs) == 0 {
		return nil, badOption("there is nothing to encode")
	}
	f, err := writer(id, "encode", inputs[0], (*format.Format).EncodesAfresh)
	if err == nil {
		err = options.check(out)
	}
	if err != nil {
		return nil, err
	}
	return written(rebuild.Encode(ctx, unwrap(inputs), f, out, rebuild.Options(options)))
}

// Pack makes a new container, of a format that Packs, from what a folder or another container holds.
func Pack(ctx context.Context, folder *Node, id, out string, options WriteOptions) (*Written, error) {
	f, err := writer(id, "pack", folder, func(f *format.Format) bool { return f.Pack != nil })
	if err == nil {
		err = options.check(out)
	}
	if err != nil {
		return nil, err
	}
	return written(rebuild.Pack(ctx, folder.node, f, out, rebuild.Options(options)))
}

func (o WriteOptions) check(out string) error {
	if out == "" && !o.DryRun {
		return badOption("no output is named; only a dry run needs none")
	}
	return nil
}

// writer finds a format that can do a job, and checks the input's settings against it.
func writer(id, job string, input *Node, can func(*format.Format) bool) (*format.Format, error) {
	var ids []string
	for _, f := range formats.All {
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

func written(result *rebuild.Result, err error) (*Written, error) {
	if result == nil {
		return nil, err
	}
	w := &Written{Outputs: result.Outputs, Warnings: result.Warnings}
	list := func(texts []string) []string { return append([]string{}, texts...) } // [] in JSON, not null
	for _, c := range result.Changes {
		w.Changes = append(w.Changes, Change{c.Path, c.Format, list(c.From), c.OldSize, c.Size, list(c.Notes), list(c.Warnings), list(c.Losses), c.Err})
	}
	return w, err
}
