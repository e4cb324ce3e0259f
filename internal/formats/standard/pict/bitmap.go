package pict

import (
	"encoding/binary"
	"image"
	"image/color"
	"image/draw"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
)

// Values of a PixMap's pack type.
const (
	packNone    = 1
	packTriples = 2
)

type bitmap struct {
	rowBytes, packType, depth, planes int
	packed                            bool

	pixels   draw.Image      // nil if not even the header could be read
	from, to image.Rectangle // in pixels, and in the frame
}

func readBitmap(r *binio.Reader, opcode uint16, budget *fault.PixelBudget) (b bitmap, err error) {
	direct := opcode&^1 == 0x9A
	if direct {
		r.U32("base address")
	}
	rowBytes := r.U16("bytes a row")
	bounds := readRect(r, "bounds")
	b.rowBytes, b.depth = int(rowBytes&0x3FFF), 1
	palette := color.Palette{color.NRGBA{0xFF, 0xFF, 0xFF, 0xFF}, color.NRGBA{A: 0xFF}}
	if rowBytes&0x8000 != 0 {
		b.readPixMap(r, direct)
		if !direct {
			palette = readColors(r, b.depth)
		}
	}
	b.from, b.to = readRect(r, "source").Sub(bounds.Min), readRect(r, "destination")
	r.U16("mode")
	if opcode&1 != 0 {
		skipRegion(r)
	}
	width, height := bounds.Dx(), bounds.Dy()
	if r.Err() != nil {
		return b, r.Err()
	} else if err := budget.Take(width, height); err != nil {
		return b, err
	} else if b.rowBytes*8 < width*b.depth {
		return b, fault.DamagedAt("rows", r.Offset(), "%d bytes cannot hold %d pixels of %d bits", b.rowBytes, width, b.depth)
	}
	b.packed = opcode >= 0x98 && b.rowBytes >= 8 && b.packType != packNone && b.packType != packTriples
	b.pixels = image.NewPaletted(image.Rect(0, 0, width, height), palette)
	if b.depth > 8 {
		b.pixels = image.NewNRGBA(b.pixels.Bounds())
	}
	row := make([]byte, b.rowBytes)
	for y := 0; y < height && r.Err() == nil; y++ {
		b.readRow(r, row, width)
		b.setRow(y, row, width)
	}
	return b, r.Err()
}

func (b *bitmap) readPixMap(r *binio.Reader, direct bool) {
	r.U16("version")
	b.packType = int(r.U16("pack type"))
	r.Skip("packed size, resolution and pixel type", 14)
	b.depth = int(r.U16("bits a pixel"))
	if direct {
		r.Check(b.depth == 16 || b.depth == 32, "it is %d", b.depth)
	} else {
		r.Check(b.depth > 0 && 8%b.depth == 0, "it is %d", b.depth)
	}
	b.planes = int(r.U16("planes"))
	r.Check(b.depth != 32 || b.planes == 3 || b.planes == 4, "there are %d", b.planes)
	r.Skip("reserved", 14)
}

func readColors(r *binio.Reader, depth int) color.Palette {
	if r.Err() != nil {
		return nil
	}
	palette := make(color.Palette, 1<<depth)
	for i := range palette {
		palette[i] = color.NRGBA{A: 0xFF}
	}
	r.U32("seed")
	byPosition := r.U16("flags")&0x8000 != 0
	for position := range r.Fits(int64(r.U16("last colour")+1), 8) {
		index := int(r.U16("index"))
		c := color.NRGBA{uint8(r.U16("red") >> 8), uint8(r.U16("green") >> 8), uint8(r.U16("blue") >> 8), 0xFF}
		if byPosition {
			index = position
		}
		if index < len(palette) {
			palette[index] = c
		}
	}
	return palette
}

func (b *bitmap) readRow(r *binio.Reader, row []byte, width int) {
	switch {
	case b.packed && b.rowBytes > 250:
		b.unpack(row, r.Bytes("row", int64(r.U16("row size"))))
	case b.packed:
		b.unpack(row, r.Bytes("row", int64(r.U8("row size"))))
	case b.depth == 32 && b.packType == packTriples:
		copy(row, r.Bytes("row", int64(3*width)))
	default:
		copy(row, r.Bytes("row", int64(b.rowBytes)))
	}
}

// unpack expands PackBits, whose unit is a whole pixel at 16 bits.
func (b *bitmap) unpack(row, packed []byte) {
	unit := 1
	if b.depth == 16 {
		unit = 2
	}
	for len(packed) > 0 && len(row) > 0 {
		control, size, times := int(packed[0]), 0, 1
		if control < 128 {
			size = (control + 1) * unit
		} else if control > 128 {
			size, times = unit, 257-control
		}
		run := packed[1:min(1+size, len(packed))]
		for range times {
			row = row[copy(row, run):]
		}
		packed = packed[1+len(run):]
	}
	clear(row)
}

func (b *bitmap) setRow(y int, row []byte, width int) {
	if indexed, ok := b.pixels.(*image.Paletted); ok {
		bits := binio.NewBits(row)
		for x := range width {
			indexed.Pix[y*width+x] = uint8(bits.Read(b.depth))
		}
		return
	}
	out := b.pixels.(*image.NRGBA).Pix[4*y*width:]
	if b.depth == 16 {
		for x := range width {
			rgb555.Put(out[4*x:], binary.BigEndian.Uint16(row[2*x:]))
		}
		return
	}
	red, step, plane := 1, 4, 1
	if b.packed {
		red, step, plane = (b.planes-3)*width, 1, width
	} else if b.packType == packTriples {
		red, step = 0, 3
	}
	for x := range width {
		at := red + x*step
		out[4*x], out[4*x+1], out[4*x+2], out[4*x+3] = row[at], row[at+plane], row[at+2*plane], 0xFF
	}
}
