package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

// A writeCall is one call of a command that writes a game's files.
type writeCall struct {
	tree    *trowel.Tree
	args    []string
	first   *trowel.Node // the first of args, opened
	options trowel.WriteOptions
}

type writeJob func(context.Context, writeCall) (*trowel.Written, error)

func (a *app) replaceCommand() *cobra.Command {
	var raw bool
	cmd := a.writeCommand(&cobra.Command{
		Use:   "replace PATH NEW -o OUT",
		Short: "Write a disc, archive or file anew, with one asset replaced",
		Long: `Replace writes the file on disk that holds PATH to OUT, with NEW in the place of PATH.
A picture, sound, video, text, model or map is encoded like the original. A file of the original's
own format goes in as it is, unless the game may not take it so, as with a sound in another codec,
or an option such as depth or codec asks for a change. With --raw, any file goes in as it is.
An OUT that ends in .xdelta is a patch.`,
		Example: "  trowel replace game.iso/Art/title.cel title.png -o patched.iso",
		Args:    cobra.ExactArgs(2),
	}, func(ctx context.Context, call writeCall) (*trowel.Written, error) {
		with, err := call.tree.Open(call.args[1])
		if err != nil {
			return nil, err
		}
		a.met[with.Format()] = true
		return trowel.Replace(ctx, call.first, with, a.output, trowel.ReplaceOptions{WriteOptions: call.options, Raw: raw})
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
	}, func(ctx context.Context, call writeCall) (*trowel.Written, error) {
		inputs := []*trowel.Node{call.first}
		for _, path := range call.args[1:] {
			input, err := a.open(call.tree, path)
			if err != nil {
				return nil, err
			}
			inputs = append(inputs, input)
		}
		return trowel.Encode(ctx, inputs, to, a.output, call.options)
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
	}, func(ctx context.Context, call writeCall) (*trowel.Written, error) {
		return trowel.Pack(ctx, call.first, to, a.output, call.options)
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
		hasWorkFolder := cmd.Name() == "rebuild" && len(args) > 1
		if len(a.include) > 0 || len(a.exclude) > 0 && !hasWorkFolder {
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
		written, err := job(ctx, writeCall{t, args, first, options})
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
