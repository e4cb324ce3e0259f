package rebuild

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/hostfs"
	"github.com/trowel/trowel/internal/hostfs/names"
	"github.com/trowel/trowel/internal/tree"
)

// A stage holds the files of an output in a hidden folder until all are whole, and then moves them into place.
type stage struct {
	folder  string   // where they go
	scratch string   // "" in a dry run
	whole   bool     // the folder itself is the output
	unnamed bool     // a dry run with no output named
	inputs  []string // files and folders that must stay as they are
	files   []string
	folders []string
}

func newStage(folder string, whole, dry bool, inputs []string) (*stage, error) {
	s := &stage{folder: folder, whole: whole, inputs: inputs}
	above, err := filepath.Abs(folder)
	s.unnamed = folder == ""
	if err != nil || s.unnamed {
		return s, err
	}
	above = nearestExisting(above)
	if slices.ContainsFunc(inputs, func(input string) bool { return input != "" && tree.Within(input, above) }) {
		return nil, fmt.Errorf("the output would be in %s, which is an input or lies in one, and inputs are never changed; name another output", names.Printable(folder))
	}
	if dry {
		return s, nil
	}
	s.scratch = filepath.Join(above, hostfs.Scratch+"-"+rand.Text()[:8])
	return s, s.fail("", os.Mkdir(s.scratch, 0o777))
}

// nearestExisting returns an absolute path, or if it does not exist the nearest folder above it that does.
func nearestExisting(path string) string {
	for {
		if _, err := os.Stat(path); err == nil || path == filepath.Dir(path) {
			return path
		}
		path = filepath.Dir(path)
	}
}

func (s *stage) discard() {
	if s != nil && s.scratch != "" {
		os.RemoveAll(s.scratch)
	}
}

func (s *stage) final(name string) string { return filepath.Join(s.folder, filepath.FromSlash(name)) }
func (s *stage) draft(name string) string { return filepath.Join(s.scratch, filepath.FromSlash(name)) }

func (s *stage) fail(name string, err error) error {
	if err == nil {
		return nil
	}
	return hostfs.WriteError(s.final(name), err)
}

func (s *stage) mkdir(name string) error {
	s.folders = append(s.folders, name)
	if s.scratch == "" {
		return nil
	}
	return s.fail(name, os.MkdirAll(s.draft(name), 0o777))
}

func (s *stage) write(name string, write func(io.WriteSeeker) error) error {
	if !filepath.IsLocal(filepath.FromSlash(name)) {
		return s.fail(name, fs.ErrInvalid)
	}
	final := s.final(name)
	holdsIt := func(input string) bool { return sameFile(input, final) || input != "" && tree.Within(input, final) }
	if !s.unnamed && slices.ContainsFunc(s.inputs, holdsIt) {
		return fmt.Errorf("%s is an input, and inputs are never changed; name another output", names.Printable(final))
	}
	s.files = append(s.files, name)
	if s.scratch == "" {
		return write(new(void))
	}
	os.MkdirAll(filepath.Dir(s.draft(name)), 0o777) // opening reports what is wrong
	file, err := os.OpenFile(s.draft(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return s.fail(name, err)
	}
	if err := write(draft{file, s, name}); err != nil {
		file.Close()
		return err
	}
	return s.fail(name, file.Close())
}

type draft struct {
	io.WriteSeeker
	stage *stage
	name  string
}

func (d draft) Write(p []byte) (int, error) {
	n, err := d.WriteSeeker.Write(p)
	return n, d.stage.fail(d.name, err)
}

// resemble lets a copy run if its original can, and gives an untouched one its time. A file system may refuse either.
func (s *stage) resemble(name string, n *tree.Node, untouched bool) {
	if s.scratch == "" {
		return
	}
	if info, err := os.Stat(n.HostPath()); err == nil && info.Mode()&0o111 != 0 {
		os.Chmod(s.draft(name), info.Mode().Perm()|0o200)
	}
	if untouched {
		os.Chtimes(s.draft(name), time.Time{}, n.ModTime())
	}
}

// commit moves nothing unless every file may take its place. It returns what the user is to look for.
func (s *stage) commit(force bool) (outputs []string, err error) {
	for _, name := range s.files {
		if err := s.mayPlace(name, force); err != nil {
			return nil, fmt.Errorf("%s %w", names.Printable(s.final(name)), err)
		}
		outputs = append(outputs, s.final(name))
	}
	if s.whole {
		outputs = []string{s.folder}
	}
	if s.unnamed {
		return nil, nil
	} else if s.scratch == "" {
		return outputs, nil
	}
	if _, err := os.Lstat(s.folder); err != nil {
		os.MkdirAll(filepath.Dir(filepath.Clean(s.folder)), 0o777) // renaming reports what is wrong
		return outputs, s.fail("", os.Rename(s.scratch, s.folder))
	}
	return outputs, s.moveIn()
}

// moveIn puts the drafts into the folder that holds them, and follows no link out of it.
func (s *stage) moveIn() error {
	root, err := os.OpenRoot(s.folder)
	if err != nil {
		return s.fail("", err)
	}
	defer root.Close()
	for _, name := range s.folders {
		if err := root.MkdirAll(path.Clean(name), 0o777); err != nil {
			return s.fail(name, err)
		}
	}
	for _, name := range slices.Backward(s.files) { // a cue sheet after its tracks
		root.MkdirAll(path.Dir(name), 0o777) // renaming reports what is wrong
		if err := root.Rename(path.Join(filepath.Base(s.scratch), name), name); err != nil {
			return s.fail(name, err)
		}
	}
	return nil
}

func (s *stage) mayPlace(name string, force bool) error {
	final := s.final(name)
	info, err := os.Stat(final)
	switch {
	case err != nil || s.unnamed:
		return nil
	case !info.Mode().IsRegular():
		return errors.New("is in the way, and is no file")
	case force || s.scratch == "" || hashOf(final) == hashOf(s.draft(name)):
		return nil
	}
	return hostfs.ErrExists
}

func hashOf(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash, _ := hostfs.Hash(file)
	return hash
}

func sameFile(a, b string) bool {
	if a == "" || b == "" {
		return false
	}
	first, err := os.Stat(a)
	second, err2 := os.Stat(b)
	return err == nil && err2 == nil && os.SameFile(first, second)
}

// A void is the file of a dry run, which has only a size.
type void struct{ at, size int64 }

func (v *void) Write(p []byte) (int, error) {
	v.at += int64(len(p))
	v.size = max(v.size, v.at)
	return len(p), nil
}

func (v *void) Seek(offset int64, whence int) (int64, error) {
	v.at = offset + [...]int64{io.SeekStart: 0, io.SeekCurrent: v.at, io.SeekEnd: v.size}[whence]
	return v.at, nil
}
