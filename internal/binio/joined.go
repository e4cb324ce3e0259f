package binio

import (
	"io"
	"sort"
)

// Joined is pieces of a file that read as one, such as a track that is woven in among others. The zero value is empty.
type Joined struct {
	pieces []piece
	size   int64
}

type piece struct{ start, offset int64 }

// Add appends the size bytes at an offset of the file.
func (j *Joined) Add(offset, size int64) {
	if size > 0 {
		j.pieces, j.size = append(j.pieces, piece{j.size, offset}), j.size+size
	}
}

// Size returns the length of all pieces together.
func (j *Joined) Size() int64 { return j.size }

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
		end := j.size
		if n+1 < len(j.pieces) {
			end = j.pieces[n+1].start
		}
		run := p[done:min(int64(len(p)), end-at)]
		if err := ReadFull(j.file, run, j.pieces[n].offset+at+int64(done)-j.pieces[n].start); err != nil {
			return done, err
		}
		done += len(run)
	}
	return done, nil
}
