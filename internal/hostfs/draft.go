package hostfs

import (
	"io"
	"os"

	"github.com/zeebo/xxh3"
)

// A draft is a file that does not have its name yet. It stays in a buffer while it is
// small, and is hashed as it is written, unless its writer goes back.
type draft struct {
	dir        *Dir
	name, goal string

	pending []byte
	file    *os.File
	sum     *xxh3.Hasher // of what is in the file; nil after a seek
}

func (d *draft) Write(p []byte) (int, error) {
	if len(d.pending)+len(p) >= cap(d.pending) {
		if err := d.flush(); err != nil {
			return 0, err
		}
		if len(p) >= cap(d.pending) {
			return d.put(p)
		}
	}
	d.pending = append(d.pending, p...)
	return len(p), nil
}

func (d *draft) Seek(offset int64, whence int) (int64, error) {
	if err := d.flush(); err != nil {
		return 0, err
	}
	d.sum = nil
	return d.file.Seek(offset, whence)
}

func (d *draft) flush() (err error) {
	if d.file == nil {
		if d.file, err = d.dir.scratch.create(d.name); err != nil {
			return d.dir.fail(d.goal, err)
		}
	}
	if len(d.pending) > 0 {
		_, err = d.put(d.pending)
	}
	d.pending = d.pending[:0]
	return err
}

func (d *draft) put(p []byte) (int, error) {
	if d.sum != nil {
		d.sum.Write(p)
	}
	n, err := d.file.Write(p)
	return n, d.dir.fail(d.goal, err)
}

// hash is called once, when all is written.
func (d *draft) hash() (string, error) {
	if d.file == nil {
		d.sum = nil
		return hashText(xxh3.Hash128(d.pending)), nil
	}
	if err := d.flush(); err != nil {
		return "", err
	}
	if d.sum != nil {
		return hashText(d.sum.Sum128()), nil
	}
	hash, err := Hash(io.NewSectionReader(d.file, 0, 1<<62))
	return hash, d.dir.fail(d.goal, err)
}

func (d *draft) close() error {
	if err := d.flush(); err != nil {
		return err
	}
	return d.dir.fail(d.goal, d.file.Close())
}

func (d *draft) discard() {
	if d.file != nil {
		d.file.Close()
		d.dir.root.Remove(d.dir.scratch.path(d.name))
	}
}
