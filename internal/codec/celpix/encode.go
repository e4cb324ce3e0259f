package celpix

import (
	"encoding/binary"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
)

// The values of PIXC that draw a cel opaque: as it is, and shaded by each pixel's multiplier.
const (
	PlainPIXC  = 0x1F001F00
	ShadedPIXC = 0x3F003F00
)

const (
	maxRows  = 1024
	maxWidth = 2048
	rep8     = 8 // PRE0
)

// Plain returns a control block that draws a cel as it is, once it is Shaped.
func Plain() Control { return Control{Flags: 0x47664420, PIXC: PlainPIXC, PRE1: 1 << 12} }

// Shades reports whether PIXC applies the multipliers that pixels of 8 and 16 bits carry.
func Shades(pixc uint32) bool { return usesAMV(uint16(pixc)) || usesAMV(uint16(pixc>>16)) }

// WithPreamble returns the control block with the preamble that rules a frame, which may open its data.
func (c Control) WithPreamble(data []byte) Control {
	if c.Flags&PreambleInCCB == 0 && len(data) >= 4 {
		c.PRE0 = binary.BigEndian.Uint32(data)
		if c.Flags&Packed == 0 && len(data) >= 8 {
			c.PRE1 = binary.BigEndian.Uint32(data[4:])
		}
	}
	return c
}

// Own returns the layout that the control block's own preamble gives.
func (c Control) Own() Layout {
	l, _ := c.Layout(binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, c.PRE0), c.PRE1))
	return l
}

// maxWords is the most that the field for the length of a row can say.
func maxWords(depth int) int {
	if depth < 8 {
		return 0xFF + 2
	}
	return 0x3FF + 2
}

// Shaped returns the control block for a layout's size, depth and packing. It is unchanged if it has those already.
func (c Control) Shaped(l Layout) (Control, error) {
	l.LRForm = l.LRForm && !l.Packed && l.Depth == 16
	rows, words := l.Height, max((l.Width*l.Depth+31)/32, 2)
	if l.LRForm {
		rows, words = (rows+1)/2, max(l.Width, 2)
	}
	own := c.Own()
	sameSize := own.Width == l.Width && own.Height == l.Height
	sameCoding := own.Depth == l.Depth && own.Coded == l.Coded && own.Packed == l.Packed && own.LRForm == l.LRForm
	wholeRows := own.skip == 0 && (l.Packed || own.stride*8 >= l.Width*l.Depth)
	switch {
	case sameSize && sameCoding && wholeRows:
		return c, nil
	case rows > maxRows || l.Width > maxWidth:
		return c, fault.DoesNotFit("it is %d x %d pixels, and a cel holds %d x %d; scale or split it", l.Width, l.Height, maxWidth, maxRows)
	case words > maxWords(l.Depth) && !l.Packed:
		return c, rowTooLong(l.Depth)
	}
	if own.Depth != l.Depth || own.Coded != l.Coded {
		c.Flags = with(c.Flags&^plutaMask, LoadPLUT, l.Coded)
		c.PRE0 = with(c.PRE0&^7|uint32(slices.Index(depths[:], l.Depth)), Uncoded, !l.Coded)
		c.PRE0 = with(c.PRE0, rep8, l.Depth == 8 && !l.Coded)
	}
	c.Flags = with(c.Flags, Packed, l.Packed)
	const skipAndRows, keptOfPRE1 = 0x0F00FFC0, 0xF000
	c.PRE0 = c.PRE0&^skipAndRows | uint32(rows-1)<<6
	stride := uint32(min(words, maxWords(l.Depth))-2) << 16
	if l.Depth < 8 {
		stride <<= 8
	}
	c.PRE1 = with(c.PRE1&keptOfPRE1|stride|uint32(l.Width-1), lrForm, l.LRForm)
	c.Width, c.Height = l.Width, l.Height
	return c, nil
}

func with(word, bit uint32, set bool) uint32 {
	if set {
		return word | bit
	}
	return word &^ bit
}

func rowTooLong(depth int) error {
	return fault.DoesNotFit("a row of %d bits a pixel holds at most %d bytes; make it narrower, or try another --set depth=N",
		depth, 4*maxWords(depth))
}

// Store returns the data of a frame whose pixels run row by row, with its preamble if the CCB does not hold that.
// Only a packed cel has Clear pixels. overlap lets a packed row end in the bytes of the next.
func (c Control) Store(pixels []Pixel, overlap bool) ([]byte, error) {
	l := c.Own()
	w := binio.NewWriter(binio.BigEndian)
	w.U32([]uint32{c.PRE0, c.PRE1}[:l.Preamble/4]...)
	if l.Packed {
		rows, err := l.Pack(pixels, overlap)
		return append(w.Data(), rows...), err
	}
	if l.LRForm {
		w.Zeros((l.Height + 1) / 2 * l.stride)
		for i, p := range pixels {
			x, y := i%l.Width, i/l.Width
			binary.BigEndian.PutUint16(w.Data()[l.Preamble+y/2*l.stride+4*x+y&1*2:], uint16(p))
		}
		return w.Data(), nil
	}
	for row := range slices.Chunk(pixels, l.Width) {
		var bits binio.BitWriter
		for _, p := range row {
			bits.Write(uint32(p), l.Depth)
		}
		w.Bytes(bits.Data())
		w.Zeros(l.stride - len(bits.Data()))
	}
	return w.Data(), nil
}

// Pixels returns all the stored pixels of a frame, row by row.
func (l Layout) Pixels(data []byte) []Pixel {
	pixels := make([]Pixel, 0, l.Width*l.Height)
	l.Rows(data, func(_ int, row []Pixel) { pixels = append(pixels, row...) })
	return pixels
}
