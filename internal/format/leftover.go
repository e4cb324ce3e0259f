package format

import (
	"bytes"
	"io"
)

// discFiller is what the 3DO's mastering tool writes into unused room.
const discFiller = "iamaduck"

// EndsAt warns of what follows the end that the file declares, unless that is only filler.
func (s *Source) EndsAt(end int64) { s.Unused(end, s.size) }

// Unused warns of a range that the format has no place for, unless it is only filler.
func (s *Source) Unused(start, end int64) {
	const wordPadding = 3
	if end = min(end, s.size); start >= 0 && end-start > wordPadding && !isFiller(io.NewSectionReader(s, start, end-start)) {
		s.Warn("the %d bytes from offset %d on follow the declared end of the data, are not filler, and are left out", end-start, start)
	}
}

// isFiller takes zeros, ones, the end-of-file mark of DOS, and a disc's filler. What cannot be read is for the decoder to report.
func isFiller(r *io.SectionReader) bool {
	buffer := make([]byte, min(r.Size(), 32<<10))
	ducks := bytes.Repeat([]byte(discFiller), len(buffer)/len(discFiller)+2)
	for {
		n, err := r.Read(buffer)
		if !bytes.Contains(ducks, bytes.Trim(buffer[:n], "\x00")) && !isBlank(buffer[:n]) {
			return false
		}
		if err != nil {
			return true
		}
	}
}

func isBlank(data []byte) bool {
	for _, b := range data {
		if b != 0 && b != 0xFF && b != 0x1A {
			return false
		}
	}
	return true
}
