// Package pcx reads and writes ZSoft's PC Paintbrush pictures.
package pcx

import (
	"github.com/trowel/trowel/internal/binio"
	"github.com/trowel/trowel/internal/fault"
	"github.com/trowel/trowel/internal/format"
	"github.com/trowel/trowel/internal/mediaops/fit"
	"github.com/trowel/trowel/media"
)

// Format is a PCX picture of any usual depth.
var Format = &format.Format{
	ID:       "pcx",
	Title:    "PC Paintbrush picture",
	Kind:     media.KindImage,
	Evidence: format.Verified,
	Options:  []format.Option{depthOption, paletteOption, colorsOption, FixedColors, fit.Reduce},
	Probe:    probe,
	Describe: describe,
	Parts:    format.OnePart(Decode),
	Write:    format.Writers{Encode: format.EncodePicture(encode), Suits: suits},
}

const (
	headerSize = 128
	signature  = 0x0A
)

// A layout is how a pixel is stored.
type layout struct{ bits, planes int }

var (
	indexed256 = layout{8, 1}
	rgb        = layout{8, 3}
	rgba       = layout{8, 4}
	monochrome = layout{1, 1}
	cga        = layout{2, 1}
)

func (l layout) known() bool {
	switch l {
	case indexed256, rgb, rgba, monochrome, cga, layout{4, 1}, layout{1, 2}, layout{1, 3}, layout{1, 4}:
		return true
	}
	return false
}

func (l layout) direct() bool { return l == rgb || l == rgba }

type header struct {
	layout
	version       uint8
	runLength     bool
	width, height int
	colors        []byte // 16 of R, G and B
	stride        int    // bytes a row in each plane
	paletteKind   uint16
}

func knownVersion(version uint8) bool { return version <= 5 && version != 1 }

func readHeader(file *binio.Reader) (h header, err error) {
	r := file.Section("header", headerSize)
	r.Check(r.U8("signature") == signature, "it is not 0x0A")
	h.version = r.U8("version")
	r.Check(knownVersion(h.version), "there is no version %d", h.version)
	encoding := r.U8("encoding")
	r.Check(encoding <= 1, "there is no encoding %d", encoding)
	h.runLength, h.bits = encoding == 1, int(r.U8("bits a pixel"))
	left, top := int(r.U16("left")), int(r.U16("top"))
	h.width = int(r.U16("right")) - left + 1
	r.Check(h.width > 0, "it lies left of the left edge")
	h.height = int(r.U16("bottom")) - top + 1
	r.Check(h.height > 0, "it lies above the top edge")
	r.U16("horizontal resolution")
	r.U16("vertical resolution")
	h.colors = r.Bytes("colours", 48)
	r.U8("reserved")
	h.planes = int(r.U8("planes"))
	if r.Err() == nil && !h.known() {
		return h, fault.Unsupported("%d planes of %d bits a pixel", h.planes, h.bits)
	}
	h.stride = int(r.U16("bytes a row"))
	r.Check(h.stride >= h.leastStride(), "%d bytes cannot hold %d pixels", h.stride, h.width)
	h.paletteKind = r.U16("palette kind")
	r.Skip("unused", r.Remaining())
	return h, r.Err()
}

func (h header) leastStride() int { return (h.width*h.bits + 7) / 8 }

func probe(src *format.Source) format.Match {
	head := src.Head()
	if len(head) < headerSize || head[0] != signature || !knownVersion(head[1]) || head[2] > 1 {
		return format.Match{}
	}
	if _, err := readHeader(src.LittleEndian()); err != nil {
		return format.NearMiss("%v", err)
	}
	return format.Match{Score: format.Likely}
}

func describe(src *format.Source) (format.Facts, error) {
	r := src.LittleEndian()
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	facts := format.StillFacts(h.width, h.height)
	facts["depth"], facts["planes"], facts["packed"], facts["version"] = h.bits*h.planes, h.planes, h.runLength, h.version
	return facts, nil
}
