package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) catCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "cat PATH...",
		Short:             "Write a file's raw bytes to standard output",
		Example:           "  trowel cat game.chd/LaunchMe > LaunchMe",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completePath,
		RunE: a.runOnNodes(func(ctx context.Context, nodes []*trowel.Node) error {
			for _, node := range nodes {
				a.fail(a.cat(ctx, node))
			}
			return ctx.Err()
		}),
	}
}

func (a *app) cat(ctx context.Context, node *trowel.Node) error {
	if node.IsFolder() || node.IsPart() {
		return fmt.Errorf("%s: a folder or a part has no bytes of its own", node.Path())
	}
	for content := node.Reader(); ctx.Err() == nil; {
		if _, err := io.CopyN(a.stdout, content, 1<<20); err == io.EOF {
			break
		} else if err != nil {
			return fmt.Errorf("%s: %w", node.Path(), err)
		}
	}
	return node.Err()
}
