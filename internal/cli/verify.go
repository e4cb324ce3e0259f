package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) verifyCommand() *cobra.Command {
	var lists []string
	cmd := &cobra.Command{
		Use:   "verify PATH...",
		Short: "Check discs, archives and mods, and name what is wrong",
		Long: `Verify reads all of each disc or archive, or of those in a folder. It says what is good, what is wrong
and in which file, and what it could not check.

Of a Total Annihilation mod it also lists what the game would miss. --with names the game, which supplies the rest.

The exit status is 0 if everything is good, and otherwise 1.`,
		Example: `  trowel verify game.chd
  trowel verify discs --dat redump.dat
  trowel verify tank.ufo --with TOTALA`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completePath,
		RunE: a.runOnNodes(func(ctx context.Context, nodes []*trowel.Node) error {
			return a.verify(ctx, nodes, lists)
		}),
	}
	cmd.Flags().StringArrayVar(&lists, "dat", nil, "name each disc from the Redump or Logiqx list in this `FILE`")
	return cmd
}

func (a *app) verify(ctx context.Context, nodes []*trowel.Node, lists []string) error {
	list, err := a.readDiscList(lists)
	if err != nil {
		return err
	}
	verdicts, all, passedOver := map[string]int{}, 0, 0
	options := trowel.VerifyOptions{Include: a.include, Exclude: a.exclude, List: list, OnVerification: func(v trowel.Verification) error {
		verdicts[v.Verdict]++
		all++
		return a.printVerification(v)
	}}
	seen := map[string]bool{}
	for _, node := range nodes {
		if owner := node.Owner(); owner != nil {
			node = owner
		}
		if seen[node.Path()] { // as when * names a cue sheet and its tracks
			continue
		}
		seen[node.Path()] = true
		verified, err := trowel.Verify(ctx, node, options)
		if err != nil {
			return err
		}
		passedOver += verified.PassedOver
		if len(verified.Verifications) == 0 {
			a.fail(fmt.Errorf("%s: it holds no disc, archive or mod to check", node.Path()))
		}
	}
	a.lost = a.lost || verdicts["good"] < all
	if all > 1 && !a.quiet {
		a.say("Good: %d. Wrong: %d. Unchecked: %d.", verdicts["good"], verdicts["wrong"], verdicts["unchecked"])
	}
	if all > 0 && passedOver > 0 && !a.quiet {
		a.say("Other files, which are no discs or archives and were not checked: %d.", passedOver)
	}
	return nil
}

func (a *app) readDiscList(paths []string) (*trowel.DiscList, error) {
	if len(paths) == 0 {
		return nil, nil
	}
	t, err := a.newTree()
	if err != nil {
		return nil, err
	}
	defer t.Close()
	files := make([]*trowel.Node, len(paths))
	for i, path := range paths {
		if files[i], err = t.Open(path); err != nil {
			return nil, err
		}
	}
	return trowel.ReadDiscList(files...)
}

// printVerification keeps, with --quiet, to the verdict and the reasons for one that is not good.
func (a *app) printVerification(v trowel.Verification) error {
	if a.json {
		return a.printJSON(v)
	}
	defer a.buffered()()
	if v.Name == "" {
		a.line("%s: %s", v.Path, v.Verdict)
	} else {
		a.line("%s: %s, %s", v.Path, v.Verdict, v.Name)
	}
	for _, verdict := range []string{"wrong", "warning", "good", "unchecked"} {
		for _, f := range v.Findings {
			if f.Verdict == verdict && (!a.quiet || verdict == v.Verdict && verdict != "good") {
				a.line("  %-9s  %s%s", f.Verdict, filesBefore(f.Files), f.Text)
			}
		}
	}
	return nil
}

func filesBefore(files []string) string {
	const shown = 8
	switch {
	case len(files) == 0:
		return ""
	case len(files) > shown:
		return fmt.Sprintf("%s and %d more: ", strings.Join(files[:shown], ", "), len(files)-shown)
	}
	return strings.Join(files, ", ") + ": "
}
