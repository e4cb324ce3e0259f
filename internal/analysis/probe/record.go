package probe

import (
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/trowel/trowel/internal/analysis/probe/cels"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// A record is all that it takes to read a find and to put it back, with no search. Manifests keep it, so a key never changes its meaning.
type record struct {
	Offset int64      `json:"offset"`
	Size   int64      `json:"size"`
	Format string     `json:"format,omitempty"` // of a known file
	Cel    *celRecord `json:"cel,omitempty"`
}

type celRecord struct {
	Flags    uint32 `json:"flags"`
	PIXC     uint32 `json:"pixc"`
	PRE0     uint32 `json:"pre0"`
	PRE1     uint32 `json:"pre1"`
	X        int    `json:"x,omitempty"`
	Y        int    `json:"y,omitempty"`
	Width    int    `json:"width"`
	Height   int    `json:"height"`
	Overlaps bool   `json:"overlaps,omitempty"`

	PaletteOffset int64 `json:"palette_offset,omitempty"`
	PaletteSize   int64 `json:"palette_size,omitempty"`
	OwnColours    int   `json:"own_colours,omitempty"`
	// Chosen is the palette that the user gave, in hexadecimal. It is empty for greys.
	Chosen *string `json:"chosen_palette,omitempty"`
}

func (d dugUp) record() json.RawMessage {
	r := record{Offset: d.offset, Size: d.size}
	if d.cel == nil {
		r.Format = d.format.ID
	} else {
		c := d.cel.Control
		r.Cel = &celRecord{
			Flags: c.Flags, PIXC: c.PIXC, PRE0: c.PRE0, PRE1: c.PRE1, X: c.X, Y: c.Y, Width: c.Width, Height: c.Height,
			Overlaps: d.cel.Overlaps, PaletteOffset: d.cel.Palette.Offset, PaletteSize: d.cel.Palette.Size, OwnColours: d.cel.Own,
		}
		if d.chosen {
			r.Cel.Chosen = new(hex.EncodeToString(d.palette))
		}
	}
	data, _ := json.Marshal(r) // it holds only numbers and strings
	return data
}

// recall is the reverse of record, for all finds of a file.
func recall(records []json.RawMessage, fileSize int64) ([]dugUp, error) {
	finds := make([]dugUp, len(records))
	for i, data := range records {
		var r record
		err := json.Unmarshal(data, &r)
		if err == nil {
			finds[i], err = r.find(fileSize)
		}
		if err != nil {
			return nil, fault.Damaged("the record of a find in it: %w", err)
		}
	}
	return finds, nil
}

func (r record) find(fileSize int64) (d dugUp, err error) {
	const largestPalette = 2 * len(celpix.PLUT{})
	inFile := func(offset, size int64) bool { return offset >= 0 && size >= 0 && size <= fileSize-offset }
	if !inFile(r.Offset, r.Size) {
		return d, fmt.Errorf("%d bytes at offset %d lie outside the file", r.Size, r.Offset)
	}
	d.find = find{offset: r.Offset, size: r.Size}
	c := r.Cel
	if c == nil {
		d.format = &format.Format{ID: r.Format} // it only gives the find its name
		return d, nil
	}
	if !inFile(c.PaletteOffset, c.PaletteSize) || c.PaletteSize > int64(largestPalette) || c.OwnColours < 0 || c.OwnColours > largestPalette/2 {
		return d, fmt.Errorf("the cel at offset %d has a palette that cannot be", r.Offset)
	}
	d.cel = &cels.Cel{
		Range:    cels.Range{Offset: r.Offset, Size: r.Size},
		Control:  celpix.Control{Flags: c.Flags, PIXC: c.PIXC, PRE0: c.PRE0, PRE1: c.PRE1, X: c.X, Y: c.Y, Width: c.Width, Height: c.Height},
		Overlaps: c.Overlaps, Palette: cels.Range{Offset: c.PaletteOffset, Size: c.PaletteSize}, Own: c.OwnColours,
	}
	if d.chosen = c.Chosen != nil; d.chosen {
		d.palette, err = hex.DecodeString(*c.Chosen)
	}
	return d, err
}
