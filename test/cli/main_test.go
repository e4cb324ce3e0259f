package cli_test

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/trowel/trowel/internal/cli"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"trowel": func() { os.Exit(cli.Main()) }})
}

// TestScripts runs the transcripts in testdata. In them, "exits N COMMAND" checks the status of a call of trowel.
func TestScripts(t *testing.T) {
	exits := func(ts *testscript.TestScript, _ bool, args []string) {
		got := "exit status 0"
		if err := ts.Exec("trowel", args[1:]...); err != nil {
			got = err.Error()
		}
		if got != "exit status "+args[0] {
			ts.Fatalf("%s, want %s", got, args[0])
		}
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits}})
}
