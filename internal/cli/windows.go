package cli

import (
	"bufio"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/inconshreveable/mousetrap"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/trowel/trowel"
)

// suitWindows does for the commands what a shell does elsewhere, and opens the viewer for those who use no terminal.
func (a *app) suitWindows(root *cobra.Command, args []string) {
	cobra.MousetrapHelpText = "" // or cobra would refuse a double click
	for _, cmd := range root.Commands() {
		if cmd.Args != nil && cmd.RunE != nil {
			takeWindowsPaths(cmd)
		}
	}
	if _, _, unknown := root.Find(args); len(args) == 0 {
		a.say("To open a game of your own, drop its file or folder on trowel.exe. `trowel --help` lists the commands.")
		root.SetArgs([]string{"serve"})
	} else if unknown != nil && !slices.ContainsFunc(args, isAbsent) {
		root.SetArgs([]string{"serve", "--", oneToShow(args)})
	}
}

func isAbsent(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

// oneToShow returns, of files that were dropped together, the cue sheet that owns the others, or else their folder.
func oneToShow(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	folder := filepath.Dir(paths[0])
	t, err := trowel.NewTree(trowel.Options{})
	if err != nil {
		return folder
	}
	defer t.Close()
	whole := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		around, err := t.Open(filepath.Dir(path))
		if err != nil {
			return false
		}
		file, err := around.Open(filepath.Base(path))
		return err == nil && file.Owner() != nil
	})
	if len(whole) == 1 {
		return whole[0]
	}
	return folder
}

// takeWindowsPaths has a command expand wildcards in its paths, and take backslashes in those that lie inside a game.
func takeWindowsPaths(cmd *cobra.Command) {
	expand := func(args []string) (expanded []string) {
		for i, arg := range args {
			if isPattern := cmd.Name() == "grep" && i == 0; isPattern {
				expanded = append(expanded, arg)
			} else {
				expanded = append(expanded, expandWildcards(arg)...)
			}
		}
		return expanded
	}
	check, run := cmd.Args, cmd.RunE
	cmd.Args = func(cmd *cobra.Command, args []string) error { return check(cmd, expand(args)) }
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for _, name := range []string{"include", "exclude", "add", "remove"} {
			if flag := cmd.Flags().Lookup(name); flag != nil {
				useSlashes(flag)
			}
		}
		return run(cmd, expand(args))
	}
}

func useSlashes(flag *pflag.Flag) {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		values := list.GetSlice()
		for i, value := range values {
			values[i] = filepath.ToSlash(value)
		}
		list.Replace(values) // any text is a valid value
	}
}

const strayQuoteAdvice = `An argument has a " in it. If you typed a backslash before a closing quote, as in "My Games\", leave it out.`

// hasStrayQuote looks for what Windows makes of a quoted folder that ends in a backslash, as PowerShell completes it.
// The closing quote becomes text, and takes the arguments after it along.
func hasStrayQuote(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool { return strings.Count(arg, `"`)%2 == 1 })
}

// keepWindowOpen lets an error be read, since the window of a program that Explorer started closes with it.
func (a *app) keepWindowOpen() {
	if mousetrap.StartedByExplorer() && isTerminal(a.stderr) {
		a.say("Press Enter to close this window.")
		bufio.NewReader(os.Stdin).ReadString('\n')
	}
}
