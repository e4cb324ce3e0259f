package cli

import (
	"bufio"
	"encoding/json"
	"fmt"

	"github.com/trowel/trowel/internal/names"
)

// say prints a line on standard error. Text from files cannot drive the terminal through it.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stderr, names.Printable(fmt.Sprintf(format, args...)))
}

// line prints a line on standard output, as safely as say does.
func (a *app) line(format string, args ...any) {
	fmt.Fprintln(a.stdout, names.Printable(fmt.Sprintf(format, args...)))
}

// fail reports a loss, unless err is nil.
func (a *app) fail(err error) {
	if err != nil {
		a.lost = true
		a.say("error: %v", err)
	}
}

func (a *app) warn(path string, warnings ...string) {
	for _, warning := range warnings {
		if !a.quiet {
			a.say("warning: %s: %s", path, warning)
		}
	}
}

func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.stdout)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return names.Printable(err.Error())
}

// buffered gathers standard output into large writes, until the function that it returns is called.
func (a *app) buffered() (flush func()) {
	direct := a.stdout
	buffer := bufio.NewWriter(direct)
	a.stdout = buffer
	return func() {
		a.stdout = direct
		a.fail(buffer.Flush())
	}
}
