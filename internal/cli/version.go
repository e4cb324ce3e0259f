package cli

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version and its commit",
		Example: "  trowel version --json",
		Args:    cobra.NoArgs,
		RunE: a.run(func(context.Context, []string) error {
			version, commit := trowel.Version(), builtFrom()
			if a.json {
				return a.printJSON(map[string]string{"version": version, "commit": commit, "go": runtime.Version()})
			}
			if !strings.Contains(version, commit) {
				version += ", commit " + commit
			}
			_, err := fmt.Fprintf(a.stdout, "trowel %s (%s, %s/%s)\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		}),
	}
}

// builtFrom returns the start of the commit's hash, or "" if the build was not in a checkout.
func builtFrom() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				return fmt.Sprintf("%.12s", setting.Value)
			}
		}
	}
	return ""
}
