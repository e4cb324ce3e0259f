package cels

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/fault"
)

// A find is handed on as an ordinary cel file, so that all that reads and edits those serves it too.

const chunkHeader = 8

// Coded reports whether the pixels are indices into a palette.
func (c Cel) Coded() bool { return c.Control.Own().Coded }

// FileSize returns the length of what File gives with a palette of so many bytes.
func (c Cel) FileSize(palette int64) int64 {
	return int64(len(c.opening(make([]byte, palette)))) + c.Size
}

// File returns the cel as a cel file. palette holds 16-bit entries, or is empty.
func (c Cel) File(from io.ReaderAt, palette []byte) ([]byte, error) {
	rows := make([]byte, c.Size)
	err := binio.ReadFull(from, rows, c.Offset)
	return append(c.opening(palette), rows...), err
}

// opening returns all of the file that comes before the rows.
func (c Cel) opening(palette []byte) []byte {
	const ccbSize = 80
	w := binio.NewWriter(binio.BigEndian)
	w.Bytes([]byte("CCB "))
	w.U32(ccbSize, 0)
	c.Control.Write(w)
	if size := binio.RoundUp(len(palette), 4); size > 0 {
		w.Bytes([]byte("PLUT"))
		w.U32(uint32(chunkHeader+4+size), uint32(size/2))
		w.Bytes(palette)
		w.Align(4)
	}
	w.Bytes([]byte("PDAT"))
	w.U32(uint32(chunkHeader + c.Size))
	return w.Data()
}

// chunk returns the body of a cel file's first chunk with a tag, or nil.
func chunk(file []byte, tag string) []byte {
	for len(file) >= chunkHeader {
		size := int64(binary.BigEndian.Uint32(file[4:]))
		if size < chunkHeader || size > int64(len(file)) {
			return nil
		}
		if string(file[:4]) == tag {
			return file[chunkHeader:size]
		}
		file = file[size:]
	}
	return nil
}

// PaletteIn returns the entries of a cel file's first palette, or nil.
func PaletteIn(file []byte) []byte {
	body := chunk(file, "PLUT")
	if len(body) < 4 {
		return nil
	}
	return body[4:min(len(body), 4+2*len(celpix.PLUT{}))]
}

// Refit returns the bytes that take the place of the cel's rows, and of its own entries of the palette, so that it
// shows an edited cel file. palette is the one that File was given. Nothing else of the game's file may change,
// as it is not known what else speaks of the cel.
func (c Cel) Refit(edited, palette []byte) (rows, entries []byte, err error) {
	ccb, rows := chunk(edited, "CCB "), chunk(edited, "PDAT")
	if len(ccb) < 4 || rows == nil {
		return nil, nil, fault.DoesNotFit("only a cel can take the place of a found cel")
	}
	now, err := celpix.ReadControl(binio.FromBytes(ccb[4:], binio.BigEndian)).Layout(rows)
	if err != nil {
		return nil, nil, err
	}
	rows = rows[now.Preamble:]
	if err := checkSameLayout(c.Control.Own(), now); err != nil {
		return nil, nil, err
	}
	if int64(len(rows)) > c.Size {
		const advice = "runs of one colour and transparent pixels take less"
		return nil, nil, fault.DoesNotFit("its rows take %d bytes, and there is room for %d; %s", len(rows), c.Size, advice)
	}
	if entries, err = c.refitPalette(PaletteIn(edited), palette); err != nil {
		return nil, nil, err
	}
	if now.Packed {
		return stretch(rows, now, int(c.Size)), entries, nil
	}
	return append(bytes.Clone(rows), make([]byte, int(c.Size)-len(rows))...), entries, nil
}

func checkSameLayout(then, now celpix.Layout) error {
	if now.Width != then.Width || now.Height != then.Height {
		return fault.DoesNotFit("it is %d x %d pixels, and a found cel has room for just its own %d x %d",
			now.Width, now.Height, then.Width, then.Height)
	}
	const colourFlags = celpix.OpaqueBlack | plutaBits
	sameFlags := now.Flags&colourFlags == then.Flags&colourFlags && celpix.Shades(now.PIXC) == celpix.Shades(then.PIXC)
	now.Flags, now.PIXC, now.Preamble = then.Flags, then.PIXC, then.Preamble
	if now != then || !sameFlags {
		const advice = "give a picture, and leave those options out"
		return fault.DoesNotFit("a found cel must keep its %d bits a pixel, its packing and its flags; %s", then.Depth, advice)
	}
	return nil
}

func (c Cel) refitPalette(now, then []byte) ([]byte, error) {
	if !c.Coded() {
		return nil, nil
	}
	size := min(2<<c.Control.Own().Depth, 2*len(celpix.PLUT{}))
	padded := func(entries []byte) []byte {
		return append(bytes.Clone(entries), make([]byte, 64)...)[:max(size, len(then))]
	}
	now, then = padded(now), padded(then)
	own := 2 * c.Own
	switch {
	case bytes.Equal(now[own:], then[own:]):
		return now[:own], nil
	case own == 0:
		return nil, fault.DoesNotFit("its palette is shared, guessed or elsewhere, and so has room for no new colour")
	}
	return nil, fault.DoesNotFit("its palette has room for %d colours", c.Own)
}

// stretch lengthens the last packed rows with zeros until they fill their old place, since a game may find the next cel by
// stepping over them. A row stays as it is if it ends in the bytes of the next, or if the row before ends in its length.
func stretch(rows []byte, l celpix.Layout, size int) []byte {
	lengthBytes, most := 1, 0xFF
	if l.Depth >= 8 {
		lengthBytes, most = 2, 0x3FF
	}
	length := func(row []byte) int { return int(binary.BigEndian.Uint16(row)>>(16-8*lengthBytes)) & most }
	parser := &search{data: append(bytes.Clone(rows), make([]byte, padding)...), size: len(rows)}
	var split [][]byte
	var mayGrow []bool
	var before row
	at := 0
	for len(split) < l.Height && at+8 <= len(rows) {
		r, end := parser.row(at, l.Depth, l.Width), min(at+4*(length(rows[at:])+2), len(rows))
		split = append(split, bytes.Clone(rows[at:end]))
		mayGrow = append(mayGrow, r.size > 0 && !r.overlaps && !before.overlaps)
		before, at = r, end
	}
	spare := (size - len(rows)) / 4
	for y, row := range slices.Backward(split) {
		if more := min(spare, most-length(row)); mayGrow[y] && more > 0 {
			copy(row, binary.BigEndian.AppendUint16(nil, uint16(length(row)+more))[2-lengthBytes:])
			split[y], spare = append(row, make([]byte, 4*more)...), spare-more
		}
	}
	joined := append(bytes.Join(split, nil), rows[at:]...)
	return append(joined, make([]byte, size-len(joined))...)
}
