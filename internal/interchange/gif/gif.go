// Package gif writes GIF animations a frame at a time; image/gif needs them all in memory.
package gif

import (
	"bytes"
	"compress/lzw"
	"image"
	"image/color"
	"io"
	"math"
	"math/bits"
	"slices"
	"time"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/mediaops/quantize"
)

const (
	tick = 10 * time.Millisecond
	// Browsers show a frame of fewer ticks for ten.
	leastTicks = 2

	restoreBackground = 2 << 2
)

// Write writes count frames of one size, each with its own palette. The animation loops for ever.
func Write(out io.Writer, count int, frame func(n int) (image.Image, time.Duration, error)) error {
	var due, shown time.Duration
	for n := range count {
		img, duration, err := frame(n)
		if err != nil {
			return err
		}
		w, size := binio.NewWriter(binio.LittleEndian), img.Bounds().Size()
		if max(size.X, size.Y) > math.MaxUint16 {
			return fault.Unsupported("GIF cannot hold %d x %d pixels", size.X, size.Y)
		}
		if n == 0 {
			w.String("GIF89a")
			w.U16(uint16(size.X), uint16(size.Y))
			w.String("\x70\x00\x00" + "\x21\xFF\x0BNETSCAPE2.0\x03\x01\x00\x00\x00")
		}
		// Rounding the running total keeps a long movie in time.
		due += duration
		ticks := min(max((due-shown+tick/2)/tick, leastTicks), math.MaxUint16)
		shown += ticks * tick
		writeFrame(w, quantize.Reduce(img, 256), uint16(ticks))
		if n == count-1 {
			w.U8(0x3B)
		}
		if _, err := out.Write(w.Data()); err != nil {
			return err
		}
	}
	return nil
}

func writeFrame(w *binio.Writer, img *image.Paletted, ticks uint16) {
	flags := uint8(restoreBackground)
	if img.Palette[0] == (color.NRGBA{}) {
		flags |= 1
	}
	w.U8(0x21, 0xF9, 4, flags)
	w.U16(ticks)
	w.U8(0, 0, 0x2C)
	w.U16(0, 0, uint16(img.Rect.Dx()), uint16(img.Rect.Dy()))
	depth := max(bits.Len(uint(len(img.Palette)-1)), 2)
	w.U8(0x80 | uint8(depth-1))
	for _, entry := range img.Palette {
		c := entry.(color.NRGBA)
		w.U8(c.R, c.G, c.B)
	}
	w.Zeros(3 * (1<<depth - len(img.Palette)))
	var packed bytes.Buffer
	compressor := lzw.NewWriter(&packed, lzw.LSB, depth)
	compressor.Write(img.Pix) // every index fits the depth, and a bytes.Buffer cannot fail
	compressor.Close()
	w.U8(uint8(depth))
	for block := range slices.Chunk(packed.Bytes(), 255) {
		w.U8(uint8(len(block)))
		w.Bytes(block)
	}
	w.U8(0)
}
