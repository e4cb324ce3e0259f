// Package font reads the fonts of the Panasonic M2.
package font

import (
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/format/glyphs"
	"github.com/trowel/trowel/media"
)

// Format is a FORM of one FONT chunk, shown as a sheet of its glyphs.
var Format = &format.Format{
	ID:       "m2-font",
	Title:    "Panasonic M2 font",
	Kind:     media.KindImage,
	Evidence: format.Documented,
	Probe: func(src *format.Source) format.Match {
		return format.MatchIf(src.Has(0, "FORM") && src.Has(8, "FONTFONT"), format.Certain)
	},
	Describe: func(src *format.Source) (format.Facts, error) {
		h, err := readHeader(src.BigEndian())
		if err != nil {
			return nil, err
		}
		return format.Facts{
			"glyphs": h.count, "line_height": h.height, "depth": h.depth, "first": h.first, "last": h.first + h.count - 1,
			"ascent": h.ascent, "spacing": h.spacing, "leading": h.leading,
		}, nil
	},
	Parts: format.OnePart(decode),
}

const columns = 16

type header struct {
	end                           int64
	depth, height, rowBytes       int
	ascent, spacing, leading      int
	first, count                  int
	tableAt, pixelsAt, pixelsSize int64
}

func readHeader(r *binio.Reader) (h header, err error) {
	r.Magic("tag", "FORM")
	h.end = 8 + int64(r.U32("size"))
	r.Magic("type", "FONT")
	r.Magic("chunk tag", "FONT")
	r.U32("chunk size")
	r.Skip("unknown", 2)
	r.U16("version")
	r.Skip("unknown", 4)
	r.U32("points")
	h.depth = int(r.U32("bits a pixel"))
	r.Check(glyphs.IsDepth(h.depth), "it is %d", h.depth)
	r.Skip("unknown", 16)
	h.ascent = int(r.S32("ascent"))
	r.S32("descent")
	h.spacing, h.leading = int(r.S32("space between letters")), int(r.S32("space between lines"))
	h.first = int(r.U32("first code"))
	last := int(r.U32("last code"))
	r.Check(h.first <= last && last <= 0xFFFF, "codes cannot run from %d to %d", h.first, last)
	h.count = int(r.U32("glyphs"))
	r.Check(h.count == last-h.first+1, "there are %d for the codes from %d to %d", h.count, h.first, last)
	r.U32("cell width")
	h.height = int(r.U32("cell height"))
	r.Check(h.height > 0 && h.height < 1024, "it is %d", h.height)
	h.rowBytes = int(r.U32("bytes a row"))
	r.Check(h.rowBytes > 0 && h.rowBytes < 1024, "it is %d", h.rowBytes)
	r.U32("bytes a glyph")
	h.tableAt = int64(r.U32("table offset"))
	r.U32("table size")
	h.pixelsAt, h.pixelsSize = int64(r.U32("pixels offset")), int64(r.U32("pixels size"))
	return h, r.Err()
}

// decode crops each glyph to its width, as junk fills the rest of its rows.
func decode(src *format.Source) (*media.Picture, error) {
	r := src.BigEndian()
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	font := &glyphs.Font{Height: h.height, Depth: h.depth, Columns: columns}
	table := r.At("table", h.tableAt, 4*int64(h.count))
	for n := range h.count {
		entry := table.U32("offset and width")
		font.Glyphs = append(font.Glyphs, glyphs.Glyph{
			Code: h.first + n, Cell: h.first%columns + n,
			Width: int(entry & 0xFF), Offset: h.pixelsAt + int64(entry>>10), RowBytes: h.rowBytes,
		})
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	src.Explain("pixels", h.pixelsAt, h.pixelsSize)
	src.EndsAt(max(h.end, h.pixelsAt+h.pixelsSize))
	return font.Sheet(src)
}
