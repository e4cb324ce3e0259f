package cd

import (
	"bytes"
	"io"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/interchange/wav"
)

// Rate is that of CD audio.
const Rate = 44100

// wavMember presents some of an audio track's samples as a WAV file.
func (t Track) wavMember(name string, samples *io.SectionReader) format.Member {
	frames := samples.Size() / 4
	var littleEndian io.ReaderAt = samples
	if t.BigEndian {
		littleEndian = Swapped{samples}
	}
	header := wav.Header(Rate, 2, frames)
	file := Join(io.NewSectionReader(bytes.NewReader(header), 0, int64(len(header))), io.NewSectionReader(littleEndian, 0, 4*frames))
	return format.Member{Path: []string{name}, Size: file.Size(), Open: func() (io.ReaderAt, error) { return file, nil }}
}

// hasSoundInPregap is also true of a pregap that cannot be read, whose member then says why.
func (t Track) hasSoundInPregap() bool {
	if t.Pregap == nil {
		return false
	}
	buffer := make([]byte, min(t.Pregap.Size(), 16*cdsector.RawSize))
	for at := int64(0); at < t.Pregap.Size(); at += int64(len(buffer)) {
		piece := buffer[:min(int64(len(buffer)), t.Pregap.Size()-at)]
		if binio.ReadFull(t.Pregap, piece, at) != nil || bytes.Count(piece, []byte{0}) < len(piece) {
			return true
		}
	}
	return false
}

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
