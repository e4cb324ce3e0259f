package hostfs

import (
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/trowel/trowel/internal/hostfs/names"
)

// A draft is a file that does not have its name yet. It stays in a buffer while it is
// small, and is hashed as it is written, unless its writer goes back.
type draft struct {
	File
	dir    *Dir
	number string // its name in the scratch folder
	shown  string // the path that the user knows

	buffer  *[bufferSize]byte
	pending []byte
	file    *os.File
	sum     *xxh3.Hasher // of what is in the file; nil after a seek
	hash    string
	placed  bool
}

func (d *Dir) newDraft(file File, shown string) *draft {
	buffer := buffers.Get().(*[bufferSize]byte)
	number := strconv.FormatInt(d.drafts.Add(1), 10)
	return &draft{File: file, dir: d, number: number, shown: shown, buffer: buffer, pending: buffer[:0], sum: xxh3.New()}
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

// ReadFrom reads straight into the buffer, which saves Copy a second one.
func (d *draft) ReadFrom(r io.Reader) (total int64, err error) {
	for err == nil {
		var n int
		n, err = r.Read(d.pending[len(d.pending):cap(d.pending)])
		d.pending, total = d.pending[:len(d.pending)+n], total+int64(n)
		if len(d.pending) == cap(d.pending) {
			if err := d.flush(); err != nil {
				return total, err
			}
		}
	}
	if err == io.EOF {
		return total, nil
	}
	return total, err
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
		mode := os.FileMode(0o666)
		if d.Executable {
			mode = 0o777
		}
		if d.file, err = os.OpenFile(filepath.Join(d.dir.scratch.Path, d.number), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode); err != nil {
			return d.fail(err)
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
	return n, d.fail(err)
}

// fill takes all that write writes, and hashes it.
func (d *draft) fill(write func(io.WriteSeeker) error) error {
	if err := write(d); err != nil {
		return err
	}
	if d.file == nil {
		d.sum, d.hash = nil, inHex(xxh3.Hash128(d.pending))
		return nil
	}
	err := d.flush()
	if err == nil && d.sum != nil {
		d.hash = inHex(d.sum.Sum128())
	} else if err == nil {
		d.hash, err = Hash(io.NewSectionReader(d.file, 0, 1<<62))
		err = d.fail(err)
	}
	return err
}

// mayTake reports whether the draft is to be placed under a name. It need not be if the same content is there.
func (d *draft) mayTake(name string) (bool, error) {
	if !d.dir.Has(name) {
		return true, nil
	}
	existing := d.dir.HashOf(name)
	if existing == d.hash && d.hash != "" {
		return false, nil
	}
	if err := d.Replace(existing); err != nil {
		return false, fmt.Errorf("%s %w", names.Printable(d.shown), err)
	}
	return true, nil
}

// place gives the draft a name in its Dir.
func (d *draft) place(name string) error {
	if err := d.dir.Mkdir(path.Dir(name)); err != nil {
		return err
	}
	if err := d.flush(); err != nil {
		return err
	}
	if err := d.file.Close(); err != nil {
		return d.fail(err)
	}
	if !d.ModTime.IsZero() {
		d.dir.root.Chtimes(d.dir.inScratch(d.number), time.Time{}, d.ModTime) // a file system may keep no times
	}
	err := d.dir.root.Rename(d.dir.inScratch(d.number), name)
	d.placed = err == nil
	return d.fail(err)
}

// discard frees the buffer, and the file unless it has been placed.
func (d *draft) discard() {
	buffers.Put(d.buffer)
	d.buffer, d.pending = nil, nil
	if d.file != nil && !d.placed {
		d.file.Close()
		d.dir.root.Remove(d.dir.inScratch(d.number))
	}
}

func (d *draft) fail(err error) error {
	if err == nil {
		return nil
	}
	return writeError(d.shown, err)
}
