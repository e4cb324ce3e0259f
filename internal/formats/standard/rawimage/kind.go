package rawimage

import (
	"encoding/binary"
	"image/color"

	"github.com/trowel/trowel/internal/codec/rgb555"
)

// A kind is a way of storing a pixel. Without color, it is an index.
type kind struct {
	name  string
	bits  int
	color func(b []byte) color.NRGBA
}

// channels takes the places of the bytes in a pixel, with -1 for no alpha.
func channels(r, g, b, a int) func([]byte) color.NRGBA {
	return func(p []byte) color.NRGBA {
		if a < 0 {
			return color.NRGBA{p[r], p[g], p[b], 0xFF}
		}
		return color.NRGBA{p[r], p[g], p[b], p[a]}
	}
}

func bigRGB555(p []byte) color.NRGBA { return rgb555.Color(binary.BigEndian.Uint16(p)) }

func rgb565(v uint16) color.NRGBA {
	return color.NRGBA{rgb555.Widen(v >> 11), uint8(v>>5<<2) | uint8(v>>9&3), rgb555.Widen(v), 0xFF}
}

// vga widens channels of 6 bits.
func vga(p []byte) color.NRGBA {
	widen := func(v byte) byte { return v<<2 | v>>4&3 }
	return color.NRGBA{widen(p[0]), widen(p[1]), widen(p[2]), 0xFF}
}

var kinds = []kind{
	{"1bit", 1, nil}, {"2bit", 2, nil}, {"4bit", 4, nil}, {"8bit", 8, nil},
	{"rgb555", 16, bigRGB555}, {Paired, 16, bigRGB555},
	{"rgb555le", 16, func(p []byte) color.NRGBA { return rgb555.Color(binary.LittleEndian.Uint16(p)) }},
	{"rgb565", 16, func(p []byte) color.NRGBA { return rgb565(binary.BigEndian.Uint16(p)) }},
	{"rgb565le", 16, func(p []byte) color.NRGBA { return rgb565(binary.LittleEndian.Uint16(p)) }},
	{"rgb24", 24, channels(0, 1, 2, -1)}, {"bgr24", 24, channels(2, 1, 0, -1)}, {"vga", 24, vga},
	{"rgba32", 32, channels(0, 1, 2, 3)}, {"bgra32", 32, channels(2, 1, 0, 3)}, {"argb32", 32, channels(1, 2, 3, 0)},
	{"rgbx32", 32, channels(0, 1, 2, -1)}, {"bgrx32", 32, channels(2, 1, 0, -1)}, {"xrgb32", 32, channels(1, 2, 3, -1)},
}

// Kind returns the bits of the kind of pixel with a name, or 0 if there is none. toColor is nil for an index.
func Kind(name string) (bits int, toColor func([]byte) color.NRGBA) {
	for _, k := range kinds {
		if k.name == name {
			return k.bits, k.color
		}
	}
	return 0, nil
}

// KindNames lists the names that Kind takes.
func KindNames() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

// Paired names the 3DO's frame buffer: RGB555 in which each 32-bit word holds a pixel and the one below it.
const Paired = "lrform"

// StoredRows returns how many rows of a kind are stored for a height, which in pairs is even.
func StoredRows(kind string, height int64) int64 {
	if kind == Paired {
		return height + height&1
	}
	return height
}

// Position returns the byte in which a pixel starts, given the bits from pixel to pixel and the bytes from row to row.
func Position(kind string, x, y, step int, stride int64) int64 {
	if kind == Paired {
		x, y = 2*x+y&1, y&^1
	}
	return int64(y)*stride + int64(x)*int64(step)/8
}
