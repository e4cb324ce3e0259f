package cli_test

import (
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/cli"
	"github.com/trowel/trowel/internal/testkit"
)

func TestEveryCommandHasAGroupAndExamplesThatParse(t *testing.T) {
	for _, cmd := range cli.Commands().Commands() {
		if cmd.GroupID == "" || !strings.Contains(cmd.Example, "trowel "+cmd.Name()) {
			t.Errorf("%s lacks a group or an example", cmd.Name())
		}
		for line := range strings.Lines(cmd.Example) {
			_, call, isCall := strings.Cut(line, "trowel ")
			if !isCall {
				continue
			}
			named, args, err := cli.Commands().Find(strings.Fields(call))
			if err != nil || named.ParseFlags(args) != nil {
				t.Errorf("the example %q is a wrong call", line)
			}
		}
	}
}

func TestHelpShowsOnlyTheFlagsThatApply(t *testing.T) {
	for command, shown := range map[string]bool{"convert": true, "pack": false, "version": false} {
		if help := string(testkit.Run(t, "trowel", command, "--help")); strings.Contains(help, "--include GLOB") != shown {
			t.Errorf("the help of %s is:\n%s", command, help)
		}
	}
	for _, args := range [][]string{{"--json", "version"}, {"version", "--json", "-j", "2"}} {
		if said := testkit.Run(t, "trowel", args...); said[0] != '{' {
			t.Errorf("%q prints %s", args, said)
		}
	}
}
