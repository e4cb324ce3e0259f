package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) diffCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "diff A B",
		Short: "List what was added, removed and changed between two games",
		Long: `Diff compares two files, folders, discs or archives, through all containers, and gives the facts that changed.
Of discs and archives it compares the files, so a CHD equals the cue sheet that it was made of.

The exit status is 0 if they are the same, 1 if they differ, and 2 after an error.`,
		Example:           "  trowel diff usa.chd japan.chd\n  trowel diff game.iso mod.iso --include \"*.cel\"",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: a.completePath,
		PreRun:            func(*cobra.Command, []string) { a.answer = yes },
		RunE: a.runOnNodes(func(ctx context.Context, nodes []*trowel.Node) error {
			if len(nodes) < 2 { // the other could not be opened, which has been reported
				return nil
			}
			return a.diff(ctx, nodes[0], nodes[1])
		}),
	}
}

func (a *app) diff(ctx context.Context, old, now *trowel.Node) error {
	compared, err := trowel.Diff(ctx, old, now, trowel.DiffOptions{Include: a.include, Exclude: a.exclude})
	if err != nil {
		return err
	}
	defer a.buffered()()
	for _, err := range compared.Errs {
		a.fail(err)
	}
	a.warnOfJob(compared.Warnings...)
	if len(compared.Differences) > 0 {
		a.answer = no
	}
	for _, d := range compared.Differences {
		if !a.json {
			a.line("%-7s  %s%s", d.Change, cmp.Or(d.Path, now.Name()), detailsOf(d))
		} else if err := a.printJSON(d); err != nil {
			return err
		}
	}
	return nil
}

func detailsOf(d trowel.Difference) string {
	var details []string
	for _, fact := range d.Facts {
		if d.Change == "changed" {
			words := strings.ReplaceAll(fact.Key, "_", " ")
			details = append(details, fmt.Sprintf("%s %s -> %s", words, factText(fact.Old), factText(fact.New)))
		} else {
			details = append(details, fmt.Sprintf("%s, %v bytes", d.Format, cmp.Or(fact.Old, fact.New)))
		}
	}
	switch {
	case d.Bytes == 1:
		details = append(details, fmt.Sprintf("1 byte differs, at %#x", d.FirstByte))
	case d.Bytes > 1:
		details = append(details, fmt.Sprintf("%d bytes differ, from %#x on", d.Bytes, d.FirstByte))
	case d.Format == "folder":
		details = append(details, "an empty folder")
	}
	if details == nil {
		return ""
	}
	return ": " + strings.Join(details, ", ")
}

func factText(value any) string {
	switch value := value.(type) {
	case nil:
		return "none"
	case []string:
		return "(" + strings.Join(value, ", ") + ")"
	}
	return fmt.Sprint(value)
}
