package celpix

import (
	"encoding/binary"
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
)

const (
	plainFlags = 0x47664420
	plainPIXC  = 0x1F001F00

	maxRows  = 1024
	maxWidth = 2000 // the widest whose packed row always fits the length field
)

// Encode packs an image as an uncoded cel of 16 bits. Pixels under half opacity become clear.
func Encode(img image.Image) (Control, []byte, error) {
	bounds := img.Bounds()
	width, height := bounds.Dx(), bounds.Dy()
	if bounds.Empty() || width > maxWidth || height > maxRows {
		return Control{}, nil, fault.Unsupported("a cel holds at most %d x %d pixels, not %d x %d", maxWidth, maxRows, width, height)
	}
	control := Control{Flags: plainFlags | Packed, PIXC: plainPIXC, Width: width, Height: height,
		PRE0: uint32(height-1)<<6 | Uncoded | 6, PRE1: uint32(max((width+1)/2, 2)-2)<<16 | 1<<12 | uint32(width-1)}
	var data []byte
	row := make([]Pixel, width)
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := range row {
			c := color.NRGBAModel.Convert(img.At(bounds.Min.X+x, y)).(color.NRGBA)
			if row[x] = Pixel(rgb555.Narrow(c)); c.A < 0x80 {
				row[x] = Clear
			}
		}
		data = append(data, packRow(row)...)
	}
	return control, data, nil
}

func packRow(row []Pixel) []byte {
	w := binio.NewWriter(binio.BigEndian)
	w.U16(0)
	for len(row) > 0 {
		run := row[:min(len(row), longestRun)]
		if n := slices.IndexFunc(run, func(p Pixel) bool { return p != run[0] }); n > 0 {
			run = run[:n]
		}
		switch {
		case run[0] == Clear:
			w.U8(packetClear<<6 | uint8(len(run)-1))
		case len(run) > 1:
			w.U8(packetRepeat<<6 | uint8(len(run)-1))
			w.U16(uint16(run[0]))
		default:
			run = literalRun(row)
			w.U8(packetLiteral<<6 | uint8(len(run)-1))
			for _, p := range run {
				w.U16(uint16(p))
			}
		}
		row = row[len(run):]
	}
	w.Zeros(max(8-w.Len(), 1)) // the end packet, and the least length of two words
	w.Align(4)
	binary.BigEndian.PutUint16(w.Data(), uint16(w.Len()/4-2))
	return w.Data()
}

func literalRun(row []Pixel) []Pixel {
	n := 1
	for n < min(len(row), longestRun) && row[n] != Clear && (n+1 == len(row) || row[n] != row[n+1]) {
		n++
	}
	return row[:n]
}
