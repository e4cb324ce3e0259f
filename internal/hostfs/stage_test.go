package hostfs

import (
	"errors"
	"path/filepath"
	"testing"
)

func TestAStageSparesAFileThatAppearsBeforeItsCommit(t *testing.T) {
	dir := t.TempDir()
	stage, err := NewStage(dir)
	check(t, err)
	check(t, stage.Write(File{Name: "a", Replace: OnlyIf(false)}, text("new")))
	check(t, WriteFile(filepath.Join(dir, "a"), false, text("mine")))
	if err := stage.Commit(); !errors.Is(err, ErrExists) {
		t.Errorf("the error is %v", err)
	}
	stage.Close()
	wantFiles(t, dir, "a=mine")
}
