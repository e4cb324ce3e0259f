package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) lsCommand() *cobra.Command {
	l := &lister{app: a}
	cmd := &cobra.Command{
		Use:     "ls PATH...",
		Short:   "List the members of a folder, a disc or an archive, with size and format",
		Example: "  trowel ls game.chd/Art\n  trowel ls -r game.zip --include \"*.cel\"",
		Long: `Ls lists members in stored order, and the parts of a file that has several.
Of an unknown file or a program that is named, it also lists the cels and files found in it.`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completePath,
		RunE: a.runOnNodes(func(ctx context.Context, nodes []*trowel.Node) (err error) {
			defer a.buffered()()
			if l.filter, err = trowel.NewFilter(a.include, a.exclude); err != nil {
				return err
			}
			for _, node := range nodes {
				if len(nodes) == 1 {
					l.top = strings.TrimSuffix(node.Path(), "/") + "/"
				}
				if err := l.listInput(ctx, node); err != nil {
					return err
				}
			}
			return nil
		}),
	}
	cmd.Flags().BoolVarP(&l.recursive, "recursive", "r", false, "enter the folders and containers inside, too")
	return cmd
}

type lister struct {
	*app
	recursive bool
	filter    trowel.Filter
	top       string // what text output leaves out of each path
}

func (l *lister) listInput(ctx context.Context, node *trowel.Node) error {
	parts, err := l.listParts(node)
	finds, _ := node.Dig(ctx) // the file's own entry says if it cannot be read
	if err == nil && len(finds) > 0 {
		parts += len(finds)
		l.warn(node.Path(), finds[0].Container().ListingWarnings()...)
		err = l.listNodes(ctx, finds)
	}
	switch {
	case err != nil:
		return err
	case node.IsContainer():
		info, _ := node.Identify() // listing reports the damage that bears on it
		isSaid := func(warning string) bool { return slices.Contains(info.Warnings, warning) }
		l.warn(node.Path(), slices.Concat(info.Warnings, slices.DeleteFunc(node.ListingWarnings(), isSaid))...)
		return l.listMembers(ctx, node)
	case parts == 0:
		return l.print(l.entry(node))
	}
	return nil
}

func (l *lister) listParts(node *trowel.Node) (listed int, err error) {
	parts, _ := node.Parts() // damage is for identify and convert to report
	for _, part := range parts {
		if part.Name == "" {
			continue
		}
		listed++
		e := entry{Part: true}
		e.Info = trowel.Info{Path: node.Path() + "/" + part.Name, Format: node.Format(), Kind: part.Kind, Label: part.Label}
		e.Facts = map[string]any{}
		if err := l.print(e); err != nil {
			return listed, err
		}
	}
	return listed, nil
}

func (l *lister) listMembers(ctx context.Context, node *trowel.Node) error {
	children, err := node.Children()
	l.fail(err)
	defer node.Release()
	return l.listNodes(ctx, children)
}

func (l *lister) listNodes(ctx context.Context, children []*trowel.Node) error {
	return inOrder(ctx, l.workers, children, l.entry, func(e entry) error {
		if err := l.print(e); err != nil {
			return err
		}
		if l.recursive && e.node.IsContainer() && !l.filter.Excludes(l.shown(e)) {
			l.warn(e.Path, e.node.ListingWarnings()...)
			return l.listMembers(ctx, e.node)
		}
		return nil
	})
}

type entry struct {
	identity
	Part bool `json:"part,omitempty"`
	node *trowel.Node
}

// entry reads the facts only for JSON, as the text has no place for them.
func (l *lister) entry(node *trowel.Node) entry {
	e := entry{node: node}
	e.Info = trowel.Info{Path: node.Path(), Size: node.Size(), Format: node.Format(), Label: node.Label()}
	e.unreadable = node.Err()
	if l.json {
		info, err := node.Identify()
		e.Info, e.Error = info, errorText(err)
	}
	if !l.recursive || !node.IsContainer() {
		node.Release()
	}
	return e
}

func (l *lister) shown(e entry) string { return strings.TrimPrefix(e.Path, l.top) }

func (l *lister) print(e entry) error {
	path, size := l.shown(e), fmt.Sprint(e.Size)
	if !l.filter.Includes(path) {
		if l.recursive && !e.Part && e.node.MayHideFiles() && !l.filter.Excludes(path) {
			l.fail(e.unreadable)
		}
		return nil
	}
	l.fail(e.unreadable)
	if l.json {
		return l.printJSON(e)
	}
	if e.Part {
		size, e.Format = "part", string(e.Kind)
	} else if e.node.IsFolder() {
		size, path = "", path+"/"
	}
	if e.Label != "" {
		path += "  (" + trowel.Printable(e.Label) + ")"
	}
	_, err := fmt.Fprintf(l.stdout, "%10s  %-14s  %s\n", size, e.Format, path)
	return err
}
