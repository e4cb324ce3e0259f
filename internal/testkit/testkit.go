// Package testkit gives tests the corpus and other programs. Where one is absent the test is skipped, and in CI it fails.
package testkit

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns the project's folder.
func Root(t testing.TB) string {
	t.Helper()
	for dir := Must(os.Getwd()); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "cmd", "trowel")); err == nil {
			return dir
		}
	}
	t.Fatal("the test runs outside the project")
	return ""
}

// Corpus returns the path of a file or folder of the corpus, which lies beside the project.
func Corpus(t testing.TB, name string) string {
	t.Helper()
	corpus := filepath.Join(Root(t), "..", "shared", "corpus")
	if _, err := os.Stat(corpus); err != nil {
		absent(t, "the corpus is not at "+corpus)
	}
	return filepath.Join(corpus, filepath.FromSlash(name))
}

// CorpusFile returns the bytes of a file of the corpus.
func CorpusFile(t testing.TB, name string) []byte {
	t.Helper()
	return Must(os.ReadFile(Corpus(t, name)))
}

// Tool returns the path of a program.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		absent(t, name+" is not on the PATH")
	}
	return path
}

func absent(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}

// Run runs a Tool and returns its standard output.
func Run(t testing.TB, name string, args ...string) []byte {
	t.Helper()
	var said bytes.Buffer
	cmd := exec.CommandContext(t.Context(), Tool(t, name), args...)
	cmd.Stderr = &said
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, &said)
	}
	return out
}

// Must returns a value that the test's own set-up cannot do without.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Write makes a file, and its folders, at a slash-separated path below dir. It returns the file's path.
func Write(t testing.TB, dir, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(dir, filepath.FromSlash(name))
	err := os.MkdirAll(filepath.Dir(path), 0o777)
	if err == nil {
		err = os.WriteFile(path, data, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}
