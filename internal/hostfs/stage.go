package hostfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/trowel/trowel/internal/hostfs/names"
)

// A Stage is an output of several files that appears whole or not at all. They wait in the scratch folder until Commit.
type Stage struct {
	folder string
	// dir is the folder itself or, if that is new, the nearest one above it.
	dir     *Dir
	isNew   bool
	files   []*draft
	folders []string
	taken   map[string]bool
}

const staged = "staged"

// NewStage prepares to write into a folder, which need not exist.
func NewStage(folder string) (*Stage, error) {
	existing, err := NearestExisting(folder)
	if err != nil {
		return nil, err
	}
	_, absent := os.Stat(folder)
	s := &Stage{folder: folder, isNew: absent != nil, taken: make(map[string]bool)}
	if !s.isNew {
		existing = folder
	}
	if s.dir, err = Open(existing); err != nil {
		return nil, err
	}
	if err := s.Mkdir("."); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close removes all that has not been committed.
func (s *Stage) Close() { s.dir.Close() }

func (s *Stage) waiting(name string) string { return s.dir.inScratch(path.Join(staged, name)) }

func (s *Stage) final(name string) string { return filepath.Join(s.folder, filepath.FromSlash(name)) }

// Mkdir adds a folder, which may stay empty.
func (s *Stage) Mkdir(name string) error {
	s.folders = append(s.folders, path.Clean(name))
	return s.dir.Mkdir(s.waiting(name))
}

// Write adds a file.
func (s *Stage) Write(file File, write func(io.WriteSeeker) error) error {
	if !filepath.IsLocal(filepath.FromSlash(file.Name)) {
		return writeError(s.final(file.Name), fs.ErrInvalid)
	}
	if s.taken[file.Name] {
		return writeError(s.final(file.Name), errors.New("two files of the output have this name"))
	}
	draft := s.dir.newDraft(file, s.final(file.Name))
	defer draft.discard()
	s.files = append(s.files, draft)
	s.taken[file.Name] = true
	var err error
	if !s.isNew && s.dir.Has(file.Name) {
		err = draft.fill(write)
	} else { // the hash only serves to compare it with a file that is in its way
		draft.sum = nil
		err = write(draft)
	}
	if err != nil {
		return err
	}
	return draft.place(s.waiting(file.Name))
}

// Commit moves nothing unless every file may take its name.
func (s *Stage) Commit() error {
	if s.isNew {
		os.MkdirAll(filepath.Dir(filepath.Clean(s.folder)), 0o777) // renaming reports what is wrong
		if err := os.Rename(s.dir.Path(s.waiting("")), s.folder); err != nil {
			return writeError(s.folder, err)
		}
		return nil
	}
	var needed []string
	for _, draft := range s.files {
		if info, err := os.Stat(draft.shown); err == nil && !info.Mode().IsRegular() {
			return fmt.Errorf("%s is in the way, and is no file", names.Printable(draft.shown))
		}
		if need, err := draft.mayTake(draft.Name); err != nil {
			return err
		} else if need {
			needed = append(needed, draft.Name)
			s.folders = append(s.folders, path.Dir(draft.Name))
		}
	}
	for _, name := range s.folders {
		if err := s.dir.Mkdir(name); err != nil {
			return err
		}
	}
	for _, name := range slices.Backward(needed) { // a cue sheet after its tracks
		if err := s.dir.root.Rename(s.waiting(name), name); err != nil {
			return s.dir.fail(name, err)
		}
	}
	return nil
}
