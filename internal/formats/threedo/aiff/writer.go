package aiff

import (
	"cmp"
	"io"
	"math/bits"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/sdx2"
	"github.com/trowel/trowel/media"
)

const aifcVersion = 0xA2805140

// Write stores a sound as an AIFC file in SDX2, with its first loop.
func Write(out io.Writer, sound *media.Sound) error {
	samples, err := sound.Samples()
	if err != nil {
		return err
	}
	w := binio.NewWriter(binio.BigEndian)
	w.Chunk("FORM", func() {
		w.String("AIFC")
		w.Chunk("FVER", func() { w.U32(aifcVersion) })
		w.Chunk("COMM", func() {
			w.U16(uint16(sound.Channels))
			w.U32(uint32(sound.Length))
			top := bits.Len(uint(sound.Rate)) - 1
			w.U16(16, uint16(exponentBias+top))
			w.U64(uint64(sound.Rate) << (63 - top))
			w.String("SDX2\x03" + "2:1")
		})
		if len(sound.Loops) > 0 {
			writeLoop(w, sound)
		}
		w.Chunk("SSND", func() {
			w.U32(0, 0)
			w.Bytes(sdx2.SDX2.Encode(samples, sound.Channels))
		})
	})
	_, err = out.Write(w.Data())
	return err
}

func writeLoop(w *binio.Writer, sound *media.Sound) {
	loop, mode := sound.Loops[0], uint16(1)
	if loop.PingPong {
		mode = 2
	}
	w.Chunk("MARK", func() {
		w.U16(2)
		for i, position := range []int64{loop.Start, loop.End} {
			w.U16(uint16(i + 1))
			w.U32(uint32(position))
			w.U16(0)
		}
	})
	w.Chunk("INST", func() {
		w.U8(uint8(cmp.Or(sound.BaseNote, 60)), 0, 0, 127, 1, 127)
		w.U16(0, mode, 1, 2, 0, 0, 0)
	})
}
