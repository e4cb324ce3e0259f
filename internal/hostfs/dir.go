// Package hostfs writes output files so that each appears whole or not at all, and never outside its folder.
package hostfs

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/trowel/trowel/internal/hostfs/names"
)

// ErrExists says that a file with other content is in the way.
var ErrExists = errors.New("already exists with other content; --force replaces it")

// A Dir is an output folder. It is safe for concurrent use.
type Dir struct {
	path    string
	root    *os.Root
	scratch *scratch
	drafts  atomic.Int64
	made    sync.Map // folders
}

// Open makes the folder if need be, and fails at once if it cannot be written.
func Open(folder string) (*Dir, error) {
	d := &Dir{path: folder}
	err := os.MkdirAll(folder, 0o777)
	if err == nil {
		d.root, err = os.OpenRoot(folder)
	}
	if err == nil {
		if d.scratch, err = openScratch(d.root); err != nil {
			d.root.Close()
		}
	}
	if err != nil {
		return nil, d.fail("", err)
	}
	return d, nil
}

// Close removes the drafts.
func (d *Dir) Close() error { return errors.Join(d.scratch.close(), d.root.Close()) }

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
	Name    string
	ModTime time.Time // zero for now
	// Replace decides about an existing file with other content, given its hash. It returns nil to allow it.
	Replace func(hash string) error
}

// Write makes a file of what write writes, and returns its hash. A file that is the same already is left alone.
func (d *Dir) Write(file File, write func(io.WriteSeeker) error) (string, error) {
	buffer := buffers.Get().(*[bufferSize]byte)
	draft := &draft{dir: d, name: strconv.FormatInt(d.drafts.Add(1), 10), goal: file.Name, pending: buffer[:0], sum: xxh3.New()}
	placed := false
	defer func() {
		buffers.Put(buffer)
		if !placed {
			draft.discard()
		}
	}()
	if err := write(draft); err != nil {
		return "", err
	}
	hash, err := draft.hash()
	if err != nil {
		return "", err
	}
	if d.Has(file.Name) {
		existing := d.HashOf(file.Name)
		if existing == hash {
			return hash, nil
		}
		if err := file.Replace(existing); err != nil {
			return "", fmt.Errorf("%s %w", names.Printable(d.Path(file.Name)), err)
		}
	}
	if err := d.Mkdir(path.Dir(file.Name)); err != nil {
		return "", err
	}
	if err := draft.close(); err != nil {
		return "", err
	}
	name := d.scratch.path(draft.name)
	if !file.ModTime.IsZero() {
		err = d.root.Chtimes(name, time.Time{}, file.ModTime)
	}
	if err == nil {
		err = d.root.Rename(name, file.Name)
	}
	placed = err == nil
	return hash, d.fail(file.Name, err)
}

func (d *Dir) fail(name string, err error) error {
	if err == nil {
		return nil
	}
	return WriteError(d.Path(name), err)
}

// WriteError names the file that the user knows, in place of its draft.
func WriteError(final string, err error) error {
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
	for _, cause := range []error{syscall.ENOSPC, syscall.EDQUOT, syscall.EROFS, syscall.EFBIG, windowsDiskFull, fs.ErrPermission} {
		if errors.Is(failed, cause) {
			return true
		}
	}
	return false
}

const bufferSize = 256 << 10

var buffers = sync.Pool{New: func() any { return new([bufferSize]byte) }}

// Copy is io.Copy through a large buffer that is reused.
func Copy(dst io.Writer, src io.Reader) error {
	buffer := buffers.Get().(*[bufferSize]byte)
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(dst, struct{ io.Reader }{src}, buffer[:])
	return err
}

// Hash returns the 128-bit XXH3 of all that r gives, in hex.
func Hash(r io.Reader) (string, error) {
	sum := xxh3.New()
	if err := Copy(sum, r); err != nil {
		return "", err
	}
	return hashText(sum.Sum128()), nil
}

func hashText(sum xxh3.Uint128) string { return fmt.Sprintf("%016x%016x", sum.Hi, sum.Lo) }

// WriteFile makes one file on the host. It replaces one with other content only if force is set.
func WriteFile(file string, force bool, write func(io.WriteSeeker) error) error {
	dir, err := Open(filepath.Dir(file))
	if err != nil {
		return err
	}
	_, err = dir.Write(File{Name: filepath.Base(file), Replace: OnlyIf(force)}, write)
	return errors.Join(err, dir.Close())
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
