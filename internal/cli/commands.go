package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The shared flags that say how files are read, and those that pick some of them.
const (
	reading = "format set with using raise-limits "
	picking = "include exclude "
)

// A commandGroup is the commands for one job, as the help lists them.
type commandGroup struct {
	title   string
	entries []groupEntry
}

// A groupEntry is a command, and the names of the shared flags that have an effect on it.
type groupEntry struct {
	command *cobra.Command
	flags   string
}

// commandGroups is the one list of commands.
func (a *app) commandGroups() []commandGroup {
	return []commandGroup{
		{"Browse a game:", []groupEntry{
			{a.serveCommand(), reading + "json quiet"},
			{a.lsCommand(), reading + picking + "json jobs"},
			{a.identifyCommand(), reading + "json jobs"},
			{a.catCommand(), reading},
			{a.grepCommand(), reading + picking + "json quiet"},
		}},
		{"Get its files out:", []groupEntry{
			{a.convertCommand(), reading + picking + "json quiet jobs"},
			{a.extractCommand(), reading + picking + "json quiet jobs"},
		}},
		{"Check a dump or a mod:", []groupEntry{
			{a.verifyCommand(), reading + picking + "json quiet"},
			{a.diffCommand(), reading + picking + "json"},
		}},
		{"Translate or mod it:", []groupEntry{
			{a.stringsCommand(), reading + picking + "json quiet jobs"},
			{a.rebuildCommand(), reading + "exclude json quiet"},
			{a.replaceCommand(), reading + "json quiet"},
			{a.encodeCommand(), reading + "json quiet"},
			{a.packCommand(), reading + "json quiet"},
		}},
		{"Work out a file:", []groupEntry{
			{a.inspectCommand(), reading + "json"},
			{a.probeCommand(), reading + "json"},
			{a.disasmCommand(), reading + "json jobs"},
		}},
		{"Learn about Trowel:", []groupEntry{
			{a.formatsCommand(), "using json"},
			{a.sampleCommand(), "quiet"},
			{a.versionCommand(), "json"},
		}},
	}
}

// addCommands shows each command only the shared flags that apply to it.
// The others are still accepted, so that a script can give all commands the same ones.
func addCommands(root *cobra.Command, groups []commandGroup) {
	cobra.EnableCommandSorting = false
	shared := root.PersistentFlags()
	shared.VisitAll(func(flag *pflag.Flag) { flag.Hidden = true })
	for _, group := range groups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, entry := range group.entries {
			entry.command.GroupID = group.title
			explainWrongCalls(entry.command)
			showFlags(entry.command, shared, strings.Fields(entry.flags))
			root.AddCommand(entry.command)
		}
	}
	last := groups[len(groups)-1].title
	root.SetHelpCommandGroupID(last)
	root.SetCompletionCommandGroupID(last)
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
