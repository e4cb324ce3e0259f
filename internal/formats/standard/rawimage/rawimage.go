// Package rawimage shows any bytes as pixels, by the user's settings.
package rawimage

import (
	"image"
	"image/color"
	"slices"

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
		Default: "8bit", Choices: KindNames()}
	cellOption = format.Option{Key: "cell", Min: 1, Max: 256,
		Help: "bytes from one pixel to the next, to show one field of each record"}
	tileOption = format.Option{Key: "tile", Min: 1, Max: 1024,
		Help: "rows in each of a strip of tiles, which are then laid out side by side"}
	paletteOption = format.Option{Key: "palette-at", Max: largestOffset,
		Help: "the offset of 3-byte colours for pixels of 8 bits or fewer; by default they are greys"}
)

type layout struct {
	kind
	offset              int64
	width, height, tile int
	step, stride        int   // bits from pixel to pixel, and bytes from row to row
	cut                 error // rows are left out unasked
}

func layoutOf(src *format.Source) layout {
	name := src.Option(pixelsOption)
	l := layout{kind: kind{name: name}, offset: int64(src.Int(offsetOption))}
	l.width, l.height, l.tile = src.Int(widthOption), src.Int(heightOption), src.Int(tileOption)
	l.bits, l.color = Kind(name)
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
	lost := fault.Join(r.Err(), l.cut)
	if l.color != nil {
		direct := image.NewNRGBA(bounds)
		l.eachPixel(data, func(x, y int, pixel []byte, _ int) { direct.SetNRGBA(x, y, l.color(pixel)) })
		return media.Still(direct), lost
	}
	indexed := image.NewPaletted(bounds, nil)
	l.eachPixel(data, func(x, y int, pixel []byte, bit int) { indexed.SetColorIndex(x, y, pixel[0]<<bit>>(8-l.bits)) })
	indexed.Palette = palette(src, 1<<l.bits, slices.Max(indexed.Pix))
	return media.Still(indexed), lost
}

// eachPixel passes set the place of each pixel that data holds, its bytes, and the bit at which it starts in the first.
func (l layout) eachPixel(data []byte, set func(x, y int, pixel []byte, bit int)) {
	for y, columns := 0, l.columns(); y < l.height; y++ {
		left, top := y/l.tile%columns*l.width, y/l.tile/columns*l.tile+y%l.tile
		for x := range l.width {
			if at := Position(l.name, x, y, l.step, int64(l.stride)); at+int64(l.bits+7)/8 <= int64(len(data)) {
				set(left+x, top, data[at:], x*l.step%8)
			}
		}
	}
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
		colors[i] = color.NRGBA{grey, grey, grey, 0xFF}
		if given {
			colors[i] = read(stored[3*i:])
		}
	}
	return colors
}
