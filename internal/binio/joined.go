package binio

import (
	"io"
	"iter"
	"sort"
)

// Joined is pieces of a file that read as one, such as a track that is woven in among others. The zero value is empty.
type Joined struct {
	pieces []piece
	size   int64
}

type piece struct {
	start  int64 // among the joined pieces
	offset int64 // in the file
}

// Add appends the size bytes at an offset of the file.
func (j *Joined) Add(offset, size int64) {
	if size > 0 {
		j.pieces = append(j.pieces, piece{j.size, offset})
		j.size += size
	}
}

// Size returns the length of all pieces together.
func (j *Joined) Size() int64 { return j.size }

// All yields the offset and size of each piece.
func (j *Joined) All() iter.Seq2[int64, int64] {
	return func(yield func(offset, size int64) bool) {
		for n, p := range j.pieces {
			if !yield(p.offset, j.end(n)-p.start) {
				return
			}
		}
	}
}

func (j *Joined) end(n int) int64 {
	if n+1 < len(j.pieces) {
		return j.pieces[n+1].start
	}
	return j.size
}

// FileOffset returns where a byte of the joined pieces lies in the file.
func (j *Joined) FileOffset(at int64) int64 {
	p := j.pieces[j.find(at)]
	return p.offset + at - p.start
}

func (j *Joined) find(at int64) int {
	return sort.Search(len(j.pieces), func(n int) bool { return j.pieces[n].start > at }) - 1
}

// In returns a reader of the pieces of a file.
func (j *Joined) In(file io.ReaderAt) *io.SectionReader {
	return io.NewSectionReader(joinedReader{j, file}, 0, j.size)
}

// A joinedReader leaves the checking of ranges to its SectionReader.
type joinedReader struct {
	*Joined
	file io.ReaderAt
}

func (j joinedReader) ReadAt(p []byte, at int64) (done int, err error) {
	for n := j.find(at); done < len(p); n++ {
		run := p[done:min(int64(len(p)), j.end(n)-at)]
		if err := ReadFull(j.file, run, j.pieces[n].offset+at+int64(done)-j.pieces[n].start); err != nil {
			return done, err
		}
		done += len(run)
	}
	return done, nil
}
