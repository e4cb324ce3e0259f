// Package jfnt reads the 3DO's Kanji font.
package jfnt

import (
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/glyphs"
	"github.com/trowel/trowel/media"
)

// Format is a font of Shift-JIS, shown as a sheet of its glyphs.
var Format = &format.Format{
	ID:       "jfnt",
	Title:    "3DO Kanji font",
	Kind:     media.KindImage,
	Evidence: format.Documented,
	Probe: func(src *format.Source) format.Match {
		if !src.Has(0, "JFNT") {
			return format.Match{}
		}
		if _, err := readHeader(src.BigEndian()); err != nil {
			return format.NearMiss("%v", err)
		}
		return format.Match{Score: format.Certain}
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		h, err := readHeader(src.BigEndian())
		if err != nil {
			return nil, err
		}
		return format.Facts{"glyphs": h.halfCount + h.fullCount, "line_height": h.height, "depth": h.depth}, nil
	},
	Parts: format.OnePart(decode),
}

const (
	columns   = 94 // a row of JIS X 0208
	asciiSize = 95
	mostHalf  = asciiSize + 64
	// The font leaves out the empty rows between the symbols and the kanji.
	symbols, emptyCodes = 8 * columns, 7 * columns
	mostFull            = 94*columns - emptyCodes
)

type header struct {
	width, height, depth int
	firstHalf, firstFull uint32
	halfCount, fullCount int
	halfAt, fullAt, end  int64
	hasTables, packed    bool
}

func readHeader(r *binio.Reader) (h header, err error) {
	r.Magic("tag", "JFNT")
	h.end = int64(r.U32("size")) + 1 // it leaves out the zero that ends the copyright text
	r.Skip("unknown", 20)
	h.width = int(r.U32("full width"))
	r.Check(h.width >= 2 && h.width < 256, "it is %d", h.width)
	h.height = int(r.U32("height"))
	r.Check(h.height > 0 && h.height < 256, "it is %d", h.height)
	h.depth = int(r.U32("bits a pixel"))
	r.Check(glyphs.IsDepth(h.depth), "it is %d", h.depth)
	r.Skip("unknown", 8)
	h.firstHalf = r.U32("first half-width code")
	r.U32("last half-width code")
	h.firstFull = r.U32("first full-width code")
	r.U32("last full-width code")
	h.halfCount = int(r.U32("half-width glyphs"))
	r.Check(h.halfCount <= mostHalf, "there are %d, and only %d codes", h.halfCount, mostHalf)
	h.fullCount = int(r.U32("full-width glyphs"))
	r.Check(h.fullCount <= mostFull, "there are %d, and only %d codes", h.fullCount, mostFull)
	for range 4 {
		h.hasTables = r.U32("offset of a code or width table") != 0 || h.hasTables
	}
	h.halfAt = int64(r.U32("offset of the half-width glyphs"))
	h.fullAt = int64(r.U32("offset of the full-width glyphs"))
	r.U32("offset of the copyright text")
	r.Skip("unknown", 8)
	h.packed = r.U32("compression") != 0
	return h, r.Err()
}

func decode(src *format.Source) (*media.Picture, error) {
	h, err := readHeader(src.BigEndian())
	switch {
	case err != nil:
		return nil, err
	case h.packed:
		return nil, fault.Unsupported("the glyphs are compressed")
	case h.hasTables || h.halfCount > 0 && h.firstHalf != 0x20 || h.fullCount > 0 && h.firstFull != 0x8140:
		return nil, fault.Unsupported("the font has codes or widths of its own")
	}
	font := &glyphs.Font{Height: h.height, Depth: h.depth, Columns: columns}
	add := func(name string, at int64, count, width, firstCell int, code func(int) int) (end int64) {
		rowBytes := (width*h.depth + 7) / 8
		size := int64(rowBytes * h.height)
		for n := range count {
			font.Glyphs = append(font.Glyphs, glyphs.Glyph{
				Code: code(n), Width: width, Offset: at + int64(n)*size, RowBytes: rowBytes, Cell: firstCell + n,
			})
		}
		src.Explain(name, at, int64(count)*size)
		return at + int64(count)*size
	}
	halfEnd := add("half-width pixels", h.halfAt, h.halfCount, h.width/2, 0, halfWidthCode)
	fullEnd := add("full-width pixels", h.fullAt, h.fullCount, h.width, binio.RoundUp(h.halfCount, columns), fullWidthCode)
	src.Explain("copyright text", fullEnd, h.end-fullEnd)
	src.EndsAt(max(h.end, halfEnd, fullEnd))
	return font.Sheet(src)
}

func halfWidthCode(glyph int) int {
	if glyph < asciiSize {
		return 0x20 + glyph
	}
	return 0xA0 + glyph - asciiSize
}

// fullWidthCode counts through Shift-JIS, whose first byte skips the half-width kana, and whose second skips 0x7F.
func fullWidthCode(glyph int) int {
	if glyph >= symbols {
		glyph += emptyCodes
	}
	first, second := 0x81+glyph/(2*columns), 0x40+glyph%(2*columns)
	if first >= 0xA0 {
		first += 0x40
	}
	if second >= 0x7F {
		second++
	}
	return first<<8 | second
}
