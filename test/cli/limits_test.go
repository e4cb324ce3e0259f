//go:build linux && !race

package cli_test

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// inLittle returns a call of trowel that has 256 MB of memory and 5 seconds of CPU.
func inLittle(args ...string) *exec.Cmd {
	// The cap also counts what Go maps and never touches: its index of arenas, and a scratch buffer of crypto/rand.
	const megabytes, untouched = 256, 64
	capped := fmt.Sprintf(`ulimit -d %d -t 5 && exec trowel "$@"`, (megabytes+untouched)<<10)
	return exec.Command("bash", append([]string{"-c", capped, "-"}, args...)...)
}

// files holds contents by their paths.
type files map[string][]byte

// A trial is a command on a file that is past a limit. It runs in a folder of its own.
type trial struct {
	file    string
	size    int64 // if a hole, which takes no room on the disk, follows the content
	files   files
	command string // in which FILE stands for the file
	says    string
	blames  string // what the message must name
}

// Commands and messages that many trials share.
const (
	convert       = "convert FILE -o out"
	tooManyPixels = "the most that its size allows"
)

func convertAs(format string) string { return convert + " --format " + format }
func encodeTo(format string) string  { return "encode FILE -o out --to " + format }

func try[Content string | []byte](file string, content Content, command, says string) trial {
	return trial{file: file, files: files{file: []byte(content)}, command: command, says: says, blames: file}
}

func (tr trial) ofSize(size int64) trial {
	tr.size = size
	return tr
}

func (tr trial) beside(others ...files) trial {
	for _, more := range others {
		maps.Copy(tr.files, more)
	}
	return tr
}

func (tr trial) blaming(culprit string) trial {
	tr.blames = culprit
	return tr
}

func (tr trial) run(t *testing.T, status int) {
	dir := t.TempDir()
	for name, content := range tr.files {
		testkit.Write(t, dir, name, content)
	}
	if tr.size > 0 {
		testkit.Must(0, os.Truncate(filepath.Join(dir, tr.file), tr.size))
	}
	command := inLittle(strings.Fields(strings.ReplaceAll(tr.command, "FILE", tr.file))...)
	command.Dir = dir
	said, err := command.CombinedOutput()

	wanted := []string{tr.says, tr.blames}
	if status == 1 && strings.HasPrefix(tr.command, convert) {
		wanted = append(wanted, "error: "+tr.file)
	}
	isMissing := func(text string) bool { return !bytes.Contains(said, []byte(text)) }
	if command.ProcessState.ExitCode() != status || slices.ContainsFunc(wanted, isMissing) {
		t.Errorf("%v, where status %d and %q were wanted: %.600s", err, status, wanted, said)
	}
}

// wantRefusedInLittle fails for each trial that does not end with status 1 and its message, under the caps of inLittle.
func wantRefusedInLittle(t *testing.T, trials ...trial) { wantEndInLittle(t, 1, trials...) }

// wantEndInLittle is wantRefusedInLittle for any exit status.
func wantEndInLittle(t *testing.T, status int, trials ...trial) {
	for _, tr := range trials {
		t.Run(path.Base(tr.file), func(t *testing.T) {
			t.Parallel()
			tr.run(t, status)
		})
	}
}
