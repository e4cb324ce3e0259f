package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

// explainWrongCalls answers missing or surplus arguments with the command's form, in place of cobra's counts.
func explainWrongCalls(cmd *cobra.Command) {
	count := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		wrong := func(cause string, values ...any) error {
			return fmt.Errorf("%s; the call is `trowel %s`", fmt.Sprintf(cause, values...), cmd.Use)
		}
		if count(cmd, args) != nil {
			for n := range args {
				if count(cmd, args[:n]) == nil && count(cmd, args[:n+1]) != nil {
					return wrong("%q is one argument too many", args[n])
				}
			}
			return wrong("an argument is missing")
		}
		flags := cmd.Flags()
		if to := flags.Lookup("to"); to != nil && to.Value.String() == "" {
			return wrong("--to is missing")
		}
		dry, _ := flags.GetBool("dry-run")
		if out := flags.ShorthandLookup("o"); out != nil && out.Value.String() == "" && !dry && strings.Contains(cmd.Use, " -o ") {
			return wrong("-o is missing")
		}
		return nil
	}
}

// checkBuiltIns makes cobra's own commands refuse a wrong call, where they would print help and succeed.
func checkBuiltIns(root *cobra.Command) *cobra.Command {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		switch cmd.Name() {
		case "help":
			cmd.Args = func(_ *cobra.Command, args []string) error {
				_, _, err := root.Find(args)
				return err
			}
		case "completion":
			cmd.Args = cobra.ArbitraryArgs
			cmd.RunE = func(*cobra.Command, []string) error {
				return errors.New("name the shell: bash, zsh, fish or powershell")
			}
		}
	}
	return root
}
