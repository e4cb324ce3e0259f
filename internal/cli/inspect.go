package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) inspectCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:               "inspect PATH...",
		Short:             "Show a file's fields, with offsets, sizes and values, and the bytes that none explains",
		Example:           "  trowel inspect game.chd/Art/title.cel",
		Long:              "Inspect shows what the format's own parser reads. On a damaged file it goes as far as the error.",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completePath,
		RunE: a.runOnNodes(func(_ context.Context, nodes []*trowel.Node) error {
			for _, node := range nodes {
				a.inspect(node, all)
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "show long lists whole, as --json does")
	return cmd
}

func (a *app) inspect(node *trowel.Node, all bool) {
	found, err := node.Inspect()
	flush := a.buffered()
	if a.json {
		info, _ := node.Identify()
		info.Warnings = found.Warnings
		escapeValues(found.Fields)
		a.fail(a.printJSON(struct {
			trowel.Info
			Fields []trowel.Field `json:"fields"`
			Error  string         `json:"error,omitempty"`
		}{info, found.Fields, errorText(err)}))
	} else {
		fmt.Fprintf(a.stdout, "%s: %s, %d bytes\n%10s %10s\n", node.Path(), node.Format(), node.Size(), "offset", "size")
		fieldPrinter{a, node, all}.print(found.Fields, "", false)
	}
	flush()
	a.warn(node.Path(), found.Warnings...)
	if node.Format() == "unknown" || node.Format() == "section" {
		a.warn(node.Path(), "no format fits, so there are no fields; `trowel probe` guesses what it holds")
	}
	a.fail(err)
}

// escapeValues keeps the bytes of a string that JSON cannot hold.
func escapeValues(fields []trowel.Field) {
	for i := range fields {
		if text, ok := fields[i].Value.(string); ok && !utf8.ValidString(text) {
			fields[i].Value = trowel.Printable(text)
		}
		escapeValues(fields[i].Children)
	}
}

type fieldPrinter struct {
	*app
	node *trowel.Node
	all  bool
}

func (p fieldPrinter) print(fields []trowel.Field, indent string, detached bool) {
	const first, last = 48, 8
	hidden := len(fields) - first - last
	if p.all || hidden <= last {
		hidden = 0
	}
	for i, f := range fields {
		if i >= first && i < first+hidden {
			if i == first {
				fmt.Fprintf(p.stdout, "%21s  %s... %d more; --all shows them\n", "", indent, hidden)
			}
			continue
		}
		if f.Gap {
			f.Name = "(" + f.Name + ")"
		}
		line := fmt.Sprintf("%10d %10d  %s%s  %s", f.Offset, f.Size, indent, trowel.Printable(f.Name), p.value(f, detached))
		fmt.Fprintln(p.stdout, strings.TrimRight(line, " "))
		p.print(f.Children, indent+"  ", detached || f.Detached)
	}
}

func (p fieldPrinter) value(f trowel.Field, detached bool) string {
	const shown = 12
	switch value := f.Value.(type) {
	case string:
		return "= " + strconv.QuoteToASCII(value[:min(len(value), 200)])
	case uint64:
		if value > 9 {
			return fmt.Sprintf("= %d (%#x)", value, value)
		}
		return fmt.Sprint("= ", value)
	case int64:
		return fmt.Sprint("= ", value)
	}
	if f.Detached {
		return "(the offsets below count in it)"
	} else if detached || len(f.Children) > 0 {
		return ""
	}
	start := make([]byte, min(f.Size, shown))
	n, _ := p.node.Reader().ReadAt(start, f.Offset)
	if f.Size > shown {
		return fmt.Sprintf("% x ...", start[:n])
	}
	return fmt.Sprintf("% x", start[:n])
}
