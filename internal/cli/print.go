package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"

	"github.com/trowel/trowel"
)

// say prints a line on standard error. Text from files cannot drive the terminal through it.
func (a *app) say(format string, args ...any) {
	fmt.Fprintln(a.stderr, trowel.Printable(fmt.Sprintf(format, args...)))
}

// line prints a line on standard output, as safely as say does.
func (a *app) line(format string, args ...any) {
	fmt.Fprintln(a.stdout, trowel.Printable(fmt.Sprintf(format, args...)))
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
		a.warnOfJob(path + ": " + warning)
	}
}

func (a *app) warnOfJob(warnings ...string) {
	for _, warning := range warnings {
		if !a.quiet {
			a.say("warning: %s", warning)
		}
	}
}

// drivesTerminal matches what JSON may leave as it is, and a terminal would obey.
var drivesTerminal = regexp.MustCompile(`[\x7F-\x9F\x{61C}\x{200E}\x{200F}\x{202A}-\x{202E}\x{2066}-\x{2069}]`)

func (a *app) printJSON(value any) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	text := line.Bytes()
	if slices.Max(text) >= 0x7F {
		escape := func(found []byte) []byte { return fmt.Appendf(nil, `\u%04x`, bytes.Runes(found)[0]) }
		text = drivesTerminal.ReplaceAllFunc(text, escape)
	}
	_, err := a.stdout.Write(text)
	return err
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return trowel.Printable(err.Error())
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
