// Package rawimage shows any bytes as pixels, by the user's settings.
package rawimage

import (
	"encoding/binary"
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/media"
)

// Format is never guessed: `trowel probe` suggests its settings.
var Format = &format.Format{
	ID:       "raw-image",
	Title:    "Pixels without a header",
	Kind:     media.KindImage,
	Evidence: format.Documented,
	Options:  []format.Option{widthOption, heightOption, offsetOption, pixelsOption, cellOption, tileOption, paletteOption},
	Describe: func(src *format.Source) (format.Facts, error) {
		if err := src.CheckOffset(offsetOption); err != nil {
			return nil, err
		}
		size := layoutOf(src).size()
		return format.StillFacts(size.X, size.Y), nil
	},
	Parts: format.OnePart(decode),
}

const largestOffset = 1<<31 - 1

var (
	widthOption  = format.Option{Key: "width", Help: "pixels a row", Default: "256", Min: 1, Max: 16384}
	heightOption = format.Option{Key: "height", Help: "rows; by default as many as there are, up to 4096", Min: 1, Max: 1 << 24}
	offsetOption = format.Option{Key: "offset", Help: "bytes to pass over at the start", Default: "0", Max: largestOffset}
	pixelsOption = format.Option{Key: "pixels",
		Help:    "how a pixel is stored; 16 bits are big-endian unless the name ends in le, and lrform is the 3DO's paired rows",
		Default: "8bit", Choices: kindNames()}
	cellOption    = format.Option{Key: "cell", Help: "bytes from one pixel to the next, to show one field of each record", Min: 1, Max: 256}
	tileOption    = format.Option{Key: "tile", Help: "rows in each of a strip of tiles, which are then laid out side by side", Min: 1, Max: 1024}
	paletteOption = format.Option{Key: "palette-at", Help: "the offset of 3-byte colours for pixels of 8 bits or fewer; by default they are greys",
		Max: largestOffset}
)

// A kind is a way of storing a pixel. Without color, it is an index.
type kind struct {
	name  string
	bits  int
	color func(b []byte) color.NRGBA
}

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

func kindNames() (names []string) {
	for _, k := range kinds {
		names = append(names, k.name)
	}
	return names
}

type layout struct {
	kind
	offset              int64
	width, height, tile int
	step, stride        int   // bits from pixel to pixel, and bytes from row to row
	cut                 error // rows are left out unasked
}

func layoutOf(src *format.Source) layout {
	name := src.Option(pixelsOption)
	l := layout{kind: kinds[slices.IndexFunc(kinds, func(k kind) bool { return k.name == name })],
		offset: int64(src.Int(offsetOption)), width: src.Int(widthOption), height: src.Int(heightOption), tile: src.Int(tileOption)}
	l.step = max(l.bits, 8*src.Int(cellOption))
	l.stride = (l.width*l.step + 7) / 8
	const usualRows = 4096
	rows := max(int((src.Size()-l.offset+int64(l.stride)-1)/int64(l.stride)), 1)
	rows = int(StoredRows(name, int64(rows)))
	if l.height == 0 && rows > usualRows && l.tile == 0 {
		l.cut = fault.Unsupported("only the first %d of %d rows are shown; --set height=N and offset=N choose the rows", usualRows, rows)
		rows = usualRows
	}
	if l.height == 0 || l.height > rows {
		l.height = rows
	}
	if l.tile == 0 {
		l.tile = l.height
	}
	return l
}

// columns returns how many tiles lie side by side: a power of two that makes the sheet about square.
func (l layout) columns() int {
	tiles, columns := (l.height+l.tile-1)/l.tile, 1
	for columns < tiles && columns*l.width < tiles/columns*l.tile {
		columns *= 2
	}
	return columns
}

func (l layout) size() image.Point {
	band := l.columns() * l.tile
	return image.Pt(l.columns()*l.width, (l.height+band-1)/band*l.tile)
}

func decode(src *format.Source) (*media.Picture, error) {
	if err := src.CheckOffset(offsetOption); err != nil {
		return nil, err
	}
	l := layoutOf(src)
	bounds, size := image.Rectangle{Max: l.size()}, StoredRows(l.name, int64(l.height))*int64(l.stride)
	if err := fault.Join(src.PixelBudget().Take(bounds.Dx(), bounds.Dy()), src.Limits().CheckMemory("the picture", size)); err != nil {
		return nil, err
	}
	r := src.BigEndian()
	r.Goto("pixels", l.offset)
	data := r.Bytes("pixels", min(size, r.Remaining()))
	var img image.Image
	var set func(x, y int, pixel []byte, bit int)
	if l.color != nil {
		direct := image.NewNRGBA(bounds)
		img, set = direct, func(x, y int, pixel []byte, _ int) { direct.SetNRGBA(x, y, l.color(pixel)) }
	} else {
		indexed := image.NewPaletted(bounds, nil)
		img, set = indexed, func(x, y int, pixel []byte, bit int) { indexed.SetColorIndex(x, y, pixel[0]<<bit>>(8-l.bits)) }
		defer func() { indexed.Palette = palette(src, 1<<l.bits, slices.Max(indexed.Pix)) }()
	}
	for y, columns := 0, l.columns(); y < l.height; y++ {
		left, top := y/l.tile%columns*l.width, y/l.tile/columns*l.tile+y%l.tile
		for x := range l.width {
			if at := Position(l.name, x, y, l.step, int64(l.stride)); at+int64(l.bits+7)/8 <= int64(len(data)) {
				set(left+x, top, data[at:], x*l.step%8)
			}
		}
	}
	return media.Still(img), fault.Join(r.Err(), l.cut)
}

// palette takes colours as 6-bit if none is larger. Greys are stretched up to the highest index in use, so that small numbers show.
func palette(src *format.Source, count int, highest uint8) color.Palette {
	colors, stored, read := make(color.Palette, count), make([]byte, 3*count), channels(0, 1, 2, -1)
	given := src.Option(paletteOption) != ""
	if n, _ := src.ReadAt(stored, int64(src.Int(paletteOption))); given && n < len(stored) {
		src.Warn("the file ends after %d colours of the palette, and the rest are black", n/3)
	}
	if slices.Max(stored) < 64 {
		read = vga
	}
	for i := range colors {
		grey := uint8(min(i*255/max(int(highest), 1), 255))
		colors[i] = (color.NRGBA{grey, grey, grey, 0xFF})
		if given {
			colors[i] = read(stored[3*i:])
		}
	}
	return colors
}
