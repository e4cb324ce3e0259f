package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

// A writeJob gets the command's paths, of which the first is open.
type writeJob func(ctx context.Context, t *trowel.Tree, first *trowel.Node, args []string, options trowel.WriteOptions) (*trowel.Written, error)

func (a *app) replaceCommand() *cobra.Command {
	var raw bool
	cmd := a.writeCommand(&cobra.Command{
		Use:   "replace PATH NEW -o OUT",
		Short: "Write a disc, archive or file anew, with one asset replaced",
		Long: `Replace writes the file on disk that holds PATH to OUT, with NEW in the place of PATH.
A picture, sound, video, text, model or map is encoded like the original. A file of the original's
own format goes in as it is, and any other only with --raw. An OUT that ends in .xdelta is a patch.`,
		Example: "  trowel replace game.iso/Art/title.cel title.png -o patched.iso",
		Args:    cobra.ExactArgs(2),
	}, func(ctx context.Context, t *trowel.Tree, asset *trowel.Node, args []string, options trowel.WriteOptions) (*trowel.Written, error) {
		with, err := t.Open(args[1])
		if err != nil {
			return nil, err
		}
		a.met[with.Format()] = true
		return trowel.Replace(ctx, asset, with, a.output, trowel.ReplaceOptions{WriteOptions: options, Raw: raw})
	})
	cmd.Flags().BoolVar(&raw, "raw", false, "put in the bytes of NEW as they are, whatever they hold")
	return cmd
}

func (a *app) encodeCommand() *cobra.Command {
	var to string
	cmd := a.writeCommand(&cobra.Command{
		Use:   "encode FILE... --to ID -o FILE",
		Short: "Make a game's file from a picture, a sound or the like",
		Long: `Encode makes a new file of a game's format. Several pictures, or a folder of them, become frames.
"trowel formats" shows what can be written, and "trowel formats ID" the options.`,
		Example: "  trowel encode logo.png --to cel -o logo.cel\n  trowel encode in.wav --to aiff --set codec=sdx2 -o out.aifc",
		Args:    cobra.MinimumNArgs(1),
	}, func(ctx context.Context, t *trowel.Tree, first *trowel.Node, args []string, options trowel.WriteOptions) (*trowel.Written, error) {
		inputs := []*trowel.Node{first}
		for _, path := range args[1:] {
			input, err := a.open(t, path)
			if err != nil {
				return nil, err
			}
			inputs = append(inputs, input)
		}
		return trowel.Encode(ctx, inputs, to, a.output, options)
	})
	return toFlag(cmd, &to)
}

func (a *app) packCommand() *cobra.Command {
	var to string
	cmd := a.writeCommand(&cobra.Command{
		Use:     "pack DIR --to ID -o FILE",
		Short:   "Make a disc or an archive of the files in a folder",
		Example: "  trowel pack files --to opera -o data.iso",
		Args:    cobra.ExactArgs(1),
	}, func(ctx context.Context, _ *trowel.Tree, folder *trowel.Node, _ []string, options trowel.WriteOptions) (*trowel.Written, error) {
		return trowel.Pack(ctx, folder, to, a.output, options)
	})
	return toFlag(cmd, &to)
}

func toFlag(cmd *cobra.Command, to *string) *cobra.Command {
	cmd.Flags().StringVar(to, "to", "", "write the format with this `ID`")
	cmd.RegisterFlagCompletionFunc("to", completeFormat)
	return cmd
}

