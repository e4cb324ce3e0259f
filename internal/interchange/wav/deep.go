package wav

import (
	"bufio"
	"encoding/binary"
	"io"
	"math"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/media"
)

// WriteExact is Write, but a sound of more than 16 bits keeps its samples as they are.
func WriteExact(w io.Writer, sound *media.Sound) error {
	deep := sound.Deep
	if deep == nil {
		return Write(w, sound)
	}
	frameSize := sound.Channels * deep.Bits / 8
	size := sound.Length * int64(frameSize)
	chunks := binio.NewWriter(binio.LittleEndian)
	chunks.String("WAVE")
	chunks.Chunk("fmt ", func() {
		if deep.Float {
			chunks.U16(formatFloat)
		} else {
			chunks.U16(formatPCM)
		}
		chunks.U16(uint16(sound.Channels))
		chunks.U32(uint32(sound.Rate), uint32(sound.Rate*frameSize))
		chunks.U16(uint16(frameSize), uint16(deep.Bits), 0)
	})
	if deep.Float {
		chunks.Chunk("fact", func() { chunks.U32(uint32(sound.Length)) })
	}
	chunks.String("data")
	chunks.U32(uint32(size))
	trailer := append(make([]byte, size%2), loopsAndMarkers(sound)...)
	total := int64(len(chunks.Data())+len(trailer)) + size
	if total > math.MaxUint32 {
		return fault.Unsupported("%d bytes of samples are more than the 4 GiB that WAV can hold", size)
	}
	if _, err := w.Write(append(binary.LittleEndian.AppendUint32([]byte("RIFF"), uint32(total)), chunks.Data()...)); err != nil {
		return err
	}
	if _, err := io.CopyN(w, deep.Open(), size); err != nil {
		return err
	}
	_, err := w.Write(trailer)
	return err
}

// Levels returns a function that gives the next of some deep samples, from -1 to 1 at full scale.
func Levels(deep *media.DeepSamples) func() (float64, error) {
	r := bufio.NewReader(deep.Open())
	sample := make([]byte, 8)
	return func() (float64, error) {
		if deep.Float {
			_, err := io.ReadFull(r, sample[:deep.Bits/8])
			return level(sample[:deep.Bits/8], binary.LittleEndian), err
		}
		_, err := io.ReadFull(r, sample[4-deep.Bits/8:4])
		return float64(int32(binary.LittleEndian.Uint32(sample))) / (1 << 31), err
	}
}
