// Package rgb555 converts the 3DO's 15-bit colours, and the row orders in which screens store them.
package rgb555

import (
	"encoding/binary"
	"image"
	"image/color"
)

// Widen turns a channel of 5 bits into 8.
func Widen(v uint16) uint8 { return uint8(v&31)<<3 | uint8(v&31)>>2 }

// Color returns the opaque colour in bits 14 to 0.
func Color(pixel uint16) color.NRGBA {
	return color.NRGBA{Widen(pixel >> 10), Widen(pixel >> 5), Widen(pixel), 0xFF}
}

// shares holds what each value of a pixel's high byte, and of its low byte, gives to its four bytes in an image.NRGBA.
// Widening only copies bits, so the two shares simply combine.
var shares = func() (table [2][256]uint32) {
	for b := range uint16(256) {
		for half, c := range [...]color.NRGBA{Color(b << 8), Color(b)} {
			table[half][b] = binary.LittleEndian.Uint32([]byte{c.R, c.G, c.B, c.A})
		}
	}
	return table
}()

// Put stores a pixel's colour as the four bytes of an image.NRGBA.
func Put(dst []byte, pixel uint16) {
	binary.LittleEndian.PutUint32(dst, shares[0][pixel>>8]|shares[1][byte(pixel)])
}

// Narrow returns the 15-bit form of a colour. It undoes Color exactly.
func Narrow(c color.NRGBA) uint16 { return uint16(c.R>>3)<<10 | uint16(c.G>>3)<<5 | uint16(c.B>>3) }

// Order is an arrangement of 16-bit pixels. Its values are those of an IMAG header.
type Order int

// The orders.
const (
	Linear     Order = iota
	LRForm           // each word holds a pixel and the one below it
	LowerFirst       // as LRForm, with the halves exchanged
)

// Size returns how many bytes a screen takes. Paired orders store a whole last pair of rows.
func (o Order) Size(width, height int) int {
	if o != Linear {
		height += height & 1
	}
	return 2 * width * height
}

// Row returns the offset of a row's first pixel, and the bytes from one pixel to the next.
func (o Order) Row(width, y int) (start, step int) {
	if o == Linear {
		return 2 * width * y, 2
	}
	return y/2*4*width + 2*((y&1)^int(o-LRForm)), 4
}

// Decode returns a screen as an image. Pixels beyond the data stay transparent.
func (o Order) Decode(data []byte, width, height int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		at, step := o.Row(width, y)
		decodeRow(img.Pix[y*img.Stride:][:4*width], data, at, step)
	}
	return img
}

func decodeRow(row, data []byte, at, step int) {
	for x := 0; x+4 <= len(row) && at+2 <= len(data); x, at = x+4, at+step {
		Put(row[x:x+4:x+4], binary.BigEndian.Uint16(data[at:at+2:at+2]))
	}
}
