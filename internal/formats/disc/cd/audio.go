package cd

import (
	"bytes"
	"io"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/cdsector"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/standard/everyday"
	"github.com/trowel/trowel/internal/interchange/wav"
)

// Rate is that of CD audio.
const Rate = everyday.CDRate

// BytesAFrame is the bytes of one 16-bit sample in both channels.
const BytesAFrame = 4

// wavMember presents some of an audio track's samples as a WAV file.
func (t Track) wavMember(name string, samples *io.SectionReader) format.Member {
	frames := samples.Size() / BytesAFrame
	var littleEndian io.ReaderAt = samples
	if t.BigEndian {
		littleEndian = Swapped{samples}
	}
	header := wav.Header(Rate, 2, frames)
	file := Join(
		io.NewSectionReader(bytes.NewReader(header), 0, int64(len(header))),
		io.NewSectionReader(littleEndian, 0, BytesAFrame*frames))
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
