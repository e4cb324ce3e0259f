package avi

import (
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/interchange/wav"
	"github.com/trowel/trowel/internal/mediaops/cadence"
)

const (
	hasIndexAndInterleaved = 0x110
	usualQuality           = 0xFFFFFFFF
)

// header returns all that comes before the first chunk. Its length does not depend on the sizes in it.
func (w *writer) header() []byte {
	h := binio.NewWriter(binio.LittleEndian)
	h.String("RIFF\x00\x00\x00\x00AVI ")
	h.Chunk("LIST", func() {
		h.String("hdrl")
		h.Chunk("avih", func() {
			h.U32(uint32(w.grid.Time(1).Microseconds()), 0, 0, hasIndexAndInterleaved)
			h.U32(w.firstSlots, 0, uint32(w.streams()), uint32(w.largest))
			h.U32(uint32(w.movie.Width), uint32(w.movie.Height), 0, 0, 0, 0)
		})
		h.Chunk("LIST", func() { w.videoHeader(h) })
		if w.sound != nil {
			h.Chunk("LIST", func() { w.soundHeader(h) })
		}
		h.Chunk(w.openDML("LIST"), func() {
			h.String("odml")
			h.Chunk("dmlh", func() { h.U32(uint32(w.grid.Count())); h.Zeros(244) })
		})
	})
	h.String("LIST\x00\x00\x00\x00movi")
	return h.Data()
}

// writeTiming writes the middle of a stream's header. The stream has rate units in scale seconds, and unitSize is 0 if they vary.
func (w *writer) writeTiming(h *binio.Writer, scale, rate int, units int64, unitSize int) {
	h.U32(0, 0, 0) // flags, language and lead
	h.U32(uint32(scale), uint32(rate))
	h.U32(0, uint32(units))
	h.U32(uint32(w.largest), usualQuality, uint32(unitSize))
}

func (w *writer) videoHeader(h *binio.Writer) {
	fourCC, width, height := "MPNG", uint32(w.movie.Width), uint32(w.movie.Height)
	if w.movie.Stored != nil {
		fourCC = w.movie.Stored.FourCC
	}
	h.String("strl")
	h.Chunk("strh", func() {
		h.String("vids" + fourCC)
		w.writeTiming(h, cadence.Scale, w.grid.Rate, int64(w.grid.Count()), 0)
		h.U16(0, 0, uint16(width), uint16(height))
	})
	h.Chunk("strf", func() {
		h.U32(40, width, height)
		h.U16(1, 24)
		h.String(fourCC)
		h.U32(3*width*height, 0, 0, 0, 0)
	})
	w.writeSuperIndex(h, videoStream)
}

func (w *writer) soundHeader(h *binio.Writer) {
	h.String("strl")
	h.Chunk("strh", func() {
		h.String("auds\x00\x00\x00\x00")
		w.writeTiming(h, 1, w.sound.Rate, w.sound.Length, 2*w.sound.Channels)
		h.U16(0, 0, 0, 0) // it has no place on the screen
	})
	h.Chunk("strf", func() { wav.WriteFormat(h, w.sound.Rate, w.sound.Channels) })
	w.writeSuperIndex(h, soundStream)
}
