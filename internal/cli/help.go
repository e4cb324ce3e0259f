package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The shared flags that say how files are read, and those that pick some of them.
const (
	reading = "format set with using raise-limits "
	picking = "include exclude "
)

// A helpEntry names a command, and the shared flags that have an effect on it.
type helpEntry struct{ command, flags string }

var helpGroups = []struct {
	title   string
	entries []helpEntry
}{
	{"Browse a game:", []helpEntry{
		{"serve", "set with using raise-limits json quiet"},
		{"ls", reading + picking + "json jobs"},
		{"identify", reading + "json jobs"},
		{"cat", reading},
		{"grep", reading + picking + "json quiet"},
	}},
	{"Get its files out:", []helpEntry{
		{"convert", reading + picking + "json quiet jobs"},
		{"extract", reading + picking + "json quiet jobs"},
	}},
	{"Check a dump or a mod:", []helpEntry{
		{"verify", reading + picking + "json quiet"},
		{"diff", reading + picking + "json"},
	}},
	{"Translate or mod it:", []helpEntry{
		{"strings", reading + picking + "json quiet jobs"},
		{"rebuild", reading + "exclude json quiet"},
		{"replace", reading + "json quiet"},
		{"encode", reading + "json quiet"},
		{"pack", reading + "json quiet"},
	}},
	{"Work out a file:", []helpEntry{
		{"inspect", reading + "json"},
		{"probe", reading + "json"},
		{"disasm", reading + "json jobs"},
	}},
	{"Learn about Trowel:", []helpEntry{
		{"formats", "using json"},
		{"sample", "quiet"},
		{"version", "json"},
	}},
}

// arrangeHelp groups the commands by job, and shows each only the shared flags that apply to it.
// The others are still accepted, so that a script can give all commands the same ones.
func arrangeHelp(root *cobra.Command) {
	shared := root.PersistentFlags()
	shared.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	unplaced := root.Commands()
	for _, group := range helpGroups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		root.SetHelpCommandGroupID(group.title)
		root.SetCompletionCommandGroupID(group.title)
		for _, entry := range group.entries {
			cmd := unplaced[slices.IndexFunc(unplaced, func(c *cobra.Command) bool { return c.Name() == entry.command })]
			cmd.GroupID = group.title
			root.RemoveCommand(cmd)
			root.AddCommand(cmd)
			showFlags(cmd, shared, strings.Fields(entry.flags))
		}
	}
}

// showFlags gives a command its own visible copies of shared flags, which set the same values.
func showFlags(cmd *cobra.Command, shared *pflag.FlagSet, names []string) {
	for _, name := range names {
		own := *shared.Lookup(name)
		own.Hidden = false
		cmd.Flags().AddFlag(&own)
		if name == "format" {
			cmd.RegisterFlagCompletionFunc(name, completeFormat)
		}
	}
}
