package hostfs

import (
	"errors"
	"io/fs"
	"os"
	"runtime"

	"github.com/gofrs/flock"
)

// A lock is held until it is released or its process dies, which is how one run tells whether another still lives.
type lock struct {
	path string
	file *flock.Flock
}

var (
	errLocked = errors.New("it is locked")
	// errVanished says that another run removed the lock's file, or its folder, while it was being taken.
	errVanished = errors.New("it has vanished")
)

// takeLock makes the file if need be. Where the file system has no locks, it returns errors.ErrUnsupported.
func takeLock(path string) (*lock, error) {
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return nil, errors.ErrUnsupported
	}
	file := flock.New(path, flock.SetPermissions(0o666))
	switch locked, err := file.TryLock(); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errVanished
	case err != nil:
		return nil, errors.ErrUnsupported
	case !locked:
		return nil, errLocked
	}
	held, _ := file.Stat()
	if named, err := os.Stat(path); err != nil || held == nil || !os.SameFile(held, named) {
		file.Close()
		return nil, errVanished
	}
	return &lock{path, file}, nil
}

// release removes the file while it is still locked, except on Windows, which removes no open file.
func (l *lock) release() {
	if l == nil {
		return
	}
	stays := os.Remove(l.path) != nil
	l.file.Close()
	if stays && runtime.GOOS == "windows" {
		os.Remove(l.path)
	}
}
