package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) formatsCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "formats [ID]",
		Short:             "List the formats and targets, or show one with its options",
		Example:           "  trowel formats\n  trowel formats cel",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFormat,
		RunE: a.run(func(_ context.Context, args []string) error {
			t, err := a.newTree()
			if err != nil {
				return err
			}
			defer t.Close()
			w := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
			if len(args) == 0 {
				a.listFormats(w)
			} else if !a.showFormat(w, strings.ToLower(args[0])) {
				return wrongCall("there is no format or target %q; `trowel formats` lists them", args[0])
			}
			return w.Flush()
		}),
	}
}

func (a *app) listFormats(w io.Writer) {
	if a.json {
		for _, f := range a.formats() {
			a.fail(a.printJSON(f))
		}
		return
	}
	fmt.Fprintln(w, "FORMAT\tKIND\tTROWEL\tWRITES\tEVIDENCE\tTITLE")
	for _, f := range a.formats() {
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\t%s\t%s\n", f.ID, f.Kind, abilities(f), cmp.Or(writers(f), "-"), f.Evidence, f.Title)
	}
	fmt.Fprintln(w, "\nTARGET\tTAKES\tTITLE")
	for _, t := range trowel.Targets() {
		fmt.Fprintf(w, "%s\t%s\t%s\n", t.ID, strings.Trim(fmt.Sprint(t.Kinds), "[]"), t.Title)
	}
	for _, f := range a.formats() {
		for _, t := range f.Targets {
			fmt.Fprintf(w, "%s\t%s\t%s\n", t.ID, f.ID, t.Title)
		}
	}
}

func abilities(f trowel.Format) string {
	var can []string
	if f.Members {
		can = append(can, "opens")
	}
	if f.Copied {
		can = append(can, "copies")
	} else if f.Decodes || len(f.Targets) > 0 {
		can = append(can, "converts")
	}
	if can == nil {
		return "identifies"
	}
	return strings.Join(can, ", ")
}

// writers names the commands that write a format. replace goes with rebuild.
func writers(f trowel.Format) string {
	var commands []string
	if f.Edits || f.Rebuilds {
		commands = append(commands, "rebuild")
	}
	if f.Encodes {
		commands = append(commands, "encode")
	}
	if f.Packs {
		commands = append(commands, "pack")
	}
	return strings.Join(commands, ", ")
}

// showFormat reports whether a format or a target has the id.
func (a *app) showFormat(w io.Writer, id string) (found bool) {
	for _, f := range a.formats() {
		if f.ID != id {
			continue
		}
		found = true
		if a.json {
			a.fail(a.printJSON(f))
			return true
		}
		fmt.Fprintf(w, "%s: %s\nKind: %s. Evidence: %s. Trowel %s it.\n", f.ID, f.Title, f.Kind, f.Evidence, abilities(f))
		if writers(f) != "" {
			fmt.Fprintf(w, "It is written by: %s.\n", writers(f))
		}
		showOptions(w, f.Options)
		for _, t := range f.Targets {
			fmt.Fprintf(w, "  --to %s\t%s\n", t.ID, t.Title)
		}
	}
	if id == "import" {
		found = true
		if a.json {
			a.fail(a.printJSON(map[string]any{"id": id, "options": trowel.ImportOptions()}))
			return true
		}
		fmt.Fprintln(w, "import: how your own files are read, for a format of any kind")
		showOptions(w, trowel.ImportOptions())
	}
	for _, t := range allTargets() {
		if t.ID != id {
			continue
		}
		found = true
		if a.json {
			a.fail(a.printJSON(t))
			return true
		}
		fmt.Fprintf(w, "--to %s: %s\n", t.ID, t.Title)
		showOptions(w, t.Options)
	}
	return found
}

// allTargets returns the targets of any format, and then each format's own.
func allTargets() []trowel.Target {
	targets := trowel.Targets()
	for _, f := range trowel.Formats() {
		targets = append(targets, f.Targets...)
	}
	return targets
}

func showOptions(w io.Writer, options []trowel.Option) {
	for _, o := range options {
		var notes []string
		if len(o.Choices) > 0 {
			notes = append(notes, strings.Join(o.Choices, ", "))
		} else if o.Max > 0 {
			notes = append(notes, fmt.Sprintf("%d to %d", o.Min, o.Max))
		}
		if o.Default != "" {
			notes = append(notes, "default "+o.Default)
		}
		fmt.Fprintf(w, "  --set %s=\t%s\n", o.Key, o.Help)
		if notes != nil {
			fmt.Fprintf(w, "\t(%s)\n", strings.Join(notes, "; "))
		}
	}
}
