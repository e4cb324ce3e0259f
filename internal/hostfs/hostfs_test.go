package hostfs

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

func text(content string) func(io.WriteSeeker) error {
	return func(w io.WriteSeeker) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wantFiles compares all that a folder holds, with a file as NAME=CONTENT.
func wantFiles(t *testing.T, dir string, want ...string) {
	t.Helper()
	var got []string
	fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(filepath.Join(dir, name)); err == nil {
			name += "=" + string(data)
		}
		got = append(got, name)
		return nil
	})
	if !slices.Equal(got[1:], want) {
		t.Errorf("the folder holds %q, want %q", got[1:], want)
	}
}

func TestAFileAppearsWholeOrNotAtAll(t *testing.T) {
	dir := t.TempDir()
	file, broken := filepath.Join(dir, "a"), errors.New("broken")
	check(t, WriteFile(file, false, text("old")))
	err := WriteFile(file, true, func(w io.WriteSeeker) error {
		w.Write(make([]byte, 1<<20))
		return broken
	})
	if err != broken {
		t.Errorf("the error is %v", err)
	}
	check(t, WriteFile(file, false, text("old")))
	if err := WriteFile(file, false, text("new")); !errors.Is(err, ErrExists) {
		t.Errorf("the error is %v", err)
	}
	wantFiles(t, dir, "a=old")
	check(t, WriteFile(file, true, text("new")))
	wantFiles(t, dir, "a=new")
}

func TestAStageMovesNothingUnlessAllMayGo(t *testing.T) {
	dir := t.TempDir()
	check(t, WriteFile(filepath.Join(dir, "b"), false, text("mine")))
	commit := func(folder string) error {
		stage, err := NewStage(folder)
		check(t, err)
		defer stage.Close()
		for _, name := range []string{"a", "b", "c/d"} {
			check(t, stage.Write(File{Name: name, Replace: OnlyIf(false)}, text("new")))
		}
		return stage.Commit()
	}
	if err := commit(dir); !errors.Is(err, ErrExists) {
		t.Errorf("the error is %v", err)
	}
	wantFiles(t, dir, "b=mine")
	check(t, commit(filepath.Join(dir, "x")))
	wantFiles(t, dir, "b=mine", "x", "x/a=new", "x/b=new", "x/c", "x/c/d=new")
}

func TestNothingIsWrittenOutsideTheFolder(t *testing.T) {
	outside, inside := t.TempDir(), t.TempDir()
	check(t, os.Symlink(outside, filepath.Join(inside, "link")))
	dir, err := Open(inside)
	check(t, err)
	defer dir.Close()
	for _, name := range []string{"link/a", "../" + filepath.Base(outside) + "/a"} {
		if _, err := dir.Write(File{Name: name, Replace: OnlyIf(true)}, text("x")); err == nil {
			t.Errorf("%s was written", name)
		}
	}
	wantFiles(t, outside)
}

func TestOnlyOneRunClaimsAFolder(t *testing.T) {
	folder := t.TempDir()
	first, err := Open(folder)
	check(t, err)
	second, err := Open(folder)
	check(t, err)
	check(t, first.Claim())
	if err := second.Claim(); err == nil || !strings.Contains(err.Error(), "another run") {
		t.Errorf("the second claim gave %v", err)
	}
	first.Close()
	check(t, second.Claim())
	second.Close()
	wantFiles(t, folder)
}

func TestTheLitterOfAKilledRunGoesAndThatOfALiveOneStays(t *testing.T) {
	folder := t.TempDir()
	live, err := NewStage(folder)
	check(t, err)
	check(t, live.Write(File{Name: "live", Replace: OnlyIf(false)}, text("1")))
	killed := filepath.Join(folder, ScratchName, runPrefix+"killed")
	check(t, os.MkdirAll(killed, 0o777))
	check(t, os.WriteFile(filepath.Join(killed, "1"), nil, 0o666))

	check(t, WriteFile(filepath.Join(folder, "next"), false, text("2")))
	check(t, live.Commit())
	live.Close()
	wantFiles(t, folder, "live=1", "next=2")
}

func TestOnlyAFullOrReadOnlyDiskIsHopeless(t *testing.T) {
	for cause, want := range map[error]bool{syscall.ENOSPC: true, syscall.EROFS: true, syscall.EACCES: false, syscall.ENOTDIR: false} {
		if Hopeless(writeError("a", cause)) != want {
			t.Errorf("%v should be hopeless: %v", cause, want)
		}
	}
}
