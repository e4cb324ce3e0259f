package rawimage

import "image/color"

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
func KindNames() []string { return kindNames() }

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
