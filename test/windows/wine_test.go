//go:build linux && amd64

// Package windows_test runs the Windows binary under Wine.
package windows_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/testkit"
)

// A machine is a Windows of its own, whose drive G: is a folder of the test.
type machine struct {
	program, prefix, drive string
}

// randomLibrary forwards the one function that Go needs and Wine 8 lacks to RtlGenRandom.
const randomLibrary = "LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"

func newMachine(t *testing.T) machine {
	testkit.Tool(t, "wine")
	dir := t.TempDir()
	m := machine{filepath.Join(dir, "trowel.exe"), filepath.Join(dir, "prefix"), filepath.Join(dir, "drive")}
	t.Setenv("WINEPREFIX", m.prefix)
	t.Setenv("WINEDEBUG", "-all")
	t.Setenv("WINEDLLOVERRIDES", "mscoree,mshtml,winemenubuilder.exe,winebrowser.exe=") // no downloads, menus or browser
	t.Setenv("LC_ALL", "C.UTF-8")
	t.Setenv("DISPLAY", "")
	t.Cleanup(func() { exec.Command("wineserver", "-k").Run() }) // that of this prefix alone

	build := exec.Command("go", "build", "-C", testkit.Root(t), "-o", m.program, "./cmd/trowel")
	build.Env = append(os.Environ(), "GOOS=windows")
	if said, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	testkit.Must(0, os.Mkdir(m.prefix, 0o777))
	// Neither gets a pipe, which Wine's services would hold open for as long as they live.
	testkit.Must(0, exec.Command("wineserver", "--persistent=60").Run())
	testkit.Must(0, exec.Command("wine", "wineboot", "--init").Run())
	library := filepath.Join(m.prefix, "drive_c/windows/system32/bcryptprimitives.dll")
	if _, err := os.Stat(library); err != nil {
		definition := testkit.Write(t, dir, "random.def", []byte(randomLibrary))
		testkit.Run(t, "ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, definition)
	}
	testkit.Must(0, os.Mkdir(m.drive, 0o777))
	testkit.Must(0, os.Symlink(m.drive, filepath.Join(m.prefix, "dosdevices", "g:")))
	return m
}

// command returns a call of trowel.exe in G:\.
func (m machine) command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), "wine", append([]string{m.program}, args...)...)
	cmd.Dir = m.drive
	return cmd
}

// exits returns all that a call prints, and fails unless it ends with a status.
func (m machine) exits(t *testing.T, status int, args ...string) string {
	t.Helper()
	var said bytes.Buffer
	cmd := m.command(t, args...)
	cmd.Stdout, cmd.Stderr = &said, &said
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != status {
		t.Fatalf("trowel %s: %v, want status %d\n%s", strings.Join(args, " "), err, status, &said)
	}
	return said.String()
}

func (m machine) read(name string) []byte {
	return testkit.Must(os.ReadFile(filepath.Join(m.drive, name)))
}

func zipOf(files fs.FS) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	testkit.Must(0, errors.Join(w.AddFS(files), w.Close()))
	return file.Bytes()
}

func storedZipOf(name string, data []byte) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	testkit.Must(w.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})).Write(data)
	testkit.Must(0, w.Close())
	return file.Bytes()
}
