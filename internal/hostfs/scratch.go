package hostfs

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// ScratchName is the folder, in an output folder, in which files are written before they get their names.
const ScratchName = ".trowel-tmp"

const (
	runPrefix = "trowel-run-"
	lockName  = ".lock"
	// attempts allows for the runs that remove an unlocked folder while it is being made.
	attempts = 8
)

// A Scratch is one run's folder of temporary files. The run holds a lock in it, so whoever can take that knows that it was killed.
type Scratch struct {
	Path string
	lock *lock
}

var temporarySwept sync.Once

// Temporary returns a Scratch in the system's temporary folder.
func Temporary() (*Scratch, error) {
	temporarySwept.Do(func() { sweep(os.TempDir()) })
	return newScratch(os.TempDir(), func(name string) error { return os.Mkdir(filepath.Join(os.TempDir(), name), 0o700) })
}

func newScratch(parent string, mkdir func(name string) error) (s *Scratch, err error) {
	for range attempts {
		name := runPrefix + rand.Text()[:8]
		if err = mkdir(name); errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		s = &Scratch{Path: filepath.Join(parent, name)}
		s.lock, err = takeLock(filepath.Join(s.Path, lockName))
		if err == nil || errors.Is(err, errors.ErrUnsupported) {
			return s, nil
		}
	}
	return nil, err
}

// Close removes the folder. What cannot be removed is left to the next run, and fails no finished job.
func (s *Scratch) Close() {
	os.RemoveAll(s.Path)
	s.lock.release()
	os.Remove(s.Path) // on Windows the lock's file was in the way
}

// sweep removes the folders of runs that were killed.
func sweep(parent string) {
	const abandonedAfter = 24 * time.Hour // where there are no locks
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), runPrefix) {
			continue
		}
		other := &Scratch{Path: filepath.Join(parent, entry.Name())}
		info, unknown := entry.Info()
		isOld := unknown == nil && time.Since(info.ModTime()) > abandonedAfter
		var err error
		other.lock, err = takeLock(filepath.Join(other.Path, lockName))
		if err == nil || errors.Is(err, errors.ErrUnsupported) && isOld {
			other.Close()
		}
	}
}
