package cli_test

import (
	"bufio"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/testkit"
)

// snapshot returns a digest of each file below a folder.
func snapshot(dir string) map[string]string {
	files := make(map[string]string)
	fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, _ error) error {
		if files[path] = "folder"; !entry.IsDir() {
			files[path] = testkit.Sum(testkit.Must(os.ReadFile(filepath.Join(dir, path))))
		}
		return nil
	})
	return files
}

func TestAKilledRunLeavesWholeFilesAndTheNextEndsTheSame(t *testing.T) {
	t.Parallel()
	in, whole := t.TempDir(), t.TempDir()
	testkit.Run(t, "trowel", "sample", "-o", filepath.Join(in, "1.iso"))
	testkit.Write(t, in, "2.iso", testkit.Must(os.ReadFile(filepath.Join(in, "1.iso"))))
	convert := func(out, jobs string) []string {
		return []string{"convert", in, "--to", "png,wav,txt,glb", "--json", "-j", jobs, "-o", out}
	}
	lines := strings.Count(string(testkit.Run(t, "trowel", convert(whole, "1")...)), "\n")
	want, interrupted := snapshot(whole), 0
	for _, after := range []int{1, lines / 6, lines / 3} {
		out := t.TempDir()
		run := exec.Command("trowel", convert(out, "4")...)
		said := bufio.NewScanner(testkit.Must(run.StdoutPipe()))
		said.Buffer(nil, 1<<24)
		if err := run.Start(); err != nil {
			t.Fatal(err)
		}
		for range after {
			said.Scan()
		}
		if run.Process.Kill(); run.Wait() != nil {
			interrupted++
		}
		for path, sum := range snapshot(out) {
			if sum != want[path] && !strings.HasPrefix(path, hostfs.ScratchName) {
				t.Errorf("killed after %d files, it leaves a wrong %s", after, path)
			}
		}
		if testkit.Run(t, "trowel", convert(out, "3")...); !maps.Equal(snapshot(out), want) {
			t.Errorf("killed after %d files, the next run ends otherwise", after)
		}
	}
	if interrupted == 0 {
		t.Error("every run was over before it was killed")
	}
}
