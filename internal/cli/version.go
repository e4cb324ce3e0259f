package cli

import (
	"context"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: a.run(func(context.Context, []string) error {
			if a.json {
				return a.printJSON(map[string]string{"version": trowel.Version(), "go": runtime.Version()})
			}
			_, err := fmt.Fprintf(a.stdout, "trowel %s (%s, %s/%s)\n", trowel.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		}),
	}
}
