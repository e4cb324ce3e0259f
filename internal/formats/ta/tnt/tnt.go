// Package tnt reads Total Annihilation's maps.
package tnt

import (
	"encoding/binary"
	"image"
	"image/color"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/ta/palette"
	"github.com/trowel/trowel/media"
)

// Format is a map. Its picture is the terrain, without trees and other features.
var Format = &format.Format{
	ID:       "ta-tnt",
	Title:    "Total Annihilation map",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Options:  []format.Option{viewOption},
	Probe:    probe,
	Describe: describe,
	Parts:    format.OnePart(decode),
}

var viewOption = format.Option{Key: "view", Help: "which of a map's pictures to give",
	Default: "terrain", Choices: []string{"terrain", "height", "minimap"}}

const (
	version     = 0x2000
	headerSize  = 64
	cellSide    = 16
	tileSide    = 32
	cellSize    = 4
	featureSize = 132
)

type header struct {
	width, height         int // in cells
	layout, cells, tiles  *binio.Reader
	features, featuresEnd int64
	sea                   int64
	minimap               int64 // its offset, or 0
}

func probe(src *format.Source) format.Match {
	const beta, kingdoms = "\x20\x10\x00\x00", "\x00\x40\x00\x00"
	if src.Has(0, beta) || src.Has(0, kingdoms) {
		return format.MatchIf(src.HasEnding(".tnt"), format.Guess) // so that the user learns why it is not read
	}
	if !src.Has(0, "\x00\x20\x00\x00") {
		return format.Match{}
	}
	if _, err := readHeader(src); err != nil {
		return format.MatchIf(src.HasEnding(".tnt"), format.Guess)
	}
	return format.Match{Score: format.Likely}
}

func readHeader(src *format.Source) (h header, err error) {
	r := src.LittleEndian()
	if v := r.U32("version"); v != version && r.Err() == nil {
		return h, fault.Unsupported("a map of version %#x; only the released game's %#x is read, not the early one or Kingdoms'",
			v, version)
	}
	side := func(name string) int {
		n := r.U32(name)
		r.Check(n > 0 && n%2 == 0 && n < 1<<15, "%d is no side of a map", n)
		return int(n)
	}
	offset := func(name string) int64 {
		at := int64(r.U32(name))
		r.Check(at >= headerSize, "it points into the header")
		return at
	}
	h.width, h.height = side("width"), side("height")
	cells := int64(h.width) * int64(h.height)
	h.layout = r.At("tile numbers", offset("tile numbers offset"), cells/2)
	h.cells = r.At("cells", offset("cells offset"), cells*cellSize)
	h.tiles = r.At("tiles", offset("tiles offset"), int64(r.U32("tiles"))*tileSide*tileSide)
	h.features = int64(r.U32("features"))
	if at := int64(r.U32("features offset")); h.features > 0 {
		r.At("features", at, h.features*featureSize)
		h.featuresEnd = at + h.features*featureSize
	}
	h.sea, h.minimap = int64(r.U32("sea level")), int64(r.U32("minimap offset"))
	if r.U32("has minimap")&1 == 0 {
		h.minimap = 0
	}
	return h, r.Err()
}

func describe(src *format.Source) (format.Facts, error) {
	h, err := readHeader(src)
	if err != nil {
		return nil, err
	}
	if src.Traced() {
		h.overview(src)
	}
	facts := format.StillFacts(h.width*cellSide, h.height*cellSide)
	facts["tiles"], facts["feature_types"], facts["sea_level"] = h.tiles.Size()/(tileSide*tileSide), h.features, h.sea
	return facts, nil
}

func decode(src *format.Source) (*media.Picture, error) {
	h, err := readHeader(src)
	if err != nil {
		return nil, err
	}
	src.EndsAt(h.end(src))
	var img *image.Paletted
	switch src.Option(viewOption) {
	case "height":
		img, err = h.heights()
	case "minimap":
		img, err = h.overview(src)
	default:
		img, err = h.terrain(src)
	}
	if img == nil {
		return nil, err
	}
	return media.Still(img), err
}

// end returns that of the last section. It must come before any is read.
func (h header) end(src *format.Source) int64 {
	end := h.featuresEnd
	for _, section := range []*binio.Reader{h.layout, h.cells, h.tiles} {
		end = max(end, section.Offset()+section.Size())
	}
	if h.minimap > 0 {
		size := src.LittleEndian().Trace(nil).At("minimap", h.minimap, 8)
		end = max(end, h.minimap+8+int64(size.U32("width"))*int64(size.U32("height")))
	}
	return end
}

func (h header) terrain(src *format.Source) (*image.Paletted, error) {
	if err := src.Limits().CheckFrame(h.width*cellSide, h.height*cellSide); err != nil {
		return nil, err
	}
	numbers, tiles := h.layout.Bytes("numbers", h.layout.Size()), h.tiles.Bytes("pixels", h.tiles.Size())
	if err := h.tiles.Err(); err != nil {
		return nil, err
	}
	img := image.NewPaletted(image.Rect(0, 0, h.width*cellSide, h.height*cellSide), palette.For(src))
	var lost error
	for i := range len(numbers) / 2 {
		number := int(binary.LittleEndian.Uint16(numbers[2*i:]))
		if (number+1)*tileSide*tileSide > len(tiles) {
			if lost == nil {
				offset := h.layout.Offset() - h.layout.Size() + int64(2*i)
				lost = fault.DamagedAt("tile number", offset, "there is no tile %d, and black stands in for all such", number)
			}
			continue
		}
		corner := img.PixOffset(i%(h.width/2)*tileSide, i/(h.width/2)*tileSide)
		for y := range tileSide {
			copy(img.Pix[corner+y*img.Stride:], tiles[(number*tileSide+y)*tileSide:][:tileSide])
		}
	}
	return img, lost
}

func (h header) heights() (*image.Paletted, error) {
	cells := h.cells.Bytes("heights and features", h.cells.Size())
	if err := h.cells.Err(); err != nil {
		return nil, err
	}
	greys := make(color.Palette, 256)
	for i := range greys {
		greys[i] = color.NRGBA{uint8(i), uint8(i), uint8(i), 0xFF}
	}
	img := image.NewPaletted(image.Rect(0, 0, h.width, h.height), greys)
	for i := range img.Pix {
		img.Pix[i] = cells[i*cellSize]
	}
	return img, nil
}

// overview returns the minimap as it is stored, with its padding.
func (h header) overview(src *format.Source) (*image.Paletted, error) {
	if h.minimap == 0 {
		return nil, fault.Unsupported("this map has no minimap")
	}
	r := src.LittleEndian()
	r.Goto("minimap", h.minimap)
	width, height := int(r.U32("minimap width")), int(r.U32("minimap height"))
	if err := fault.Join(r.Err(), src.Limits().CheckFrame(width, height)); err != nil {
		return nil, err
	}
	pixels := r.Bytes("minimap", int64(width)*int64(height))
	if r.Err() != nil {
		return nil, r.Err()
	}
	img := image.NewPaletted(image.Rect(0, 0, width, height), palette.For(src))
	copy(img.Pix, pixels)
	return img, nil
}
