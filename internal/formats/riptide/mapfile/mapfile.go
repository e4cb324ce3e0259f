// Package mapfile is the layout of a Dr. Riptide map, which both levels and sprites need: the latter for its palette.
package mapfile

import (
	"encoding/binary"
	"image"
	"image/color"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// The sizes that every map has.
const (
	TileSide   = 8
	Tiles      = 512
	SolidTiles = 256 // the first ones
	Colors     = 256

	tileSize  = TileSide * TileSide
	cellSize  = 4
	specials  = 50
	fixedSize = 4 + Tiles*tileSize + 3*Colors + 2*specials + 4
)

// A Map is a level.
type Map struct {
	Width, Height int // in cells
	Cells         []Cell
	Pixels        []byte // of the tiles, one after the other
	VGA           []byte // R, G and B from 0 to 63
	Specials      [specials]uint16
	Cycle         Cycle
}

// A Cell is a tile's number, and bit fields of the objects that start there.
type Cell struct{ Tile, Objects uint16 }

// A Cycle turns the palette's entries from First up to, but not including, End.
type Cycle struct{ First, End, Delay, Unread uint8 }

// Length returns how many entries turn.
func (c Cycle) Length() int {
	if c.First == 0 {
		return 0
	}
	return max(int(c.End)-int(c.First), 0)
}

// HasSize reports whether the file is as long as its first two numbers ask for.
func HasSize(src *format.Source) bool {
	head := src.Head()
	if len(head) < 4 {
		return false
	}
	cells := int64(binary.LittleEndian.Uint16(head)) * int64(binary.LittleEndian.Uint16(head[2:]))
	return cells > 0 && src.Size() == fixedSize+cellSize*cells
}

// Read reads a whole map, or none.
func Read(src *format.Source) (*Map, error) {
	r := src.LittleEndian()
	m := &Map{Width: int(r.U16("width")), Height: int(r.U16("height"))}
	count := int64(m.Width) * int64(m.Height)
	if !r.Check(HasSize(src), "a map of %d x %d cells has %d bytes, not %d", m.Width, m.Height, fixedSize+cellSize*count, src.Size()) {
		return nil, r.Err()
	}
	if err := src.PixelBudget().Take(m.Width*TileSide, m.Height*TileSide); err != nil {
		return nil, err
	}
	m.Cells = make([]Cell, 0, count)
	for cell := range slices.Chunk(r.Bytes("cells", cellSize*count), cellSize) {
		tile := binary.LittleEndian.Uint16(cell)
		if tile >= Tiles {
			return nil, fault.DamagedAt("cell", 4+cellSize*int64(len(m.Cells)), "its tile is %d, and there are %d", tile, Tiles)
		}
		m.Cells = append(m.Cells, Cell{tile, binary.LittleEndian.Uint16(cell[2:])})
	}
	m.Pixels = r.Bytes("tiles", Tiles*tileSize)
	m.VGA = r.Bytes("palette", 3*Colors)
	r.Check(r.Err() != nil || slices.Max(m.VGA) < 64, "it has values over 63")
	r.Group("special positions", func() {
		for i := range m.Specials {
			m.Specials[i] = r.U16("position")
		}
	})
	r.Group("colour cycle", func() { m.Cycle = Cycle{r.U8("first"), r.U8("end"), r.U8("delay"), r.U8("unread")} })
	if r.Err() != nil {
		return nil, r.Err()
	}
	return m, nil
}

// Bytes returns the file.
func (m *Map) Bytes() []byte {
	w := binio.NewWriter(binio.LittleEndian)
	w.U16(uint16(m.Width), uint16(m.Height))
	for _, cell := range m.Cells {
		w.U16(cell.Tile, cell.Objects)
	}
	w.Bytes(m.Pixels)
	w.Bytes(m.VGA)
	w.U16(m.Specials[:]...)
	w.U8(m.Cycle.First, m.Cycle.End, m.Cycle.Delay, m.Cycle.Unread)
	return w.Data()
}

// Palette returns the colours, widened to 8 bits.
func (m *Map) Palette() color.Palette {
	palette := make(color.Palette, Colors)
	widened := func(at int) uint8 { return m.VGA[at]<<2 | m.VGA[at]>>4 }
	for i := range palette {
		palette[i] = color.NRGBA{widened(3 * i), widened(3*i + 1), widened(3*i + 2), 0xFF}
	}
	return palette
}

// TileRow returns one row of a tile's pixels.
func (m *Map) TileRow(tile, y int) []byte { return m.Pixels[tile*tileSize+y*TileSide:][:TileSide] }

// Corner returns the top left pixel of the cell at a position.
func (m *Map) Corner(position int) image.Point {
	return image.Pt(position%m.Width, position/m.Width).Mul(TileSide)
}

// What the game's program has room for, and the cells that its window shows.
const (
	maxCells                  = 16383
	maxRows                   = 200
	windowWidth, windowHeight = 36, 17
)

// CheckSize refuses a size, in cells, that the game cannot show.
func CheckSize(width, height int) error {
	switch {
	case width < windowWidth || height < windowHeight:
		return fault.DoesNotFit("the map has %d x %d cells, and the game draws garbage below %d x %d; resize it in Tiled",
			width, height, windowWidth, windowHeight)
	case height > maxRows:
		return fault.DoesNotFit("the map has %d rows, and the game takes %d; resize it in Tiled", height, maxRows)
	case width > maxCells/height:
		return fault.DoesNotFit("the map has %d x %d cells, and the game takes %d in all; resize it in Tiled", width, height, maxCells)
	}
	return nil
}
