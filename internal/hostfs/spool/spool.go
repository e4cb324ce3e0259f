// Package spool holds data of any size for random access: in memory while it
// is small, and in a temporary file after that.
package spool

import (
	"errors"
	"io"
	"os"
)

// MemoryLimit is the size past which a Spool moves to a file.
const MemoryLimit = 8 << 20

// A Spool is a file that starts in memory. The zero value is empty. Reads may
// run concurrently with each other, but not with writes.
type Spool struct {
	memory    []byte
	file      *os.File
	pos, size int64
}

// Through passes what write writes to use, unless write fails. The content is valid until use returns.
func Through(write func(io.WriteSeeker) error, use func(content *io.SectionReader) error) error {
	var s Spool
	defer s.Close()
	if err := write(&s); err != nil {
		return err
	}
	return use(s.Reader())
}

// Reader returns a reader of the data so far.
func (s *Spool) Reader() *io.SectionReader { return io.NewSectionReader(s, 0, s.size) }

// Size returns the length of the data.
func (s *Spool) Size() int64 { return s.size }

// Memory returns the data, or nil once it has moved to a file.
func (s *Spool) Memory() []byte { return s.memory }

// Expect prepares for data that will grow to size, which saves copying.
func (s *Spool) Expect(size int64) error {
	if size > MemoryLimit {
		return s.Spill()
	}
	if s.file == nil && int64(cap(s.memory)) < size {
		s.memory = append(make([]byte, 0, size), s.memory...)
	}
	return nil
}

// Spill moves the data to a file now, if it is not in one.
func (s *Spool) Spill() error {
	if s.file != nil {
		return nil
	}
	file, err := temporary()
	if err != nil {
		return err
	}
	memory := s.memory
	s.file, s.memory = file, nil
	_, err = file.Write(memory)
	return err
}

// Write implements io.Writer.
func (s *Spool) Write(p []byte) (n int, err error) {
	if s.pos+int64(len(p)) > MemoryLimit {
		if err := s.Spill(); err != nil {
			return 0, err
		}
	}
	if s.file != nil {
		n, err = s.file.WriteAt(p, s.pos)
	} else {
		over := copy(s.memory[s.pos:], p)
		s.memory, n = append(s.memory, p[over:]...), len(p)
	}
	s.pos += int64(n)
	s.size = max(s.size, s.pos)
	return n, err
}

// Seek implements io.Seeker for writing, within the data.
func (s *Spool) Seek(offset int64, whence int) (int64, error) {
	offset += [...]int64{io.SeekStart: 0, io.SeekCurrent: s.pos, io.SeekEnd: s.size}[whence]
	if offset < 0 || offset > s.size {
		return 0, errors.New("spool: seek outside the data")
	}
	s.pos = offset
	return offset, nil
}

// ReadAt implements io.ReaderAt.
func (s *Spool) ReadAt(p []byte, at int64) (int, error) {
	if s.file != nil {
		return s.file.ReadAt(p, at)
	}
	if n := copy(p, s.memory[min(at, s.size):]); n < len(p) {
		return n, io.EOF
	}
	return len(p), nil
}

// Close frees the data, and leaves the Spool empty.
func (s *Spool) Close() error {
	file := s.file
	*s = Spool{}
	if file == nil {
		return nil
	}
	return file.Close()
}
