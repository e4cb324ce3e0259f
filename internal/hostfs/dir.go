// Package hostfs is the host's disk: an fs.FS to read it, and the one writer of files, through which each
// appears whole or not at all, and never outside its folder.
package hostfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/trowel/trowel/internal/hostfs/names"
)

// ErrExists says that a file with other content is in the way.
var ErrExists = errors.New("already exists with other content; --force replaces it")

// A Dir is an output folder. It is safe for concurrent use.
type Dir struct {
	path    string
	root    *os.Root
	scratch *Scratch
	claim   *lock
	drafts  atomic.Int64
	made    sync.Map // folders
}

// Open makes the folder if need be, clears what killed runs left in it, and fails at once if it cannot be written.
func Open(folder string) (*Dir, error) {
	d := &Dir{path: folder}
	err := os.MkdirAll(folder, 0o777)
	if err == nil {
		d.root, err = os.OpenRoot(folder)
	}
	if err != nil {
		return nil, d.fail("", err)
	}
	d.scratch, err = newScratch(d.Path(ScratchName), func(name string) error { return d.root.MkdirAll(ScratchName+"/"+name, 0o777) })
	if err != nil {
		d.root.Close()
		return nil, d.fail("", err)
	}
	sweep(d.Path(ScratchName))
	return d, nil
}

// Claim keeps out other runs that ask the same, until the Dir is closed.
func (d *Dir) Claim() (err error) {
	for range attempts {
		if d.claim, err = takeLock(d.Path(ScratchName + "/" + lockName)); err != errVanished {
			break
		}
	}
	if err == errLocked {
		return fmt.Errorf("another run of Trowel is writing into %s; wait for it, or name another folder", names.Printable(d.path))
	}
	return nil // without locks, nobody can be kept out
}

// Close removes the drafts.
func (d *Dir) Close() {
	d.scratch.Close()
	d.claim.release()
	if stale, err := takeLock(d.Path(ScratchName + "/" + lockName)); err == nil { // the claim of a killed run
		stale.release()
	}
	os.Remove(d.Path(ScratchName)) // only if it is empty
	d.root.Close()
}

// inScratch returns the name, in the Dir, of something in this run's own folder.
func (d *Dir) inScratch(name string) string {
	return ScratchName + "/" + filepath.Base(d.scratch.Path) + "/" + name
}

// Path returns where a slash-separated name lies on the host.
func (d *Dir) Path(name string) string { return filepath.Join(d.path, filepath.FromSlash(name)) }

// Open opens a file for reading.
func (d *Dir) Open(name string) (*os.File, error) { return d.root.Open(name) }

// Has reports whether anything has this name.
func (d *Dir) Has(name string) bool {
	_, err := d.root.Lstat(name)
	return err == nil
}

// HashOf returns the Hash of a regular file, and "" for anything else.
func (d *Dir) HashOf(name string) string {
	if info, err := d.root.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := d.root.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash, _ := Hash(file)
	return hash
}

// Mkdir makes a folder and those above it.
func (d *Dir) Mkdir(name string) error {
	if _, made := d.made.Load(name); made || name == "." {
		return nil
	}
	if err := d.root.MkdirAll(name, 0o777); err != nil {
		return d.fail(name, err)
	}
	d.made.Store(name, true)
	return nil
}

// A File says how to put one in place.
type File struct {
	Name       string
	ModTime    time.Time // zero for now
	Executable bool
	// Replace decides about an existing file with other content, given its hash. It returns nil to allow it.
	Replace func(hash string) error
}

// Write makes a file of what write writes, and returns its hash. A file that is the same already is left alone.
func (d *Dir) Write(file File, write func(io.WriteSeeker) error) (string, error) {
	draft := d.newDraft(file, d.Path(file.Name))
	defer draft.discard()
	if err := draft.fill(write); err != nil {
		return "", err
	}
	if needed, err := draft.mayTake(file.Name); !needed {
		return draft.hash, err
	}
	return draft.hash, draft.place(file.Name)
}

func (d *Dir) fail(name string, err error) error {
	if err == nil {
		return nil
	}
	return writeError(d.Path(name), err)
}

// writeError names the file that the user knows, in place of its draft.
func writeError(final string, err error) error {
	if cause, ok := errors.AsType[syscall.Errno](err); ok {
		err = cause
	}
	return &fs.PathError{Op: "cannot write", Path: names.Printable(final), Err: err}
}

// Hopeless reports whether an error means that further writes will fail too.
func Hopeless(err error) bool {
	failed, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return false
	}
	const windowsDiskFull = syscall.Errno(112)
	for _, cause := range []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.EFBIG, windowsDiskFull} {
		if errors.Is(failed, cause) {
			return true
		}
	}
	return false
}

// WriteFile makes one file on the host. It replaces one with other content only if force is set.
func WriteFile(file string, force bool, write func(io.WriteSeeker) error) error {
	dir, err := Open(filepath.Dir(file))
	if err != nil {
		return err
	}
	defer dir.Close()
	_, err = dir.Write(File{Name: filepath.Base(file), Replace: OnlyIf(force)}, write)
	return err
}

// OnlyIf makes a File's Replace of a plain yes or no.
func OnlyIf(allowed bool) func(string) error {
	return func(string) error {
		if allowed {
			return nil
		}
		return ErrExists
	}
}
