package cd

import "io"

// Join returns the bytes of one reader and then of another.
func Join(first, second *io.SectionReader) *io.SectionReader {
	return io.NewSectionReader(joined{first, second}, 0, first.Size()+second.Size())
}

type joined struct{ first, second *io.SectionReader }

func (j joined) ReadAt(p []byte, at int64) (done int, err error) {
	if left := j.first.Size() - at; left > 0 {
		done, err = j.first.ReadAt(p[:min(int64(len(p)), left)], at)
		if int64(done) < left || done == len(p) {
			return done, err
		}
	}
	n, err := j.second.ReadAt(p[done:], at+int64(done)-j.first.Size())
	return done + n, err
}

// Swapped reads 16-bit samples in the other byte order.
type Swapped struct{ io.ReaderAt }

// ReadAt implements io.ReaderAt.
func (s Swapped) ReadAt(p []byte, at int64) (int, error) {
	odd := int(at & 1)
	pairs := make([]byte, (odd+len(p)+1)&^1)
	n, err := s.ReaderAt.ReadAt(pairs, at-int64(odd))
	n &^= 1
	for i := 0; i < n; i += 2 {
		pairs[i], pairs[i+1] = pairs[i+1], pairs[i]
	}
	return copy(p, pairs[min(odd, n):n]), err
}