func (a *app) writeCommand(cmd *cobra.Command, job writeJob) *cobra.Command {
	var options trowel.WriteOptions
	cmd.Flags().StringVarP(&a.output, "output", "o", "", "write to this `PATH`")
	a.forceFlag(cmd)
	cmd.Flags().BoolVarP(&options.DryRun, "dry-run", "n", false, "list what would change and what would be lost, and write nothing")
	if cmd.Name() != "encode" {
		cmd.Flags().BoolVar(&options.Unsigned, "unsigned", false, "do not have 3dt sign a 3DO disc, for emulators that do not check")
	}
	cmd.ValidArgsFunction = a.completePath
	cmd.RunE = a.run(func(ctx context.Context, args []string) error {
		if findsEdits := cmd.Flags().Lookup("add") != nil && len(args) > 1; len(a.include) > 0 || len(a.exclude) > 0 && !findsEdits {
			return wrongCall("%s takes every file, so it has no use for --include or --exclude", cmd.Name())
		}
		t, err := a.newTree()
		if err != nil {
			return err
		}
		defer t.Close()
		first, err := a.open(t, args[0])
		if err != nil {
			return err
		}
		options.Force = a.force
		written, err := job(ctx, t, first, args, options)
		if refused, ok := errors.AsType[*trowel.Refused](err); ok {
			written = &trowel.Written{Changes: refused.Changes}
		}
		if written == nil || ctx.Err() != nil {
			return err
		}
		return a.reportWritten(written, options.DryRun, err)
	})
	return cmd
}

type changeObject struct {
	trowel.Change
	Error string        `json:"error"`
	Patch *trowel.Patch `json:"patch,omitempty"`
}

// reportWritten returns err unless it has been told, change by change.
func (a *app) reportWritten(written *trowel.Written, dry bool, err error) error {
	warnings := slices.Clone(written.Warnings)
	if last := len(written.Changes) - 1; a.json && last >= 0 { // those of the whole job go with the outermost file
		written.Changes[last].Warnings = append(written.Changes[last].Warnings, written.Warnings...)
		warnings = nil
	}
	told := false
	for i, change := range written.Changes {
		if change.Err != nil && errors.Is(err, change.Err) {
			told = true
		}
		a.fail(change.Err)
		switch {
		case a.json:
			object := changeObject{Change: change, Error: errorText(change.Err)}
			if i == len(written.Changes)-1 {
				object.Patch = written.Patch
			}
			a.fail(a.printJSON(object))
		case err == nil && (dry || !a.quiet):
			a.printChange(change)
		}
		for _, warning := range change.Warnings {
			if err == nil {
				warnings = append(warnings, change.Path+": "+warning)
			}
		}
		a.met[change.Format] = true
	}
	if patch := written.Patch; patch != nil && !a.json {
		a.line("The patch has %d bytes, and applies to %s, whose SHA-1 is %s.", patch.Size, patch.Source, patch.SourceSHA1)
	}
	a.warnOfJob(warnings)
	if err == nil {
		a.warnOfUnusedSettings(nil, true)
	}
	switch {
	case err != nil && !told:
		return err
	case a.quiet:
	case err != nil:
		a.say("Nothing was written.")
	case dry:
		a.say("This was a dry run, and nothing was written.")
	default:
		a.say("Wrote %s.", strings.Join(written.Outputs, ", "))
	}
	return nil
}

func (a *app) warnOfJob(warnings []string) {
	if a.quiet {
		return
	}
	for _, warning := range warnings[:min(len(warnings), warningsShown)] {
		a.say("warning: %s", warning)
	}
	if more := len(warnings) - warningsShown; more > 0 {
		a.say("warning: %d more are in the output of --json", more)
	}
}

func (a *app) printChange(change trowel.Change) {
	if change.Action == trowel.ActionRemove {
		a.line("%s is removed", change.Path)
		return
	}
	size := fmt.Sprintf("%d bytes", change.Size)
	if change.OldSize != 0 && change.OldSize != change.Size {
		size += fmt.Sprintf(", was %d", change.OldSize)
	}
	switch len(change.From) {
	case 0:
		a.line("%s (%s, %s)", change.Path, change.Format, size)
	case 1:
		a.line("%s (%s, %s) from %s", change.Path, change.Format, size, change.From[0])
	default:
		a.line("%s (%s, %s) from %s and %d more", change.Path, change.Format, size, change.From[0], len(change.From)-1)
	}
	for _, note := range change.Notes {
		a.line("  %s", note)
	}
	for _, loss := range change.Losses {
		a.line("  lost: %s", loss)
	}
}
