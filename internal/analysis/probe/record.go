package probe

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/trowel/trowel/internal/analysis/probe/cels"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
)

// A record is all that it takes to read a find and to put it back, with no search.
// Manifests keep it, so a key never changes its meaning.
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

func (d *dugUp) record() json.RawMessage {
	r := record{Offset: d.offset, Size: d.size}
	if d.cel == nil {
		r.Format = d.formatID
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
	return marshal(r)
}

func marshal(record any) json.RawMessage {
	data, _ := json.Marshal(record) // it holds only numbers and strings
	return data
}

func inFile(offset, size, fileSize int64) bool {
	return offset >= 0 && size >= 0 && size <= fileSize-offset
}

// recalled returns a finder of just what some records describe.
func recalled(records []json.RawMessage) finder {
	return func(_ context.Context, src *format.Source) ([]dugUp, error) { return recall(records, src.Size()) }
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
	const mostColours = len(celpix.PLUT{})
	if !inFile(r.Offset, r.Size, fileSize) {
		return d, fmt.Errorf("%d bytes at offset %d lie outside the file", r.Size, r.Offset)
	}
	d.find = find{offset: r.Offset, size: r.Size}
	c := r.Cel
	if c == nil {
		d.formatID = r.Format
		return d, nil
	}
	if d.chosen = c.Chosen != nil; d.chosen {
		d.palette, err = hex.DecodeString(*c.Chosen)
	}
	tooLong := max(c.PaletteSize, int64(len(d.palette))) > 2*int64(mostColours)
	if !inFile(c.PaletteOffset, c.PaletteSize, fileSize) || tooLong || c.OwnColours < 0 || c.OwnColours > mostColours {
		return d, fmt.Errorf("the cel at offset %d has a palette that cannot be", r.Offset)
	}
	d.cel = &cels.Cel{
		Range: cels.Range{Offset: r.Offset, Size: r.Size},
		Control: celpix.Control{
			Flags: c.Flags, PIXC: c.PIXC, PRE0: c.PRE0, PRE1: c.PRE1, X: c.X, Y: c.Y, Width: c.Width, Height: c.Height,
		},
		Overlaps: c.Overlaps,
		Palette:  cels.Range{Offset: c.PaletteOffset, Size: c.PaletteSize},
		Own:      c.OwnColours,
	}
	return d, err
}
