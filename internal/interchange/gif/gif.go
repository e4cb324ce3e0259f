// Package gif reads and writes GIF animations. The writer is our own, as image/gif needs all frames in memory at once.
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
	// Browsers show a frame of fewer than leastTicks for usualTicks.
	leastTicks = 2
	usualTicks = 10
)

// The kinds of block, and the flags in them.
const (
	extensionBlock = 0x21
	frameBlock     = 0x2C
	endBlock       = 0x3B

	hasPalette        = 0x80
	hasTransparency   = 1
	restoreBackground = 2 << 2
)

// Write writes count frames of one size, each with its own palette. The animation loops for ever and keeps its length,
// so frames that follow each other faster than browsers show them are dropped.
func Write(out io.Writer, count int, frame func(n int) (image.Image, time.Duration, error)) (dropped int, err error) {
	var due time.Duration
	var held *image.Paletted // the last frame also takes the time of those dropped after it
	var shown, heldTicks int64
	w := binio.NewWriter(binio.LittleEndian)
	for n := range count {
		img, duration, err := frame(n)
		if err != nil {
			return dropped, err
		}
		if n == 0 {
			if err := writeHeader(w, img.Bounds().Size()); err != nil {
				return dropped, err
			}
		}
		// Rounding the running total keeps a long movie in time.
		due += duration
		ticks := ticksIn(due) - shown
		if n > 0 && ticks < leastTicks {
			dropped++
			continue
		}
		writeFrames(w, held, heldTicks)
		if _, err := out.Write(w.Data()); err != nil {
			return dropped, err
		}
		w = binio.NewWriter(binio.LittleEndian)
		held, heldTicks = quantize.Reduce(img, 256), max(ticks, leastTicks)
		shown += heldTicks
	}
	writeFrames(w, held, max(heldTicks+ticksIn(due)-shown, leastTicks))
	w.U8(endBlock)
	_, err = out.Write(w.Data())
	return dropped, err
}

func ticksIn(d time.Duration) int64 { return int64((d + tick/2) / tick) }

func writeHeader(w *binio.Writer, size image.Point) error {
	if max(size.X, size.Y) > math.MaxUint16 {
		return fault.Unsupported("GIF cannot hold %d x %d pixels", size.X, size.Y)
	}
	w.String("GIF89a")
	w.U16(uint16(size.X), uint16(size.Y))
	w.String("\x70\x00\x00")                                // 8 bits a channel, and no shared palette
	w.String("\x21\xFF\x0BNETSCAPE2.0\x03\x01\x00\x00\x00") // it loops for ever
	return nil
}

// writeFrames repeats a frame that shows for longer than one delay can say, up to some hours.
func writeFrames(w *binio.Writer, img *image.Paletted, ticks int64) {
	const mostRepeats = 16
	for left := min((ticks+math.MaxUint16-1)/math.MaxUint16, mostRepeats); left > 0; left-- {
		share := min(ticks/left, math.MaxUint16)
		writeFrame(w, img, uint16(share))
		ticks -= share
	}
}

func writeFrame(w *binio.Writer, img *image.Paletted, ticks uint16) {
	flags := uint8(restoreBackground)
	if img.Palette[0] == (color.NRGBA{}) {
		flags |= hasTransparency
	}
	const graphicControl = 0xF9
	w.U8(extensionBlock, graphicControl, 4, flags)
	w.U16(ticks)
	w.U8(0, 0) // the transparent index, and the extension's end
	w.U8(frameBlock)
	w.U16(0, 0, uint16(img.Rect.Dx()), uint16(img.Rect.Dy()))
	depth := max(bits.Len(uint(len(img.Palette)-1)), 2)
	w.U8(hasPalette | uint8(depth-1))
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
