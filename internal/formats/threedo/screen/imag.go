// Package screen reads and writes the 3DO's whole-screen pictures: IMAG files, banners and bare frame buffers.
package screen

import (
	"slices"

	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/codec/celpix"
	"github.com/trowel/trowel/internal/codec/rgb555"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/formats/threedo/chunks"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// IMAG is a screen in chunks, perhaps with colour tables.
var IMAG = &format.Format{
	ID:       "imag",
	Title:    "3DO screen image",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Probe:    probeIMAG,
	Describe: func(src *format.Source) (format.Facts, error) {
		file, err := readIMAG(src)
		if file == nil {
			return nil, err
		}
		facts := format.StillFacts(file.width, file.height)
		facts["layout"], facts["colour_tables"] = orderNames[file.order], file.tables != nil
		return facts, err
	},
	Parts:   format.OnePart(decodeIMAG),
	Options: []format.Option{orderOption, newLayoutOption, fit.Reduce},
	Write:   format.Writers{Encode: format.EncodePicture(encodeIMAG)},
}

const (
	imagHeaderSize = 20
	z24            = 3 // the pixel order that follows those of rgb555
)

var orderNames = []string{"linear", "lrform", "lrform, lower first", "z24"}

type imagFile struct {
	width, height  int
	order          rgb555.Order
	stated         rgb555.Order // by the header, which may be wrong
	compressed     bool
	pixels, tables *binio.Reader
}

func probeIMAG(src *format.Source) format.Match {
	var found bool
	if chunks.Known(src.Head()) {
		seen := 0
		chunks.Walk(src.BigEndian(), func(tag string, body *binio.Reader) bool {
			found = tag == "IMAG" && body.Size() == imagHeaderSize
			seen++
			return !found && tag != "PDAT" && seen < 64
		})
	}
	return format.MatchIf(found, format.Certain)
}

func readIMAG(src *format.Source) (*imagFile, error) {
	var file imagFile
	var hasHeader bool
	var refusal error
	err := chunks.WalkFile(src, func(tag string, body *binio.Reader) bool {
		switch {
		case tag == "IMAG" && !hasHeader:
			refusal = file.readHeader(body)
			hasHeader = refusal == nil
		case tag == "PDAT" && file.pixels == nil:
			file.pixels = body
		case tag == "PDAT":
			refusal = fault.Unsupported("a second PDAT chunk at offset %d is left out", body.Offset())
		case tag == "VDL ":
			file.tables = body
		}
		return refusal == nil
	})
	err = fault.Join(err, refusal)
	if hasHeader && file.pixels != nil {
		file.settleOrder(src)
		return &file, fault.Join(err, file.pixels.Err())
	}
	if err == nil {
		err = fault.Damaged("it needs an IMAG chunk and a PDAT chunk")
	}
	return nil, err
}

func (f *imagFile) readHeader(r *binio.Reader) error {
	f.width = int(r.S32("width"))
	r.Check(f.width > 0, "it is %d", f.width)
	f.height = int(r.S32("height"))
	r.Check(f.height > 0, "it is %d", f.height)
	r.U32("bytes a row")
	depth, components, planes := r.U8("bits a pixel"), r.U8("components"), r.U8("planes")
	space, compression, hv := r.U8("colour space"), r.U8("compression"), r.U8("hvformat")
	f.order, f.compressed = rgb555.Order(r.U8("pixel order")), compression == 1
	r.U8("version")
	for _, field := range []struct {
		name  string
		value uint8
		ok    bool
	}{
		{"components", components, components == 3}, {"planes", planes, planes <= 1}, {"colour space", space, space == 0},
		{"compression", compression, compression <= 1}, {"hvformat", hv, hv == 0}, {"pixel order", uint8(f.order), f.order <= z24},
		{"bits a pixel", depth, depth == 16 || f.order == z24},
	} {
		if !field.ok && r.Err() == nil {
			return fault.Unsupported("an IMAG whose %s is %d", field.name, field.value)
		}
	}
	return r.Err()
}

func decodeIMAG(src *format.Source) (*media.Picture, error) {
	file, err := readIMAG(src)
	if file == nil {
		return nil, err
	}
	if err := src.PixelBudget().Take(file.width, file.height); err != nil {
		return nil, err
	}
	size := file.order.Size(file.width, file.height)
	if file.order == z24 {
		size = 4 * file.width * file.height
	}
	data, short := readPixels(file.pixels, size)
	if file.isPacked() {
		return media.Still(packedLayout(file.width, file.height).Decode(data, nil)), fault.Join(err, file.pixels.Err())
	}
	if file.order != file.stated && len(data) >= rgb555.Linear.Size(file.width, file.height) {
		data, short = blackUpTo(data, size), nil
	}
	if err == nil {
		err = short
	}
	if file.order == z24 {
		return media.Still(decodeZ24(data, file.width, file.height)), err
	}
	img := file.order.Decode(data, file.width, file.height)
	if file.tables != nil {
		err = fault.Join(err, applyTables(img, file.tables))
	}
	return media.Still(img), err
}

// isPacked does not take the header's word, as some files claim compression and hold a whole plain screen.
func (f *imagFile) isPacked() bool {
	return f.compressed && f.stated != z24 && f.pixels.Size() < int64(f.stated.Size(f.width, f.height))
}

// blackUpTo completes a last pair of rows that is stored only in part.
func blackUpTo(data []byte, size int) []byte {
	return append(slices.Clip(data), make([]byte, size-len(data))...)
}

func packedLayout(width, height int) celpix.Layout {
	return celpix.Layout{Width: width, Height: height, Depth: 16, Packed: true, Flags: celpix.OpaqueBlack}
}

// readPixels returns as many of size bytes as there are.
func readPixels(r *binio.Reader, size int) ([]byte, error) {
	at := r.Offset()
	data := r.Bytes("pixels", min(int64(size), r.Remaining()))
	if r.Err() == nil && len(data) < size {
		return data, fault.DamagedAt("pixels", at, "only %d of %d bytes are there", len(data), size)
	}
	return data, r.Err()
}
