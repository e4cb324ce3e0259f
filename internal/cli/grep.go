package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) grepCommand() *cobra.Command {
	var options trowel.GrepOptions
	cmd := &cobra.Command{
		Use:   "grep PATTERN PATH...",
		Short: "Search texts and bytes through discs and archives",
		Long: `Grep finds a regular expression in the files at and below each path, through all containers. It prints
PATH:LINE for a match in a text, and PATH@OFFSET for one in other bytes.

Bytes are read as UTF-8, which includes ASCII, unless --set charset=NAME names another character set.

The exit status is 0 if something was found, 1 if nothing was, and 2 after an error. -q prints nothing.`,
		Example: `  trowel grep -i "game over" game.chd
  trowel grep セーブ game.cue --set charset=shift-jis
  trowel grep --hex "43 43 42 20 ?? ?? 00 50" game.iso -l`,
		Args:              cobra.MinimumNArgs(2),
		ValidArgsFunction: a.completePath,
		RunE: func(cmd *cobra.Command, args []string) error {
			a.answer = no
			return a.runOnNodes(func(ctx context.Context, nodes []*trowel.Node) error {
				return a.grep(ctx, args[0], nodes, options)
			})(cmd, args[1:])
		},
	}
	flags := cmd.Flags()
	flags.BoolVarP(&options.IgnoreCase, "ignore-case", "i", false, "match in any letter case")
	flags.BoolVarP(&options.Fixed, "fixed-strings", "F", false, "take the pattern as plain text")
	flags.BoolVar(&options.Hex, "hex", false, "take the pattern as hexadecimal bytes, with ?? for any")
	flags.BoolVarP(&options.FirstOnly, "files-with-matches", "l", false, "print only the paths of the files that match")
	cmd.MarkFlagsMutuallyExclusive("hex", "fixed-strings")
	cmd.MarkFlagsMutuallyExclusive("hex", "ignore-case")
	return cmd
}

func (a *app) grep(ctx context.Context, pattern string, nodes []*trowel.Node, options trowel.GrepOptions) error {
	if !isTerminal(a.stdout) {
		defer a.buffered()()
	}
	enough := errors.New("one match is enough")
	options.Include, options.Exclude = a.include, a.exclude
	options.Warn = func(warning string) { a.warnOfJob(warning) }
	for _, node := range nodes {
		errs, err := trowel.Grep(ctx, node, pattern, options, func(m trowel.Match) error {
			a.answer = yes
			switch {
			case a.json:
				return a.printJSON(m)
			case a.quiet:
				return enough
			case options.FirstOnly:
				a.line("%s", m.Path)
			case m.Line > 0:
				a.line("%s:%d: %s", m.Path, m.Line, m.Text)
			default:
				a.line("%s@%#x: %s", m.Path, m.Offset, m.Text)
			}
			return nil
		})
		if errors.Is(err, enough) {
			a.lost = false // as with grep -q, a match outweighs any error
			return nil
		}
		for _, err := range errs {
			a.fail(err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
