package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/trowel/trowel"
)

func (a *app) sampleCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sample -o FILE",
		Short:   "Write a small 3DO disc of Trowel's own art and sound, to try things on",
		Example: "  trowel sample -o demo.iso",
		Args:    cobra.NoArgs,
		RunE: a.run(func(context.Context, []string) error {
			err := trowel.WriteFile(a.output, a.force, func(w io.WriteSeeker) error { return trowel.WriteSample(w) })
			if err == nil && !a.quiet {
				a.say("Wrote %s.", a.output)
			}
			return err
		}),
	}
	a.outputFlags(cmd, "write the disc image to this `FILE`")
	return cmd
}
