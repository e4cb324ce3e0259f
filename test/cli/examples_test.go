package cli_test

import (
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/cli"
)

// The Command Prompt of Windows passes single quotes on as text, so a glob in them would match nothing.
func TestExamplesQuoteForEveryShell(t *testing.T) {
	for _, cmd := range cli.Commands().Commands() {
		if strings.Contains(cmd.Example, "'") {
			t.Errorf("an example of %s has single quotes:\n%s", cmd.Name(), cmd.Example)
		}
	}
}
