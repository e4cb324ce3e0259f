package translate

import (
	"io"
	"sort"
)

// A changedFile is a file of any size with a few other bytes, in the order of their offsets.
type changedFile struct {
	io.ReaderAt
	changes []change
}

type change struct {
	at   int64
	data []byte
}

func (c change) end() int64 { return c.at + int64(len(c.data)) }

func (f changedFile) end() int64 {
	if len(f.changes) == 0 {
		return 0
	}
	return f.changes[len(f.changes)-1].end()
}

func (f changedFile) ReadAt(p []byte, at int64) (int, error) {
	n, err := f.ReaderAt.ReadAt(p, at)
	first := sort.Search(len(f.changes), func(i int) bool { return f.changes[i].end() > at })
	for _, c := range f.changes[first:] {
		if c.at >= at+int64(n) {
			break
		}
		copy(p[max(c.at-at, 0):n], c.data[max(at-c.at, 0):])
	}
	return n, err
}
