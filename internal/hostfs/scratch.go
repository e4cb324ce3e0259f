package hostfs

import (
	"crypto/rand"
	"io/fs"
	"os"
	"time"
)

// Scratch is the folder in which files are written before they get their names.
const Scratch = ".trowel-tmp"

// A scratch is one run's folder of drafts. Every live run holds a shared lock on the
// folder above, so one that can lock it alone knows that the others' drafts are abandoned.
type scratch struct {
	root   *os.Root
	name   string
	own    *os.Root
	above  *os.File
	locked bool
}

func openScratch(root *os.Root) (s *scratch, err error) {
	s = &scratch{root: root, name: Scratch + "/" + rand.Text()[:8]}
	// A run that is just ending may remove the folder at any point before we hold the lock.
	for range 8 {
		if err = s.enter(); err == nil {
			return s, nil
		}
	}
	return nil, err
}

func (s *scratch) enter() (err error) {
	if err = s.root.MkdirAll(s.name, 0o777); err != nil {
		return err
	}
	if s.above, err = s.root.Open(Scratch); err != nil {
		return err
	}
	s.locked = lockShared(s.above)
	if s.own, err = s.root.OpenRoot(s.name); err != nil {
		s.above.Close()
	}
	return err
}

func (s *scratch) create(draft string) (*os.File, error) { return s.own.Create(draft) }

// path returns where a draft lies in the output folder.
func (s *scratch) path(draft string) string { return s.name + "/" + draft }

// close removes the drafts: its own, and those of runs that were killed.
func (s *scratch) close() error {
	const abandonedAfter = time.Hour // where there are no locks
	s.own.Close()
	err := s.root.RemoveAll(s.name)
	alone := s.locked && tryLockAlone(s.above)
	others, _ := fs.ReadDir(s.root.FS(), Scratch)
	for _, other := range others {
		if info, err := other.Info(); alone || !s.locked && err == nil && time.Since(info.ModTime()) > abandonedAfter {
			s.root.RemoveAll(Scratch + "/" + other.Name())
		}
	}
	s.above.Close()
	s.root.Remove(Scratch) // only if it is empty
	return err
}
