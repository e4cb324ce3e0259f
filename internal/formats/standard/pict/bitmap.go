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
	const isPixMap, rowBytesMask = 0x8000, 0x3FFF
	direct := opcode&^withRegion == opDirectBits
	if direct {
		r.U32("base address")
	}
	rowBytes := r.U16("bytes a row")
	bounds := readRect(r, "bounds")
	b.rowBytes, b.depth = int(rowBytes&rowBytesMask), 1
	palette := color.Palette{color.NRGBA{0xFF, 0xFF, 0xFF, 0xFF}, color.NRGBA{A: 0xFF}}
	if rowBytes&isPixMap != 0 {
		b.readPixMap(r, direct)
		if !direct {
			palette = readColors(r, b.depth)
		}
	}
	b.from, b.to = readRect(r, "source").Sub(bounds.Min), readRect(r, "destination")
	r.U16("mode")
	var unmasked error
	if opcode&withRegion != 0 && skipRegion(r) {
		unmasked = fault.Unsupported("a bitmap is cut to the shape of a region, and is shown whole")
	}
	width, height := bounds.Dx(), bounds.Dy()
	if r.Err() != nil {
		return b, r.Err()
	} else if err := budget.Take(width, height); err != nil {
		return b, err
	} else if b.rowBytes*8 < width*b.depth {
		return b, fault.DamagedAt("rows", r.Offset(), "%d bytes cannot hold %d pixels of %d bits", b.rowBytes, width, b.depth)
	}
	b.packed = opcode >= opPackedBits && b.rowBytes >= 8 && b.packType != packNone && b.packType != packTriples
	if b.depth > 8 {
		b.pixels = image.NewNRGBA(image.Rect(0, 0, width, height))
	} else {
		b.pixels = image.NewPaletted(image.Rect(0, 0, width, height), palette)
	}
	return b, fault.Join(b.readRows(r, width, height), unmasked)
}

// readRows goes on after a row that is too short, since each states its own size.
func (b *bitmap) readRows(r *binio.Reader, width, height int) (firstShort error) {
	row, needed := make([]byte, b.rowBytes), (width*b.depth+7)/8
	if b.depth == 32 {
		needed = width * b.planes
	}
	for y := 0; y < height && r.Err() == nil; y++ {
		at := r.Offset()
		if !b.packed {
			b.readPlainRow(r, row, width)
		} else if got := b.unpack(row, b.readPackedRow(r)); got < needed && firstShort == nil && r.Err() == nil {
			firstShort = fault.DamagedAt("row", at, "row %d unpacks to %d of its %d bytes", y, got, needed)
		}
		b.setRow(y, row, width)
	}
	return fault.Join(firstShort, r.Err())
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

func (b *bitmap) readPlainRow(r *binio.Reader, row []byte, width int) {
	size := b.rowBytes
	if b.depth == 32 && b.packType == packTriples {
		size = 3 * width
	}
	copy(row, r.Bytes("row", int64(size)))
}

func (b *bitmap) readPackedRow(r *binio.Reader) []byte {
	const longestWithShortSize = 250
	if b.rowBytes > longestWithShortSize {
		return r.Bytes("row", int64(r.U16("row size")))
	}
	return r.Bytes("row", int64(r.U8("row size")))
}

// unpack expands PackBits, whose unit is a whole pixel at 16 bits. It returns how much of the row it filled.
func (b *bitmap) unpack(row, packed []byte) int {
	unit, whole := 1, len(row)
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
	return whole - len(row)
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
	// A plain row has a spare byte before each pixel, and a packed one has each channel apart, after any alpha.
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
